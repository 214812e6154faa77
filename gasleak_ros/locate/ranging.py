"""How far away the source is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# The source pixel is a little off the pipe as often as on it.
NEIGHBOURHOOD_M = 0.07
MAX_NEIGHBOURHOOD_M = 0.35
SURFACE_DEPTH_M = 0.12
SURFACE_SIGMA_M = 0.03
# How far a pipe may stand before the wall that a sparse scan hit in its place.
STAND_OFF_M = 0.3


@dataclass(frozen=True)
class Scan:
    """Points from a lidar or a depth camera. They are decoded only when there is a leak."""

    stamp_ns: int
    frame_id: str
    points_m: Callable[[], np.ndarray]


@dataclass(frozen=True)
class DepthImage:
    stamp_ns: int
    frame_id: str
    depth: np.ndarray  # uint16 millimetres or float32 metres


@dataclass(frozen=True)
class RangeReading:
    stamp_ns: int
    frame_id: str
    range_m: float


@dataclass(frozen=True)
class Sight:
    """How much of the world the camera takes in."""

    half_view: tuple[float, float]  # tangents, across and down
    depth_m: float | None  # of the scene's middle


@dataclass(frozen=True)
class Depth:
    """Distance along the optical axis."""

    metres: float
    sigma_m: float


def depth_along(ray: np.ndarray, points_m: np.ndarray) -> Depth | None:
    """The nearest surface beside `ray` (3,), from finite points (n, 3) in the optical frame.

    The nearest, because gas comes from a pipe and the pipe stands in front of the wall.
    """
    x, y, z = points_m.T
    off_ray_m = np.where(z > 0.2, np.hypot(x - z * ray[0], y - z * ray[1]), np.inf)
    if np.count_nonzero(off_ray_m < MAX_NEIGHBOURHOOD_M) < 2:
        return None
    gap_m = float(off_ray_m.min())
    beside = off_ray_m < min(NEIGHBOURHOOD_M + 2 * gap_m, MAX_NEIGHBOURHOOD_M)
    depths_m, off_ray_m = points_m[beside, 2], off_ray_m[beside]
    front_m = np.sort(depths_m)[min(1, len(depths_m) - 1)]  # one stray point is dust
    surface = np.abs(depths_m - front_m) < SURFACE_DEPTH_M + 2 * gap_m
    depth_m = np.average(depths_m[surface], weights=(off_ray_m[surface] + 0.02) ** -2)
    doubt_m = STAND_OFF_M if surface.all() else 0
    return Depth(float(depth_m), float(np.hypot(SURFACE_SIGMA_M + gap_m, doubt_m)))
