"""Feeds the CRNN: ten frames at a time, every fifth frame."""

from collections import deque

import numpy as np

from gasleak_ros.detect.view import View
from gasleak_ros.grade.crop import CROP_PX, PlumeCrop
from gasleak_ros.grade.enhancer import Enhancer
from gasleak_ros.grade.summary import Window
from gasleak_ros.networks import Networks

WINDOW_FRAMES = 10
STRIDE_FRAMES = 5
# The crop's mean needs a few frames before the flicker about it means anything.
SETTLING_FRAMES = 4


def compress(signal: np.ndarray) -> np.ndarray:
    """Gas near the hole is a hundred times stronger than gas downstream; both matter."""
    return np.clip(np.arcsinh(5 * signal), -4, 4)


class Windows:
    """Each frame is enhanced and convolved once, although it belongs to two windows."""

    def __init__(self, networks: Networks, crop: PlumeCrop) -> None:
        self.crop = crop
        self.enhanced = np.zeros((2 * CROP_PX, 2 * CROP_PX), np.float32)
        self._networks = networks
        self._enhancer = Enhancer(networks.enhancer, (CROP_PX, CROP_PX))
        self._embeddings: deque[np.ndarray] = deque(maxlen=WINDOW_FRAMES)

    def update(self, view: View) -> Window | None:
        """The window that this frame ends, if any."""
        previous = self.enhanced
        self.enhanced = compress(self._enhancer.update(self.crop.update(view)))
        usable = self.crop.frames - SETTLING_FRAMES
        if usable <= 0:
            return None
        pair = np.stack([previous, self.enhanced])[None]
        self._embeddings.append(self._networks.crnn_frame(pair)[0])
        if usable < WINDOW_FRAMES or (usable - WINDOW_FRAMES) % STRIDE_FRAMES:
            return None
        context = self.crop.context()
        output, hidden, _ = self._networks.crnn_window(
            np.stack(self._embeddings, axis=1), context[None]
        )
        log_rate, log_sigma = float(output[0, 0]), float(np.exp(output[0, 1]))
        return Window(
            log_rate, log_sigma, hidden[0], context, self.crop.frames, view.background.mean.copy()
        )
