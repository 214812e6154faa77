"""Tells from transforms where the camera is, and whether the robot is under way."""

from collections import deque

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.locate.pose import Pose
from gasleak_ros.locate.surroundings import Surroundings

PERIOD_S = 0.2
UNDER_WAY_M_S = 0.08
IN_VIEW_M = np.array([0, 0, 2.0])


class Odometer:
    def __init__(self, surroundings: Surroundings) -> None:
        self.place: tuple[str, Pose] | None = None  # the fixed frame, and the camera in it
        self.lack: str | None = None  # why there is no place
        self.camera_frame = ""
        self._surroundings = surroundings
        self._due: Frame | None = None
        self._fixes: deque[tuple[float, Pose]] = deque(maxlen=3)

    def update(self, frame: Frame) -> bool | None:
        """Whether the camera is under way; None where transforms do not say."""
        if self._due is None or abs(frame.time_s - self._due.time_s) >= PERIOD_S:
            # One period late, since a frame's transforms come after it.
            if self._due:
                self._measure(self._due)
            self._due = frame
        if len(self._fixes) < 2:
            return None
        (start_s, start), (end_s, end) = self._fixes[0], self._fixes[-1]
        # A point out in the view moves when the camera turns, as well as when it travels.
        moved_m = np.linalg.norm(end.apply(IN_VIEW_M) - start.apply(IN_VIEW_M))
        return bool(moved_m > UNDER_WAY_M_S * abs(end_s - start_s))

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
