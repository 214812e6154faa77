import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.locate.pose import OPTICAL_IN_BODY, Pose
from gasleak_ros.locate.position import Bearing, triangulate
from gasleak_ros.locate.ranging import DepthImage, RangeReading, depth_along
from gasleak_ros.locate.sections import Sections
from gasleak_ros.locate.surroundings import DepthLens, Surroundings
from gasleak_ros.locate.transforms import Transform, TransformTree
from gasleak_ros.settings import Settings

S = 10**9
LEVEL = (0, 0, 0, 1)
LENS = Lens.centred(320, 256, 400)
FRAME = Frame(S, np.zeros((256, 320), np.uint16), "thermal")


def yaw(degrees):
    return 0, 0, math.sin(math.radians(degrees) / 2), math.cos(math.radians(degrees) / 2)


def test_transforms_are_taken_at_the_stamp_and_never_beyond_the_last():
    tree = TransformTree()
    tree.add(Transform("base", "camera", None, (1, 0, 0), LEVEL))
    tree.add(Transform("map", "base", 2 * S, (4, 0, 0), yaw(100)))
    tree.add(Transform("map", "base", 1 * S, (2, 0, 0), yaw(80)))
    assert tree.lookup("map", "camera", 3 * S // 2).translation_m == pytest.approx((3, 1, 0))
    assert tree.lookup("map", "camera", 2 * S + 1) is None
    assert tree.lookup("elsewhere", "camera", S) is None


def test_transforms_are_accepted_after_a_bag_loops():
    tree = TransformTree()
    for second, x in ((14, 14), (15, 15), (1, 1), (2, 2)):
        tree.add(Transform("map", "base", second * S, (x, 0, 0), LEVEL))
    assert tree.lookup("map", "base", 3 * S // 2).translation_m[0] == pytest.approx(1.5)


@given(st.integers(0, 10**6))
def test_a_lookup_across_branches_agrees_with_scipy(seed):
    rng, tree = np.random.default_rng(seed), TransformTree()
    turns = [Rotation.from_quat(rng.normal(size=4)) for _ in range(2)]
    shifts, point = rng.normal(size=(2, 3)), rng.normal(size=3)
    for child, turn, shift in zip("ab", turns, shifts, strict=True):
        tree.add(Transform("root", child, None, tuple(shift), tuple(turn.as_quat())))
    expected = turns[0].inv().apply(turns[1].apply(point) + shifts[1] - shifts[0])
    assert tree.lookup("a", "b", 0).apply(point) == pytest.approx(expected, abs=1e-6)


def test_rays_undo_lens_distortion():
    lens, point = Lens(320, 256, 400, 410, 150, 120, (-0.3, 0.1, 0, 0, 0)), np.array([0.3, -0.2, 1])
    zero = np.zeros(3)
    pixel = cv2.projectPoints(point, zero, zero, lens.matrix, np.array(lens.distortion))[0]
    assert lens.ray(pixel.ravel()) == pytest.approx(point, abs=1e-4)


def test_range_is_the_pipe_s_even_when_the_pixel_is_on_the_wall_beside_it():
    x, y = np.mgrid[-0.3:0.3:0.01, -0.3:0.3:0.01].reshape(2, -1)
    depth_m = np.where((y > 0.01) & (y < 0.06), 2.0, 2.5)
    points_m = np.column_stack([x, y, np.ones_like(x)]) * depth_m[:, None]
    assert depth_along(np.array([0, 0, 1]), points_m).metres == pytest.approx(2)
    assert depth_along(np.array([3, 0, 1]), points_m) is None


@pytest.mark.parametrize(
    "readings",
    [
        [RangeReading(S, "", 2.2)],
        [
            Transform("thermal", "beam", None, (0, 0, 0.2), (0, -(0.5**0.5), 0, 0.5**0.5)),
            RangeReading(S, "beam", 2),
        ],
        [DepthImage(S, "thermal", np.full((128, 160), 2200, np.uint16))],
        [
            Transform("thermal", "depth", None, (0.1, 0, -0.3), LEVEL),
            DepthLens(Lens.centred(200, 100, 150)),
            DepthImage(S, "depth", np.full((100, 200), 2.5, np.float32)),
        ],
    ],
)
def test_every_kind_of_range_sensor(readings):
    around = Surroundings(Settings())
    for reading in readings:
        around.add(reading)
    assert around.depth(FRAME, LENS, np.array([0.1, 0, 1])).metres == pytest.approx(2.2)


def test_triangulation_needs_a_baseline():
    source_m = np.array([3.0, 0.5, 1.0])

    def bearings(length_m):
        cameras = [Pose(OPTICAL_IN_BODY, np.array([0, y, 1])) for y in np.linspace(0, length_m, 9)]
        seen = [camera.inverse().apply(source_m) for camera in cameras]
        return [Bearing(c, s / s[2], 0.005, None) for c, s in zip(cameras, seen, strict=True)]

    point_m, covariance = triangulate(bearings(1))
    assert point_m == pytest.approx(source_m, abs=1e-4)
    assert covariance[0, 0] > 10 * covariance[2, 2]  # least sure along the view
    assert triangulate(bearings(0.05)) is None


def test_sections(tmp_path):
    (path := tmp_path / "s.csv").write_text("Name,X0,Y0,X1,Y1\nNorth,0,0,50,0\nEast,50,0,50,80\n")
    names = [Sections(path).name_at(np.array(at)) for at in ((20, 1, 0), (49, 30, 0), (0, 70, 0))]
    assert names == ["North", "East", None]
