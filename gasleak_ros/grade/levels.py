"""Rates, levels and categories."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

LEVEL_EDGES_LPM = (3.75, 6.25, 8.75, 11.25, 13.75)
G_H_PER_LPM = 40.0
CATEGORY_EDGES_G_H = (100, 500, 800, 1200, 1600)
SIGMAS_90 = NormalDist().inv_cdf(0.95)
# The least ratio that counts as growth, and how many sigmas of their difference it must be.
GROWTH = 1.4
GROWTH_SIGMAS = 1.15
# The camera's and the model's error is the same on each patrol, and cancels between two grades.
CANCELLING_LOG_SIGMA = 0.25


def level_of(rate_lpm: float) -> int:
    """The nearest of 2.5, 5, ... 15 L/min, counted from 1."""
    return 1 + bisect_right(LEVEL_EDGES_LPM, rate_lpm)


@dataclass(frozen=True)
class Grade:
    """A log-normal belief about the rate."""

    rate_lpm: float
    log_sigma: float

    @classmethod
    def from_interval(cls, low_lpm: float, high_lpm: float) -> "Grade":
        low_lpm = max(low_lpm, 1e-3)
        high_lpm = max(high_lpm, low_lpm)
        return cls(math.sqrt(low_lpm * high_lpm), math.log(high_lpm / low_lpm) / (2 * SIGMAS_90))

    def exceeds(self, earlier: "Grade") -> bool:
        """Whether the leak has grown, beyond the scatter of two grades of one leak."""
        variance = sum(
            max(one.log_sigma**2 - CANCELLING_LOG_SIGMA**2, 0) for one in (self, earlier)
        )
        needed = max(math.log(GROWTH), GROWTH_SIGMAS * math.sqrt(variance))
        return math.log(self.rate_lpm / earlier.rate_lpm) > needed

    @property
    def level(self) -> int:
        return level_of(self.rate_lpm)

    @property
    def rate_g_h(self) -> float:
        return self.rate_lpm * G_H_PER_LPM

    @property
    def category(self) -> str:
        return "abcdef"[bisect_left(CATEGORY_EDGES_G_H, self.rate_g_h)]

    @property
    def interval_lpm(self) -> tuple[float, float]:
        """Holds the true rate nine times in ten."""
        factor = math.exp(SIGMAS_90 * self.log_sigma)
        return self.rate_lpm / factor, self.rate_lpm * factor

    @property
    def level_probabilities(self) -> list[float]:
        belief = NormalDist(math.log(self.rate_lpm), self.log_sigma)
        return np.diff([0, *(belief.cdf(math.log(edge)) for edge in LEVEL_EDGES_LPM), 1]).tolist()
