"""Where the robot should look from, and where it should not go."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gasleak_ros.locate.pose import Pose

BEST_RANGE_M = 1.8
STAND_OFF_MARGIN_M = 0.3
SHRINK_M = 0.1
LETHAL = 100
OCCUPIED = 50
# A zone may cut off a nook behind the pipes, but not a stretch of tunnel.
NOOK_M2 = 0.5


def inspection_pose(
    robot: Pose, camera: Pose | None, source_m: np.ndarray, stand_off_m: float
) -> tuple[float, float, float]:
    """x, y and yaw of the base that put the source mid-picture at a good range.

    `camera` is the optical frame on the base. The pose lies on the robot's line of travel, which
    is the only ground known to be free.
    """
    ahead = robot.rotation[:2, 0] / np.linalg.norm(robot.rotation[:2, 0])
    to_source = source_m[:2] - robot.translation_m[:2]
    along_m = float(to_source @ ahead)
    aside_m = float(np.linalg.norm(to_source - along_m * ahead))
    range_m = max(BEST_RANGE_M, stand_off_m + STAND_OFF_MARGIN_M)
    short_m = math.sqrt(max(range_m**2 - aside_m**2, 0))
    x, y = robot.translation_m[:2] + (along_m - math.copysign(short_m, along_m)) * ahead
    mounted_rad = math.atan2(camera.rotation[1, 2], camera.rotation[0, 2]) if camera else 0.0
    return float(x), float(y), math.atan2(source_m[1] - y, source_m[0] - x) - mounted_rad


@dataclass(frozen=True)
class FloorPlan:
    """An occupancy grid."""

    cells: np.ndarray  # (height, width): 0 free, 100 occupied, -1 unknown
    resolution_m: float
    origin: Pose

    def cell(self, xyz_m: np.ndarray) -> tuple[int, int]:
        x, y, _ = np.floor(self.origin.inverse().apply(xyz_m) / self.resolution_m)
        return int(x), int(y)


def keepout_mask(
    plan: FloorPlan,
    sources_m: list[np.ndarray],
    robot_m: np.ndarray,
    radius_m: float,
    robot_radius_m: float,
) -> np.ndarray:
    """A disc around each source, shrunk until it neither covers the robot nor splits the map."""
    mask = np.zeros(plan.cells.shape, np.uint8)
    free = ((plan.cells >= 0) & (plan.cells < OCCUPIED)).astype(np.uint8)
    body = robot_radius_m / plan.resolution_m
    passable = cv2.distanceTransform(free, cv2.DIST_L2, 5) > body
    for source_m in sources_m:
        clearance_m = math.dist(source_m[:2], robot_m[:2]) - robot_radius_m - 2 * SHRINK_M
        before = _large_parts(passable, plan)
        for size_m in np.arange(min(radius_m, clearance_m), 0, -SHRINK_M):
            radius = size_m / plan.resolution_m
            left = cv2.circle(
                passable.astype(np.uint8), plan.cell(source_m), math.ceil(radius + body), (0,), -1
            )
            if _large_parts(left > 0, plan) == before:
                cv2.circle(mask, plan.cell(source_m), int(radius), (LETHAL,), -1)
                passable = left > 0
                break
    return mask.astype(np.int8)


def _large_parts(passable: np.ndarray, plan: FloorPlan) -> int:
    stats = cv2.connectedComponentsWithStats(passable.astype(np.uint8), connectivity=4)[2]
    return int(np.count_nonzero(stats[1:, cv2.CC_STAT_AREA] * plan.resolution_m**2 > NOOK_M2))
