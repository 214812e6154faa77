"""The still view that frames are compared with: shrinks, steadies and subtracts."""

from dataclasses import dataclass

import cv2
import numpy as np

from gasleak_ros.camera.bad_pixels import BadPixels
from gasleak_ros.camera.frame import Frame
from gasleak_ros.detect.background import Background
from gasleak_ros.detect.steady import Steadied, Steadier

SEARCH_CELLS = 160 * 128
WARM_UP_FRAMES = 6
WARM_UP_S = 0.25
REFRESH_FRAMES = 15
MAX_SHIFT_PX = 6.0
# A view whose typical pixel differs this much from the background is another view.
CHANGED_NOISES = 12.0
CHANGED_SPREADS = 0.1
KELVIN_QUANTUM = 0.01


@dataclass(frozen=True)
class Grid:
    """The search grid: about 160x128 whatever the camera, so that cost and scale are fixed."""

    frame_size: tuple[int, int]

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.frame_size
        scale = (SEARCH_CELLS / (width * height)) ** 0.5
        # Whole ratios shrink fastest and sharpest, so take one when it is near.
        whole = 1 / max(round(1 / scale), 1)
        scale = whole if abs(whole / scale - 1) < 0.15 else scale
        return round(width * scale), round(height * scale)

    @property
    def px_per_cell(self) -> np.ndarray:
        return np.divide(self.frame_size, self.size)

    # The fine grid's even pixels are the cells' centres.
    def to_pixel(self, cell: np.ndarray) -> np.ndarray:
        return (cell + 0.25) * self.px_per_cell - 0.5

    def to_cell(self, pixel: np.ndarray) -> np.ndarray:
        return (pixel + 0.5) / self.px_per_cell - 0.25


class View:
    """Points are kept in cells of the steadied grid, and converted to a frame's pixels on use."""

    def __init__(self, frame: Frame) -> None:
        self.grid = Grid(frame.size)
        self._fine_size = tuple(2 * side for side in self.grid.size)
        self._bad_pixels = BadPixels()
        self._dtype = frame.pixels.dtype
        self._quantum = KELVIN_QUANTUM if frame.pixels.dtype == np.float32 else 1.0
        self.restart(frame)

    def restart(self, frame: Frame) -> None:
        """Forget the background, and begin again from this frame."""
        self.fine = self._shrink(frame)
        self.background = Background(cv2.pyrDown(self.fine), self._quantum)
        self.steadied = Steadied(np.zeros_like(self.background.mean), np.eye(2, 3), 1.0, 0.0)
        self._steadier = Steadier(self.background.mean)
        self._noise = np.inf
        self._started_s = self.time_s = frame.time_s
        self.step_s = 0.0

    def fits(self, frame: Frame) -> bool:
        return frame.size == self.grid.frame_size and frame.pixels.dtype == self._dtype

    @property
    def ready(self) -> bool:
        """Whether there have been enough frames to tell flicker from noise."""
        lasted_s = self.time_s - self._started_s
        return self.background.frames >= WARM_UP_FRAMES and lasted_s >= WARM_UP_S

    @property
    def shift_cells(self) -> np.ndarray:
        return self._steadier.shift_px

    def update(self, frame: Frame) -> bool:
        """Take the next frame. False means that the camera has left this view: `restart`."""
        self.fine = self._shrink(frame)
        background = self.background
        self.steadied = self._steadier.steady(self.fine, background.mean)
        if np.abs(self.shift_cells).max() > MAX_SHIFT_PX or self._changed():
            return False
        self.step_s, self.time_s = frame.time_s - self.time_s, frame.time_s
        background.update(self.steadied.residual, self.step_s)
        if background.frames in (4, 8) or background.frames % REFRESH_FRAMES == 0:
            self._noise = background.noise
            flicker = cv2.blur(background.flicker, (3, 3)) + self._noise
            self._steadier.refer_to(background.mean, flicker)
        return True

    def to_pixel(self, cell: np.ndarray) -> np.ndarray:
        """Where a point (2,) of the steadied grid lies in the latest frame."""
        return self.grid.to_pixel(self.steadied.to_fine @ np.append(2 * cell, 1) / 2)

    def to_cell(self, pixel: np.ndarray) -> np.ndarray:
        from_fine = cv2.invertAffineTransform(self.steadied.to_fine)
        return from_fine @ np.append(2 * self.grid.to_cell(pixel), 1) / 2

    def _changed(self) -> bool:
        typical = float(np.median(np.abs(self.steadied.residual[4::8, 4::8])))
        return typical > CHANGED_NOISES * self._noise and typical > CHANGED_SPREADS * float(
            self.background.mean.std()
        )

    def _shrink(self, frame: Frame) -> np.ndarray:
        image = self._bad_pixels.mend(frame.pixels)
        method = cv2.INTER_AREA if image.shape[1] >= self._fine_size[0] else cv2.INTER_CUBIC
        return cv2.resize(image, self._fine_size, interpolation=method)
