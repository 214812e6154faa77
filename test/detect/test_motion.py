import cv2
import numpy as np
import pytest

from gasleak_ros.camera.frame import Frame
from gasleak_ros.detect.egomotion import Motion
from gasleak_ros.detect.grid import carry
from gasleak_ros.detect.residue import Residue
from gasleak_ros.detect.view import View
from gasleak_ros.locate.odometer import wall_flow
from gasleak_ros.locate.pose import Pose
from gasleak_ros.locate.ranging import Sight
from gasleak_ros.simulate.randomness import fractal_texture

SIZE = 160, 128
SIGHT = Sight((0.4, 0.32), depth_m=2.0)  # a focal length of 200 cells
# The camera went 0.3 m to the right in half a second.
SIDEWAYS = Motion(True, wall_flow(Pose(translation_m=np.array([-0.3, 0, 0])), 0.5, SIGHT))
WALL = cv2.GaussianBlur(fractal_texture(np.random.default_rng(0), 1.5), (0, 0), 1.5)


def test_odometry_and_range_predict_the_wall_s_travel():
    cells = np.array([[80.0, 64], [10, 100]])
    # 0.6 m/s for 1/30 s is 2 cm, seen from 2 m.
    assert carry(SIDEWAYS.step(1 / 30, SIZE), cells) - cells == pytest.approx(
        np.array([[-2, 0]] * 2)
    )


def test_an_oblique_wall_is_followed_at_its_own_depth():
    travel_m, along = -0.02 * np.array([1, 0, 1]) / 2**0.5, np.array([1, 0, 1]) / 2**0.5
    step = Motion(True, wall_flow(Pose(translation_m=travel_m), 0.1, SIGHT)).step(0.1, SIZE)
    points_m = np.array([0, 0.2, 2]) + np.array([[-0.5], [0], [1]]) * along
    before, after = (200 * p[:, :2] / p[:, 2:] + (80, 64) for p in (points_m, points_m + travel_m))
    assert carry(step, before) == pytest.approx(after, abs=1e-2)


def test_a_view_along_the_way_or_without_range_has_no_prediction():
    assert wall_flow(Pose(translation_m=np.array([0, 0, -0.3])), 0.5, SIGHT) is None
    assert wall_flow(Pose(translation_m=np.array([-0.3, 0, 0])), 0.5, Sight((1, 1), None)) is None


@pytest.mark.parametrize(("texture_counts", "expected_cells"), [(0, -2.0), (100, -0.5)])
def test_odometry_stands_in_before_a_bare_wall_and_yields_to_a_textured_one(
    texture_counts, expected_cells
):
    rng, pipe = np.random.default_rng(0), 300.0 * (np.abs(np.arange(256) - 90) < 20)[:, None]

    def frame(n):
        wall = texture_counts * np.roll(np.tile(WALL, 2), -n, 1)[:, :320]
        return Frame(
            n * 33_333_333, (29000 + pipe + wall + rng.normal(0, 2, wall.shape)).astype(np.uint16)
        )

    view, travels = View(frame(0)), []
    for n in range(1, 12):
        view.update(frame(n), SIDEWAYS)
        travels.append(carry(view.step, np.array([80, 64]))[0] - 80)
    assert np.median(travels) == pytest.approx(expected_cells, abs=0.4)


def test_a_slip_and_stripes_are_cleared_and_most_gas_is_kept():
    image = 100 * WALL[:128, :160]
    slipped = cv2.warpAffine(image, np.array([[1, 0, 0.3], [0, 1, -0.2]]), SIZE, borderMode=1)
    stripes = np.random.default_rng(1).normal(0, 1, 160).astype(np.float32)
    down, across = np.indices(image.shape, np.float32)
    gas = 20 * np.exp(-((across - 80) ** 2 + (down - 60) ** 2) / 72)
    residue, inner = Residue(image), (slice(8, -8),) * 2
    clutter = slipped - image + stripes
    assert residue.cleared(clutter)[inner].std() < 0.35 * clutter[inner].std()
    assert residue.cleared(clutter + gas)[50:70, 70:90].sum() > 0.6 * gas[50:70, 70:90].sum()
