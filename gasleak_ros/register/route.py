"""The way that the camera took, and where along it a leak would have shown."""

from dataclasses import dataclass

import numpy as np

from gasleak_ros.locate.pose import Pose

SPACING_M = 0.25
TURN_COSINE = 0.98
MAX_WAYPOINTS = 200_000


@dataclass
class Waypoint:
    time_s: float
    distance_m: float  # along the route
    frame: str
    camera: Pose
    clear_s: float = 0.0
    blind_s: float = 0.0

    @property
    def clear(self) -> bool:
        """A halt with a second of clear view has seen the place, whatever else happened in it."""
        return self.clear_s >= 1 or self.clear_s > self.blind_s


class Route:
    def __init__(self) -> None:
        self.waypoints: list[Waypoint] = []
        self._time_s = 0.0

    def extend(self, time_s: float, frame: str, camera: Pose, clear: bool) -> None:
        last = self.waypoints[-1] if self.waypoints else None
        if last is None or last.frame != frame:
            last = Waypoint(time_s, last.distance_m if last else 0.0, frame, camera)
            self.waypoints.append(last)
            self._time_s = time_s
        step_m = float(np.linalg.norm(camera.translation_m - last.camera.translation_m))
        turned = camera.rotation[:, 2] @ last.camera.rotation[:, 2] < TURN_COSINE
        if step_m >= SPACING_M or turned:
            self.waypoints.append(last := Waypoint(time_s, last.distance_m + step_m, frame, camera))
            if len(self.waypoints) > MAX_WAYPOINTS:
                del self.waypoints[: MAX_WAYPOINTS // 10]
        step_s, self._time_s = time_s - self._time_s, time_s
        last.clear_s += step_s * clear
        last.blind_s += step_s * (not clear)
