"""A patrol for the closed loop: its tunnel, and a driver that obeys limits and holds."""

import numpy as np

from gasleak_ros.locate.pose import Pose
from gasleak_ros.settings import SimulatorSettings
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.scenario import Scenario

ACCELERATION_M_S2 = 1.0
# As twist_mux does, it lets go when the holds stop coming.
HOLD_TIMEOUT_S = 0.4


def patrol_scenario(settings: SimulatorSettings) -> Scenario:
    width = settings.image_width
    conditions = Conditions(
        width=width,
        height=width * 4 // 5,
        leaks=settings.leaks,
        speed_m_s=settings.cruise_m_s,
        range_m=(2, 3),
        lens_mm=(9, 13),
        hole_within=0.5,
        noise_mk=(width / 32, width / 13),
        shutter_chance=0,
    )
    return Scenario(settings.seed, conditions, settings.length_m / settings.cruise_m_s)


class Driver:
    def __init__(self, settings: SimulatorSettings) -> None:
        self.limit_m_s: float | None = None
        self.time_s = self.travelled_m = self._speed_m_s = self._held_until_s = 0.0
        self._settings = settings

    def hold(self) -> None:
        self._held_until_s = self.time_s + HOLD_TIMEOUT_S

    def pose_at(self, time_s: float) -> Pose | None:
        """None once the patrol is over."""
        step_s, self.time_s = time_s - self.time_s, time_s
        wanted_m_s = min(self._settings.cruise_m_s, self.limit_m_s or np.inf)
        change_m_s = wanted_m_s * (time_s > self._held_until_s) - self._speed_m_s
        most_m_s = ACCELERATION_M_S2 * step_s
        self._speed_m_s += min(max(change_m_s, -most_m_s), most_m_s)
        self.travelled_m += self._speed_m_s * step_s
        if self.travelled_m > self._settings.length_m:
            return None
        return Pose(translation_m=np.array([self.travelled_m, 0, 0]))
