import cv2
import numpy as np
import pytest

from gasleak_ros.grade.drift import Drift


@pytest.mark.parametrize("speed_px", [(0.5, 0), (-1, 0.5), (0, -1)])
@pytest.mark.parametrize("stretch", [1, 3])
def test_eddies_speed_is_measured_whatever_their_shape(speed_px, stretch):
    noise = np.random.default_rng(0).normal(0, 1, (200, 200)).astype(np.float32)
    eddies, drift = cv2.GaussianBlur(noise, (0, 0), 3 * stretch, sigmaY=3), Drift((48, 48))
    frames = [
        cv2.getRectSubPix(eddies, (48, 48), tuple(100 - n * np.array(speed_px, float)))
        for n in range(60)
    ]
    for n in range(1, 60):
        drift.update(frames[n - 1], frames[n], max(1 / n, 0.1))
    measured = drift.velocities_px(np.ones((48, 48), np.float32))[:, :, 12:36, 12:36]
    assert measured.mean((2, 3)) == pytest.approx(np.array([speed_px] * 3), abs=0.15)
