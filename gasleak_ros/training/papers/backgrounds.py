"""The papers' background models. Each turns 8-bit frames (time, height, width) into foregrounds."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

MOVING_AVERAGE_FRAMES = 150

# From a clip, and a leak-free clip of the same view.
Subtractor = Callable[[np.ndarray, np.ndarray], np.ndarray]


def none(frames: np.ndarray, _leak_free: np.ndarray) -> np.ndarray:
    return frames


def fixed(frames: np.ndarray, leak_free: np.ndarray) -> np.ndarray:
    return np.abs(frames - leak_free.mean(0)).round().astype(np.uint8)


def moving_average(frames: np.ndarray, _leak_free: np.ndarray) -> np.ndarray:
    count = MOVING_AVERAGE_FRAMES
    trailing = uniform_filter1d(frames, count, 0, np.float32, "constant", origin=(count - 1) // 2)
    trailing *= count / np.minimum(np.arange(1, len(frames) + 1), count)[:, None, None]
    return np.abs(frames - trailing).round().astype(np.uint8)


def _mixture(frames: np.ndarray, adaptive: bool) -> np.ndarray:
    model = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    if not adaptive:
        # OpenCV documents this as the way to Stauffer and Grimson's fixed number of Gaussians.
        model.setComplexityReductionThreshold(0)
        model.setVarThreshold(2.5**2)
        model.setBackgroundRatio(0.7)
    return np.array([model.apply(frame) for frame in frames])


def mog(frames: np.ndarray, _leak_free: np.ndarray) -> np.ndarray:
    return _mixture(frames, adaptive=False)


def mog2(frames: np.ndarray, _leak_free: np.ndarray) -> np.ndarray:
    return _mixture(frames, adaptive=True)


BACKGROUNDS: dict[str, Subtractor] = {
    method.__name__: method for method in (none, fixed, moving_average, mog, mog2)
}
