"""A second plume model, kept out of training so that grading can be tested on unfamiliar gas.

It shares no physics with `plume`. Parcels are released one by one and stepped through time as
buoyant thermals: each swallows air in proportion to its surface and its slip, and is pushed about
by a frozen field of eddies and by a random velocity of its own.
"""

import numpy as np

from gasleak_ros.simulate.jet import DENSITY_RATIO, GRAVITY_M_S2, Hole, Mixing
from gasleak_ros.simulate.plume import Draught, Puffs, Turbulence

STEP_S = 1 / 240
LIFE_S = 3.0
EDDIES = 24
ADDED_MASS = 0.5


class Thermals:
    def __init__(
        self, rng: np.random.Generator, hole: Hole, draught: Draught, _: Mixing, __: Turbulence
    ) -> None:
        self.hole, self._draught, self._rng = hole, draught, rng
        self._entrainment = rng.uniform(0.2, 0.3)
        self._jitter = rng.uniform(0.15, 0.3)
        waves = rng.standard_normal((EDDIES, 3))
        waves /= np.linalg.norm(waves, axis=1, keepdims=True)
        size_m = np.geomspace(0.05, 1.0, EDDIES)[:, None]
        # Each eddy turns across its own wave vector, so the field has no sources or sinks.
        swirl = np.cross(waves, rng.standard_normal((EDDIES, 3))) * size_m ** (1 / 3)
        self._swirl_m_s = swirl * (0.008 + 0.03 * np.linalg.norm(draught.mean_m_s))
        self._waves, self._phase = 2 * np.pi * waves / size_m, rng.uniform(0, 2 * np.pi, EDDIES)

        count = round(LIFE_S / STEP_S)
        self._volume_m3 = hole.flow_m3_s * STEP_S
        self._xyz_m, self._velocity_m_s, self._wander = np.zeros((3, count, 3))
        self._radius_m, self._mass_m3 = np.ones((2, count))
        self._age_s = np.full(count, np.inf)
        self._steps: int | None = None

    def puffs(self, time_s: float) -> Puffs:
        """Times must not go back."""
        due, count = round(time_s / STEP_S), len(self._age_s)
        for step in range(max(self._steps or due - count, due - count), due):
            self._release(step % count)
            self._advance(step * STEP_S)
        self._steps = due
        volumes_m3 = np.full(count, self._volume_m3)
        return Puffs(self._xyz_m.copy(), 0.45 * self._radius_m, volumes_m3, self._age_s.copy())

    def _release(self, slot: int) -> None:
        hole = self.hole
        speed_m_s = hole.flow_m3_s / (np.pi * hole.opening_m**2 / 4)
        self._xyz_m[slot], self._velocity_m_s[slot] = hole.xyz_m, speed_m_s * hole.direction
        self._radius_m[slot] = (0.75 / np.pi * self._volume_m3) ** (1 / 3)
        self._mass_m3[slot], self._age_s[slot] = DENSITY_RATIO * self._volume_m3, 0
        self._wander[slot] = self._rng.standard_normal(3)

    def _advance(self, time_s: float) -> None:
        mean_m_s = self._draught.mean_m_s
        angle = (self._xyz_m - mean_m_s * time_s) @ self._waves.T + self._phase
        eddies_m_s = np.sin(angle.astype(np.float32)) @ self._swirl_m_s
        air_m_s = mean_m_s + self._draught.gusts_m_s.at(time_s) + eddies_m_s
        slip_m_s = self._velocity_m_s - air_m_s
        speed_m_s = np.linalg.norm(slip_m_s, axis=1)
        # A thermal's momentum is constant while it swallows air, so r^4 grows evenly with time.
        radius_m = self._radius_m
        grown_m = (
            radius_m**4 + 4 * self._entrainment * (speed_m_s + 0.02) * radius_m**3 * STEP_S
        ) ** 0.25
        # Parcels follow each other closely and share the air between them: area counts, not volume.
        mass_m3 = self._mass_m3 * (grown_m / radius_m) ** 2.5
        slip_m_s *= (self._mass_m3 / mass_m3)[:, None]
        lift_m3 = (1 - DENSITY_RATIO) * self._volume_m3
        slip_m_s[:, 2] += GRAVITY_M_S2 * lift_m3 / (mass_m3 * (1 + ADDED_MASS)) * STEP_S
        self._wander += -self._wander * STEP_S / 0.3 + np.sqrt(
            2 * STEP_S / 0.3
        ) * self._rng.standard_normal(self._wander.shape)
        scatter_m_s = self._jitter * np.linalg.norm(slip_m_s, axis=1, keepdims=True) * self._wander
        self._velocity_m_s = air_m_s + slip_m_s
        self._xyz_m += (self._velocity_m_s + scatter_m_s) * STEP_S
        self._radius_m, self._mass_m3 = grown_m, mass_m3
        self._age_s += STEP_S
