"""Clears the difference of two aligned frames of what the alignment itself left in it."""

import cv2
import numpy as np

from gasleak_ros.camera.tones import median

WINDOW_CELLS = (13, 13)
# So little can take only a part of a plume, even before a rough wall.
MAX_SLIP_CELLS = 0.7
MAX_BLUR_CELLS2 = 0.4
DAMPING = 0.01
STRIPE_NOISES = 2.0
STRIPE_GAIN = 1.4  # makes up for what clipping takes from a column's mean


class _LocalFit:
    """Least squares of a difference on two images, in a window around each pixel."""

    def __init__(self, first: np.ndarray, second: np.ndarray, limit: float) -> None:
        self._terms, self._limit = (first, second), limit
        # Each pixel has about the same say, or one hot cable would move all the wall around it.
        energy = first * first + second * second
        weight = 1 / (cv2.blur(energy, (3, 3)) + 9 * median(energy[2::5, 2::5]) + 1e-9)
        self._votes = first * weight, second * weight
        aa, ab = self._pooled(first)
        aa, bb = aa + DAMPING, cv2.blur(second * self._votes[1], WINDOW_CELLS) + DAMPING
        self._solver = np.array([[bb, -ab], [-ab, aa]]) / (aa * bb - ab * ab)

    def taken_from(self, difference: np.ndarray) -> np.ndarray:
        a, b = self._pooled(difference)
        for (from_a, from_b), term in zip(self._solver, self._terms, strict=True):
            difference = difference - term * np.clip(
                from_a * a + from_b * b, -self._limit, self._limit
            )
        return difference

    def _pooled(self, image: np.ndarray) -> list[np.ndarray]:
        return [cv2.blur(image * vote, WINDOW_CELLS) for vote in self._votes]


class Residue:
    """One plane misses the true motion by a part of a cell, and resampling softens every edge."""

    def __init__(self, image: np.ndarray) -> None:
        gx, gy, gxx, gyy = (
            cv2.Sobel(image, -1, *order, ksize=1, scale=0.5)
            for order in ((1, 0), (0, 1), (2, 0), (0, 2))
        )
        self._fits = _LocalFit(gx, gy, MAX_SLIP_CELLS), _LocalFit(gxx, gyy, MAX_BLUR_CELLS2)

    def cleared(self, difference: np.ndarray) -> np.ndarray:
        for fit in self._fits:
            difference = fit.taken_from(difference)
        # The sensor's column stripes stay put as the scene passes, so aligning sets them moving.
        limit = STRIPE_NOISES * median(np.abs(difference[2::5, 2::5]))
        return difference - STRIPE_GAIN * np.clip(difference, -limit, limit).mean(0)
