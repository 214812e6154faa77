"""Dead and stuck pixels, which would pin the view in place and blink when it is steadied."""

import cv2
import numpy as np

from gasleak_ros.camera.tones import median

RESCAN_FRAMES = 60
MAX_BAD_PIXELS = 2000
STANDS_OUT = 3.0  # times the spread of its neighbours
_RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


class BadPixels:
    def __init__(self) -> None:
        self._frames = 0
        self._bad = np.zeros(0, np.int64)
        self._neighbours = np.zeros((4, 0), np.int64)

    def mend(self, pixels: np.ndarray) -> np.ndarray:
        """A float32 copy with each bad pixel replaced by its neighbours' median."""
        image = pixels.astype(np.float32)
        if self._frames % RESCAN_FRAMES == 0:
            self._scan(pixels)
        self._frames += 1
        flat = image.reshape(-1)
        flat[self._bad] = np.sort(flat[self._neighbours], axis=0)[1:3].mean(0)
        return image

    def _scan(self, image: np.ndarray) -> None:
        high, low = cv2.dilate(image, _RING), cv2.erode(image, _RING)
        spread = cv2.subtract(high, low)
        beyond = cv2.max(cv2.subtract(image, high), cv2.subtract(low, image)).ravel()
        found = np.flatnonzero(beyond > STANDS_OUT * (median(spread[::8, ::8]) or 1.0))
        found = found[beyond[found] > STANDS_OUT * spread.ravel()[found]]
        # Those found earlier stay, since a blinking pixel looks sound half of the time.
        self._bad = np.concatenate([found, np.setdiff1d(self._bad, found)])[:MAX_BAD_PIXELS]
        height, width = image.shape
        row, column = np.divmod(self._bad, width)
        rows, columns = row + np.c_[[-1, 1, 0, 0]], column + np.c_[[0, 0, -1, 1]]
        self._neighbours = np.ravel_multi_index((rows, columns), (height, width), mode="clip")
