"""Tells from transforms where the camera is, and whether the robot is under way."""

from collections import deque

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.detect.egomotion import Motion
from gasleak_ros.locate.pose import Pose
from gasleak_ros.locate.ranging import Sight
from gasleak_ros.locate.surroundings import Surroundings

PERIOD_S = 0.2
UNDER_WAY_M_S = 0.08
# The squared sine of the view's angle to the way. Below it, no one wall fills the view.
MIN_SIDEWAYS = 0.1
IN_VIEW_M = np.array([0, 0, 2.0])


def wall_flow(change: Pose, during_s: float, sight: Sight) -> np.ndarray | None:
    """`Motion.flow` of a wall that runs along the way, through the middle of the view."""
    if sight.depth_m is None or during_s <= 0:
        return None
    travel_m = change.translation_m
    normal = np.array([0, 0, 1]) - travel_m * travel_m[2] / (travel_m @ travel_m + 1e-6)
    if normal[2] < MIN_SIDEWAYS:
        return None
    moved = change.rotation + np.outer(travel_m, normal) / (normal[2] * sight.depth_m)
    to_tangents = np.diag([*sight.half_view, 1])
    return np.linalg.inv(to_tangents) @ (moved - np.eye(3)) @ to_tangents / during_s


class Odometer:
    def __init__(self, surroundings: Surroundings) -> None:
        self.place: tuple[str, Pose] | None = None  # the fixed frame, and the camera in it
        self.lack: str | None = None  # why there is no place
        self.camera_frame = ""
        self._surroundings = surroundings
        self._motion: Motion | None = None
        self._due: Frame | None = None
        self._fixes: deque[tuple[float, Pose]] = deque(maxlen=3)

    def update(self, frame: Frame, sight: Sight) -> Motion | None:
        """None where transforms do not say."""
        if self._due is None or abs(frame.time_s - self._due.time_s) >= PERIOD_S:
            # One period late, since a frame's transforms come after it.
            if self._due:
                self._measure(self._due)
                self._motion = self._work_out_motion(sight)
            self._due = frame
        return self._motion

    def _work_out_motion(self, sight: Sight) -> Motion | None:
        if len(self._fixes) < 2:
            return None
        (start_s, start), (end_s, end) = self._fixes[0], self._fixes[-1]
        # A point out in the view moves when the camera turns, as well as when it travels.
        moved_m = np.linalg.norm(end.apply(IN_VIEW_M) - start.apply(IN_VIEW_M))
        if moved_m <= UNDER_WAY_M_S * abs(end_s - start_s):
            return Motion(under_way=False)
        return Motion(True, wall_flow(end.inverse() @ start, end_s - start_s, sight))

    def _measure(self, frame: Frame) -> None:
        around = self._surroundings
        fixed_frame = around.fixed_frame(frame)
        camera = around.camera_pose(frame, fixed_frame)
        self.place = (fixed_frame, camera) if fixed_frame and isinstance(camera, Pose) else None
        self.lack, self.camera_frame = (
            camera if isinstance(camera, str) else None,
            around.optical(frame),
        )
        # Odometry is smooth, whereas the map frame jumps when localisation corrects itself.
        smooth = around.camera_pose(frame, around.fixed_frame(frame, prefer_odom=True))
        if isinstance(smooth, Pose):
            self._fixes.append((frame.time_s, smooth))
        else:
            self._fixes.clear()
