"""The way that the camera took, and where along it a leak would have shown."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from gasleak_ros.locate.pose import Pose
from gasleak_ros.locate.ranging import Sight

SPACING_M = 0.25
TURN_COSINE = 0.98
MAX_WAYPOINTS = 200_000
RECENT_WAYPOINTS = 200
INNER_SHARE = 0.8
MAX_WATCHED_M = 5.0


@dataclass
class Waypoint:
    time_s: float
    distance_m: float  # along the route
    frame: str
    camera: Pose
    sight: Sight | None = None  # the last that was clear
    clear_s: float = 0.0
    blind_s: float = 0.0

    @property
    def clear(self) -> bool:
        """A halt with a second of clear view has seen the place, whatever else happened in it."""
        return self.clear_s >= 1 or self.clear_s > self.blind_s

    def watched_s(self, xyz_m: np.ndarray) -> np.ndarray:
        """For how long each point (n, 3) was well inside a clear view from here."""
        if self.sight is None:
            return np.zeros(len(xyz_m))
        seen_m = self.camera.inverse().apply(xyz_m)
        # Much beyond the scene's depth, a point may be behind the wall.
        reach_m = min(1.3 * (self.sight.depth_m or np.inf) + 0.3, MAX_WATCHED_M)
        inside = np.abs(seen_m[:, :2]) < INNER_SHARE * seen_m[:, 2:] * self.sight.half_view
        return self.clear_s * (inside.all(1) & (seen_m[:, 2] < reach_m))


class Route:
    def __init__(self) -> None:
        self.waypoints: list[Waypoint] = []
        self._time_s = 0.0

    def since(self, time_s: float) -> list[Waypoint]:
        return self.waypoints[bisect_right(self.waypoints, time_s, key=lambda one: one.time_s) :]

    def distance_to(self, frame: str, xyz_m: np.ndarray) -> float | None:
        """How far along the route the point lies, going by its recent part."""
        recent = [one for one in self.waypoints[-RECENT_WAYPOINTS:] if one.frame == frame]
        if not recent:
            return None
        places_m = np.array([one.camera.translation_m for one in recent])
        index = int(np.argmin(np.linalg.norm(places_m - xyz_m, axis=1)))
        # The camera looks ahead, so the point is often beyond the last waypoint.
        heading = places_m[min(index + 1, len(recent) - 1)] - places_m[max(index - 1, 0)]
        ahead_m = (xyz_m - places_m[index]) @ heading / max(np.linalg.norm(heading), SPACING_M)
        return round(recent[index].distance_m + float(ahead_m), 1)

    def extend(self, time_s: float, frame: str, camera: Pose, sight: Sight | None) -> None:
        """`sight` is None while the camera is blind."""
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
        if sight:
            last.sight, last.clear_s = sight, last.clear_s + step_s
        else:
            last.blind_s += step_s
