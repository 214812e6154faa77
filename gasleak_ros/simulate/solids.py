"""Everything solid but the walls is a capsule: pipes, flanges, cables, brackets, limbs."""

from dataclasses import dataclass

import numpy as np

from gasleak_ros.camera.lens import Lens
from gasleak_ros.locate.pose import Pose

NEAR_PLANE_M = 0.1


@dataclass(frozen=True)
class Capsule:
    start_m: np.ndarray
    end_m: np.ndarray
    radius_m: float
    kelvin: float
    rim_k: float = 0.0  # emissivity falls toward the silhouette
    texture_k: float = 0.0


@dataclass(frozen=True)
class Hit:
    """Per ray: how closely it passes the capsule's axis, and where."""

    miss_m: np.ndarray
    distance: np.ndarray  # to the surface, in lengths of the ray
    along_m: np.ndarray
    facing: np.ndarray  # 1 head-on, 0 at the silhouette


def hit_capsule(capsule: Capsule, eye: Pose, rays: np.ndarray) -> Hit:
    """Intersect rays (3, ...) that start at `eye` and are given in its frame."""
    start, end = eye.inverse().apply(np.array([capsule.start_m, capsule.end_m]))
    length_m = float(np.linalg.norm(end - start)) + 1e-6
    axis, start = ((end - start) / length_m).astype(np.float32), start.astype(np.float32)
    x, y, z = rays
    square = x * x + y * y + z * z
    on_axis = axis[0] * x + axis[1] * y + axis[2] * z
    on_start = start[0] * x + start[1] * y + start[2] * z
    off_axis = np.maximum(square - on_axis * on_axis, 1e-6)
    along_m = np.clip((on_axis * on_start - square * (axis @ start)) / off_axis, 0, length_m)
    closest = (on_start + along_m * on_axis) / square
    miss_m = np.sqrt(sum((start[i] + along_m * axis[i] - closest * rays[i]) ** 2 for i in range(3)))
    facing = np.sqrt(np.maximum(1 - (miss_m / float(capsule.radius_m)) ** 2, 0))
    distance = closest - facing * float(capsule.radius_m) / np.sqrt(np.maximum(off_axis, 0.1))
    return Hit(miss_m, distance, along_m, facing)


def maybe_in_view(capsules: list[Capsule], eye: Pose, lens: Lens) -> list[Capsule]:
    """Leaves out, all at once, those that lie wholly beyond one side of the view."""
    ends = np.array([(one.start_m, one.end_m) for one in capsules]).reshape(-1, 2, 3)
    across, down = (lens.width / 2 + 3) / lens.fx, (lens.height / 2 + 3) / lens.fy
    outward = np.array([[1, 0, -across], [-1, 0, -across], [0, 1, -down], [0, -1, -down]])
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    beyond_m = (eye.inverse().apply(ends) @ outward.T).min(1).max(1)
    return [one for one, gap_m in zip(capsules, beyond_m, strict=True) if gap_m < one.radius_m]


def image_window(capsule: Capsule, eye: Pose, lens: Lens) -> tuple[slice, slice] | None:
    """The rows and columns that the capsule can touch, or None if it is out of view."""
    ends = eye.inverse().apply(np.array([capsule.start_m, capsule.end_m]))
    spine = ends[0] + np.linspace(0, 1, 200)[:, None] * (ends[1] - ends[0])
    spine = spine[spine[:, 2] > NEAR_PLANE_M]
    centre = lens.project(spine)
    step_m = np.linalg.norm(ends[1] - ends[0]) / 199
    reach = (1.3 * capsule.radius_m + step_m) * lens.fx / spine[:, 2:] + 2
    size = (lens.width, lens.height)
    seen = ((centre + reach > 0) & (centre - reach < size)).all(1)
    if not seen.any():
        return None
    left, top = np.maximum((centre - reach)[seen].min(0), 0).astype(int)
    right, bottom = np.ceil(np.minimum((centre + reach)[seen].max(0), size)).astype(int)
    return slice(top, bottom), slice(left, right)
