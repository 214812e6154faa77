"""Adds windows up into one grade."""

import math
from collections import deque

import numpy as np

from gasleak_ros.grade.judge import Estimate
from gasleak_ros.grade.levels import Grade

REMEMBERED_WINDOWS = 60
WINDOWS_PER_INDEPENDENT = 6
# Much of a window's error belongs to the site (hole, draught, wall), and no averaging removes it.
SHARED_VARIANCE = 0.55
DRIVING_LOG_SIGMA = 0.45


class Evidence:
    def __init__(self) -> None:
        self._windows: dict[bool, deque[tuple[float, float]]] = {
            standing: deque(maxlen=REMEMBERED_WINDOWS) for standing in (True, False)
        }

    def add(self, estimate: Estimate, standing: bool) -> Grade:
        """Once there are windows from a halt, those taken while driving are set aside."""
        log_sigma = math.hypot(estimate.log_sigma, 0 if standing else DRIVING_LOG_SIGMA)
        self._windows[standing].append((estimate.log_rate, log_sigma))
        log_rates, sigmas = np.array(self._windows[True] or self._windows[False]).T
        mean = np.average(log_rates, weights=sigmas**-2)
        scatter = np.average((log_rates - mean) ** 2, weights=sigmas**-2)
        variance = 1 / np.mean(sigmas**-2)
        independent = max(len(sigmas) / WINDOWS_PER_INDEPENDENT, 1)
        fading = max((1 - SHARED_VARIANCE) * variance, scatter) / independent
        total = SHARED_VARIANCE * variance + fading + estimate.common_log_sigma**2
        return Grade(math.exp(mean), math.sqrt(total))
