"""Makes thermal counts fit for a screen."""

import cv2
import numpy as np

HEADROOM = 0.1


def viewing_limits(image: np.ndarray) -> tuple[float, float]:
    """The counts to show as black and as white."""
    low, high = extremes(image[::4, ::4])
    spare = HEADROOM * (high - low) + 1e-6
    return low - spare, high + spare


def to_8_bits(image: np.ndarray, limits: tuple[float, float] | None = None) -> np.ndarray:
    low, high = limits or viewing_limits(image)
    return cv2.convertScaleAbs(
        np.maximum(image.astype(np.float32) - low, 0), alpha=255 / (high - low)
    )


def extremes(samples: np.ndarray) -> tuple[float, float]:
    """The 1st and 99th percentiles, without the overhead that `np.percentile` has."""
    ordered, outliers = np.sort(samples, axis=None), samples.size // 100
    return float(ordered[outliers]), float(ordered[-1 - outliers])


def median(samples: np.ndarray) -> float:
    """The upper median, without the overhead that `np.median` has on every call."""
    return float(np.partition(samples, samples.size // 2, axis=None)[samples.size // 2])
