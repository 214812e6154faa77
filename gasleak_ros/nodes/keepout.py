"""Publishes the guard's keepout mask for Nav2's KeepoutFilter."""

import math
from array import array
from typing import Any

import numpy as np
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from gasleak_ros.locate.pose import Pose
from gasleak_ros.navigation.guard import Leak
from gasleak_ros.navigation.places import FloorPlan, keepout_mask
from gasleak_ros.nodes.common import LATEST
from gasleak_ros.settings import GuardSettings

KEEPOUT_FILTER = 0
# The mask is drawn again when a leak moves, or the robot's distance from one changes, by this much.
REDRAW_M = 0.25


class Keepout:
    """Silent until a level's action is keep_out."""

    def __init__(self, node: Node, settings: GuardSettings) -> None:
        self.fault: str | None = None
        self._node, self._settings = node, settings
        self._mask: Any = None
        self._map: OccupancyGrid | None = None
        self._drawn: object = None

    def update(self, leaks: list[Leak], robots: dict[str, Pose]) -> None:
        if self._mask is None:
            if "keep_out" not in self._settings.level_actions or self._settings.advisory:
                return
            self._start()
        grid = self._map
        self.fault = "there is no map to draw keepout zones on" if leaks and grid is None else None
        if grid is None:
            return
        # A zone could trap a robot whose place is unknown, so then there are none.
        robot = robots.get(grid.header.frame_id)
        robot_m = robot.translation_m if robot else np.zeros(3)
        sources_m = [
            np.array(leak.xyz_m) for leak in leaks if robot and leak.frame == grid.header.frame_id
        ]
        settings = self._settings
        reach_m = settings.keepout_m + settings.robot_radius_m + 1
        layout = [
            np.round(
                np.append(xyz_m, min(math.dist(xyz_m[:2], robot_m[:2]), reach_m)) / REDRAW_M
            ).tolist()
            for xyz_m in sources_m
        ]
        if layout != self._drawn:
            self._drawn = layout
            mask = keepout_mask(
                _plan(grid), sources_m, robot_m, settings.keepout_m, settings.robot_radius_m
            )
            self._mask.publish(
                OccupancyGrid(header=grid.header, info=grid.info, data=array("b", mask.tobytes()))
            )

    def _start(self) -> None:
        node = self._node
        self._mask = node.create_publisher(OccupancyGrid, "gasleak/keepout_mask", LATEST)
        self._info = node.create_publisher(CostmapFilterInfo, "gasleak/keepout_info", LATEST)
        self._info.publish(
            CostmapFilterInfo(
                type=KEEPOUT_FILTER, filter_mask_topic=self._mask.topic_name, multiplier=1.0
            )
        )
        node.create_subscription(OccupancyGrid, "map", self._hear_map, LATEST)

    def _hear_map(self, message: OccupancyGrid) -> None:
        info = message.info
        if info.resolution > 0 and len(message.data) == info.width * info.height > 0:
            self._map, self._drawn = message, None


def _plan(grid: OccupancyGrid) -> FloorPlan:
    info, at, turn = grid.info, grid.info.origin.position, grid.info.origin.orientation
    origin = Pose.from_quaternion(
        np.array([turn.x, turn.y, turn.z, turn.w]), np.array([at.x, at.y, 0])
    )
    return FloorPlan(
        np.frombuffer(grid.data, np.int8).reshape(info.height, info.width), info.resolution, origin
    )
