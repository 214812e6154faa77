"""Adds windows up into one grade."""

import math
from collections import deque

import numpy as np

from gasleak_ros.grade.crop import Scale
from gasleak_ros.grade.levels import SIGMAS_90, Grade

REMEMBERED_WINDOWS = 60
WINDOWS_PER_INDEPENDENT = 6
# Most of a window's error belongs to the site (hole, draught, wall), and no averaging removes it.
SHARED_VARIANCE = 0.7
# An allowance for real plumes differing from the simulated ones that the CRNN learnt from.
SIMULATION_LOG_SIGMA = 0.15
# The column grows faster than the signal does, so an error in sensitivity is magnified.
SENSITIVITY_EXPONENT = 1.3


class Evidence:
    def __init__(self) -> None:
        self._windows: deque[tuple[float, float]] = deque(maxlen=REMEMBERED_WINDOWS)

    def add(self, log_rate: float, log_sigma: float, scale: Scale) -> Grade:
        self._windows.append((log_rate, log_sigma))
        log_rates, sigmas = np.array(self._windows).T
        mean = np.average(log_rates, weights=sigmas**-2)
        scatter = np.average((log_rates - mean) ** 2, weights=sigmas**-2)
        variance = 1 / np.mean(sigmas**-2)
        independent = max(len(sigmas) / WINDOWS_PER_INDEPENDENT, 1)
        fading = max((1 - SHARED_VARIANCE) * variance, scatter) / independent
        total = math.hypot(
            math.sqrt(SHARED_VARIANCE * variance + fading),
            SIMULATION_LOG_SIGMA,
            SENSITIVITY_EXPONENT
            * math.log(scale.calibration.profile.sensitivity_factor)
            / SIGMAS_90,
            2 * scale.range_share_sigma,  # width and speed both scale with range
        )
        return Grade(math.exp(mean), total)
