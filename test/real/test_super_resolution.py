import itertools

import cv2
import numpy as np

from gasleak_ros.enhance import enhance
from gasleak_ros.networks import SHIPPED, load_network
from gasleak_ros.recordings.opener import open_recording
from gasleak_ros.training.enhancer_data import degrade

CLIPS = (
    "no-gas/fieldscale_driving_16bit",
    "no-gas/ltir_birds",
    "no-gas/gasvid_1240_class0",
    "gas/iod_001_hillside",
)


def test_real_frames_gain_2_db_over_bicubic(shared_data):
    """Blurred by one pixel, halved, and with noise of 2% of the span. `-s` prints the gains."""
    network, rng, gains_db = load_network(SHIPPED, "basicvsr"), np.random.default_rng(0), []
    for name in CLIPS:
        frames = open_recording(next((shared_data / name).glob("video.*"))).frames_only()
        sharp = np.array([frame.pixels for frame in itertools.islice(frames, 10)], np.float32)
        coarse = degrade(sharp, 2, blur_px=1)
        coarse += rng.normal(0, 0.02 * np.ptp(np.percentile(sharp, [1, 99])), coarse.shape)
        bicubic = [
            cv2.resize(one, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC) for one in coarse
        ]
        before, after = (
            np.mean((sharp - one) ** 2) for one in (bicubic, list(enhance(network, coarse, 2)))
        )
        gains_db.append(10 * np.log10(before / after))
        print(f"{name}: {gains_db[-1]:.1f} dB")
    assert np.mean(gains_db) >= 2
