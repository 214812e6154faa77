"""Tells from transforms whether the robot is under way."""

from collections import deque

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.locate.surroundings import Surroundings

LOOKS = 5
MOVING_M_S = 0.08


class Speedometer:
    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._frames: deque[Frame] = deque(maxlen=LOOKS)

    def moving(self, frame: Frame) -> bool:
        """Over the last few calls. False where transforms do not say."""
        self._frames.append(frame)
        # Odometry is smooth, whereas the map frame jumps when localisation corrects itself.
        fixed_frame = self._surroundings.fixed_frame(frame, prefer_odom=True)
        # The newest frame's transforms are usually still on their way.
        ends = self._frames[0], self._frames[max(len(self._frames) - 2, 0)]
        first, last = (self._surroundings.camera_pose(end, fixed_frame) for end in ends)
        if isinstance(first, str) or isinstance(last, str):
            return False
        moved_m = np.linalg.norm(last.translation_m - first.translation_m)
        return bool(moved_m > MOVING_M_S * max(ends[1].time_s - ends[0].time_s, 0.3))
