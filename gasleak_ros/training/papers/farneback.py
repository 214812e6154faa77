"""Raj and Srivastava's baseline: a leak is a large enough area of fast enough optical flow."""

from dataclasses import dataclass

import numpy as np

from gasleak_ros.evaluation.peers import farneback_speed

SPEEDS_PX = np.geomspace(0.02, 8, 24)


def moving_areas(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For each pair of foregrounds, how many pixels move faster than each of SPEEDS_PX."""
    speeds = (
        np.sort(farneback_speed(*pair), axis=None) for pair in zip(before, after, strict=True)
    )
    return np.array([len(speed) - np.searchsorted(speed, SPEEDS_PX) for speed in speeds])


@dataclass(frozen=True)
class Thresholds:
    speed_index: int  # the movement magnitude threshold
    area_px: int  # the plume area threshold

    def leaks(self, areas: np.ndarray) -> np.ndarray:
        return areas[:, self.speed_index] > self.area_px

    @classmethod
    def tuned(cls, areas: np.ndarray, leaks: np.ndarray) -> "Thresholds":
        """The pair with the best balanced accuracy on validation data."""
        weights = 1 / np.where(leaks, leaks.sum(), (~leaks).sum())
        candidates = [
            cls(index, int(area))
            for index in range(len(SPEEDS_PX))
            for area in np.quantile(areas[:, index], np.linspace(0, 1, 40))
        ]
        return max(candidates, key=lambda one: weights @ (one.leaks(areas) == leaks))
