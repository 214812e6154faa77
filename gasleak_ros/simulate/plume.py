"""A turbulent plume as Gaussian puffs that ride the jet's mean path.

Eddies only move puffs, so the volume released is conserved. Young gas needs many small puffs a
second and old gas few large ones: each octave of age has its own train of puffs, and neighbouring
trains fade into each other with weights that sum to one. Nothing is stepped through time, so any
instant costs the same, and the leak is already flowing at time zero.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.ndimage import gaussian_filter1d

from gasleak_ros.simulate.jet import AGES_S, Hole, Mixing, trace_jet
from gasleak_ros.simulate.randomness import Wander, log_uniform

OCTAVE_AGES_S = 0.002 * 2.0 ** np.arange(11)
MEANDER_PERIODS_S = np.geomspace(0.004, 8, 22)
SCATTER_TABLE = 8192


@dataclass(frozen=True)
class Turbulence:
    """Sizes are shares of the plume's local radius."""

    puffs_per_octave: float = 40  # at an age of 0.1 s
    puff_growth: float = 0.4  # exponent of that count with age
    puff_size: float = 0.3
    scatter: float = 0.35
    clumping: float = 0.5  # share of the scatter's variance that neighbouring puffs have in common
    meander: float = 0.3
    meander_period_per_age: float = 1.0
    smear_s: float = 0.005  # eddies younger than this are too quick for the sensor

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Turbulence":
        count = log_uniform(rng, 5, 160)
        return cls(
            puffs_per_octave=count,
            puff_growth=rng.uniform(0.1, 1.0),
            puff_size=0.85 * count**-0.27 * log_uniform(rng, 0.7, 1.45),
            scatter=rng.uniform(0.2, 0.6),
            clumping=rng.uniform(0, 0.9),
            meander=log_uniform(rng, 0.1, 0.7),
            meander_period_per_age=log_uniform(rng, 0.5, 3),
            smear_s=log_uniform(rng, 0.0005, 0.02),
        )


@dataclass(frozen=True)
class Puffs:
    xyz_m: np.ndarray  # (n, 3)
    sigma_m: np.ndarray
    volume_m3: np.ndarray
    age_s: np.ndarray


@dataclass(frozen=True)
class Draught:
    mean_m_s: np.ndarray
    gusts_m_s: Wander


class Emitter(Protocol):
    hole: Hole

    def puffs(self, time_s: float) -> Puffs: ...


PlumeModel = Callable[[np.random.Generator, Hole, Draught, Mixing, Turbulence], Emitter]


class Plume:
    def __init__(
        self,
        rng: np.random.Generator,
        hole: Hole,
        draught: Draught,
        mixing: Mixing,
        turbulence: Turbulence,
    ) -> None:
        self.hole = hole
        self._gusts = draught.gusts_m_s
        self._turbulence = turbulence
        self._path = trace_jet(hole, draught.mean_m_s, mixing)

        counts = turbulence.puffs_per_octave * (OCTAVE_AGES_S / 0.1) ** turbulence.puff_growth
        counts = np.clip(counts, 8, 220)
        lengths = np.ceil(2 * counts).astype(int)
        self._octave_s = np.repeat(OCTAVE_AGES_S, lengths)
        self._spacing_s = np.repeat(OCTAVE_AGES_S / counts, lengths)
        self._rank = np.concatenate([np.arange(length) for length in lengths])
        self._table_start = np.repeat(rng.integers(SCATTER_TABLE, size=len(lengths)), lengths)

        own, shared = rng.standard_normal((2, SCATTER_TABLE, 3))
        shared = gaussian_filter1d(shared, turbulence.puffs_per_octave / 20, axis=0, mode="wrap")
        clumping = turbulence.clumping
        self._scatter = np.sqrt(1 - clumping) * own + np.sqrt(clumping) * shared / shared.std()
        self._size = rng.lognormal(0, 0.2, SCATTER_TABLE)

        modes = len(MEANDER_PERIODS_S)
        self._meander_rad_s = 2 * np.pi / (MEANDER_PERIODS_S * rng.lognormal(0, 0.15, modes))
        phase = rng.uniform(0, 2 * np.pi, (modes, 3))
        self._meander_sin_cos = np.sin(phase).astype(np.float32), np.cos(phase).astype(np.float32)

    def puffs(self, time_s: float) -> Puffs:
        number = np.floor(time_s / self._spacing_s).astype(np.int64) - self._rank
        age_s = np.maximum(time_s - number * self._spacing_s, AGES_S[0])
        octaves = np.log2(age_s / self._octave_s)
        octaves[(self._octave_s == OCTAVE_AGES_S[0]) & (octaves < 0)] = 0
        alive = np.abs(octaves) < 1
        volume_m3 = (self.hole.flow_m3_s * self._spacing_s * (1 - np.abs(octaves)))[alive]
        row = (number + self._table_start)[alive] % SCATTER_TABLE
        age_s = age_s[alive]

        path, eddies = self._path, self._turbulence
        blown_m = self._gusts.integral(time_s - np.append(AGES_S, 0))
        centre_m = path.offset_m + (blown_m[-1] - blown_m[:-1]) * path.air_share[:, None]
        *xyz_m, radius_m = (np.interp(age_s, AGES_S, v) for v in (*centre_m.T, path.radius_m))

        resolved = age_s / (age_s + eddies.smear_s)
        swirl = eddies.scatter * self._scatter[row] + eddies.meander * self._meander(time_s, age_s)
        unresolved = (1 - resolved**2) * (eddies.scatter**2 + eddies.meander**2)
        sigma_m = radius_m * np.sqrt((eddies.puff_size * self._size[row]) ** 2 + unresolved)
        offset_m = np.column_stack(xyz_m) + swirl * (radius_m * resolved)[:, None]
        return Puffs(self.hole.xyz_m + offset_m, sigma_m, volume_m3, age_s)

    def mean_velocity_m_s(self, age_s: np.ndarray) -> np.ndarray:
        velocity_m_s = np.gradient(self._path.offset_m, AGES_S, axis=0)
        return np.column_stack([np.interp(age_s, AGES_S, axis) for axis in velocity_m_s.T])

    def _meander(self, time_s: float, age_s: np.ndarray) -> np.ndarray:
        """Unit sway (n, 3), shared by gas of one age. Older gas answers to slower eddies."""
        age = age_s.astype(np.float32)[:, None]
        now = (self._meander_rad_s * time_s % (2 * np.pi)).astype(np.float32)
        rad_s = self._meander_rad_s.astype(np.float32)
        turns = rad_s * age
        tuning = turns * np.float32(self._turbulence.meander_period_per_age / (2 * np.pi))
        weight = tuning / (1 + tuning * tuning)
        weight *= weight
        weight *= np.sqrt(2 / np.einsum("nm,nm->n", weight, weight))[:, None]
        sin, cos = self._meander_sin_cos
        return (weight * np.sin(now - turns)) @ cos + (weight * np.cos(now - turns)) @ sin
