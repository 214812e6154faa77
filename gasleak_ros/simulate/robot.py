"""Everything that a robot's sensors would report during a scenario, and the truth to compare."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from gasleak_ros.camera.frame import CAMERA_FRAME
from gasleak_ros.camera.radiometry import AirTemperature
from gasleak_ros.grade.levels import level_of
from gasleak_ros.locate.pose import OPTICAL_IN_BODY, Pose
from gasleak_ros.locate.ranging import Scan
from gasleak_ros.locate.transforms import Transform
from gasleak_ros.pipeline import Observation
from gasleak_ros.simulate.scenario import Scenario

START_NS = 1_800_000_000 * 10**9
LIDAR_HZ = 5
LIDAR_NOISE_M = 0.015
THERMOMETER_NOISE_K = 0.1


def _transform(parent: str, child: str, stamp_ns: int | None, pose: Pose) -> Transform:
    quaternion = Rotation.from_matrix(pose.rotation).as_quat()
    return Transform(parent, child, stamp_ns, tuple(pose.translation_m), tuple(quaternion))


class Robot:
    """Its odometry frame is the tunnel's, which lies at a random place and heading in the map."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._rng = rng = np.random.default_rng([scenario.seed, 9])
        heading = Rotation.from_euler("z", rng.uniform(-np.pi, np.pi)).as_matrix()
        self.tunnel_in_map = Pose(heading, np.append(rng.uniform(-50, 50, 2), 0))
        self._lidar = scenario.mount @ Pose(OPTICAL_IN_BODY.T, np.array([0, -0.1, 0]))
        # A 64-beam lidar's share of the camera's view.
        up, left = np.radians(np.mgrid[-22.5:22.5:64j, -30:30:170j]).reshape(2, -1)
        beams = [np.cos(up) * np.cos(left), np.cos(up) * np.sin(left), np.sin(up)]
        self._beams = np.array(beams, np.float32)
        self._scanned: tuple[Pose, np.ndarray] | None = None
        self._seen: list[list[list[float]]] = [[] for _ in scenario.holes]

    def observations(
        self, start_ns: int = START_NS, drive: Callable[[float], Pose | None] | None = None
    ) -> Iterator[tuple[int, Observation]]:
        """Each with the time at which it is sent."""
        scenario = self.scenario
        yield start_ns, scenario.profile
        yield start_ns, _transform("base_link", CAMERA_FRAME, None, scenario.mount)
        yield start_ns, _transform("base_link", "lidar", None, self._lidar)
        scans = readings = 0
        for shot in scenario.shots(drive):
            time_s, now_ns = shot.frame.time_s, start_ns + shot.frame.stamp_ns
            base = shot.base
            yield now_ns, _transform("map", "odom", now_ns, self.tunnel_in_map)
            yield now_ns, _transform("odom", "base_link", now_ns, base)
            if time_s >= readings:
                readings = int(time_s) + 1
                error_k = self._rng.normal(0, THERMOMETER_NOISE_K)
                yield now_ns, AirTemperature(scenario.air_c + error_k)
            if time_s * LIDAR_HZ >= scans:
                scans = int(time_s * LIDAR_HZ) + 1
                yield now_ns, Scan(now_ns, "lidar", self._scan(base).view)
            yield now_ns, scenario.lens
            yield now_ns, replace(shot.frame, stamp_ns=now_ns)
            for seen, (x, y, depth_m) in zip(self._seen, shot.sources, strict=True):
                if depth_m > 0 and 0 <= x < scenario.lens.width and 0 <= y < scenario.lens.height:
                    seen.append(np.round([time_s, x, y, depth_m], 3).tolist())

    def truth(self) -> dict[str, Any]:
        """Call after `observations` has run."""
        scenario = self.scenario
        return {
            "seed": scenario.seed,
            "air_c": round(scenario.air_c, 2),
            "wall_minus_air_k": round(scenario.contrast_k, 2),
            "speed_m_s": scenario.conditions.speed_m_s,
            "leaks": [
                {
                    "rate_lpm": round(hole.rate_lpm, 3),
                    "level": level_of(hole.rate_lpm),
                    "opening_mm": round(1000 * hole.opening_m, 1),
                    "xyz": self.tunnel_in_map.apply(hole.xyz_m).round(3).tolist(),
                    "seen_t_u_v_range": seen,
                }
                for hole, seen in zip(scenario.holes, self._seen, strict=True)
            ],
        }

    def _scan(self, base: Pose) -> np.ndarray:
        if self._scanned is None or not base.equals(self._scanned[0]):
            distances_m = self.scenario.scene.distances_m(base @ self._lidar, self._beams)
            self._scanned = base, distances_m
        noise_m = LIDAR_NOISE_M * self._rng.standard_normal(self._beams.shape[1], np.float32)
        return np.ascontiguousarray((self._beams * (self._scanned[1] + noise_m)).T, np.float32)
