import cv2
import numpy as np
import pytest

from gasleak_ros.camera.frame import Frame
from gasleak_ros.detect.grid import carry
from gasleak_ros.detect.view import View
from gasleak_ros.simulate.randomness import fractal_texture

WALL = np.tile(cv2.resize(fractal_texture(np.random.default_rng(0), 1.5), (512, 512)), (1, 2))


def follow(shifts_px, gains=None):
    """The view, and where it believes pixel (150, 100) of the first frame has gone."""
    rng, view, cell = np.random.default_rng(1), None, None
    for n, (x, y) in enumerate(shifts_px):
        moved = cv2.warpAffine(
            WALL, np.array([[1, 0, x - 300], [0, 1, y - 100]], float), (320, 256)
        )
        counts = 29000 + 100 * moved * (gains[n] if gains else 1) + rng.normal(0, 2, moved.shape)
        frame = Frame(n * 33_333_333, counts.astype(np.uint16))
        if view is None:
            view = View(frame)
            cell = view.grid.to_cell(np.array([150, 100]))
        else:
            view.update(frame)
            cell = carry(view.step, cell)
    return view, view.grid.to_pixel(cell)


def test_vibration_and_gain_changes_leave_only_noise():
    rng = np.random.default_rng(2)
    shifts = [(0, 0), *rng.uniform(-1.2, 1.2, (29, 2))]
    view, pixel = follow(shifts, list(rng.uniform(0.8, 1.2, 30)))
    assert view.standing
    assert pixel == pytest.approx(np.add((150, 100), shifts[-1]), abs=0.1)
    assert view.background.noise < 1.5  # against a texture of 100


def test_a_point_is_followed_through_starting_and_stopping():
    travel = np.cumsum([0] * 15 + [1, 2, 3, 4] + [5] * 12 + [4, 3, 2, 1] + [0] * 25)
    assert not follow([(-x, 0) for x in travel[:28]])[0].standing
    view, pixel = follow([(-x, 0) for x in travel])
    assert view.standing
    assert pixel == pytest.approx((150 - 80, 100), abs=1.5)
