"""The search grid: about 160x128 cells whatever the camera, so that cost and scale are fixed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

SEARCH_CELLS = 160 * 128
# The fine grid has twice the resolution, and its even pixels are the cells' centres.
CELL_TO_FINE = np.diag([2.0, 2.0, 1.0])


def carry(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Map points (..., 2) through a (3, 3) homography."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def middle_travel(step: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """How far a homography moves the middle of a picture of this width and height."""
    middle = np.divide(size, 2)
    return carry(step, middle) - middle


@dataclass(frozen=True)
class Grid:
    frame_size: tuple[int, int]

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = self.frame_size
        scale = (SEARCH_CELLS / (width * height)) ** 0.5
        # Whole ratios shrink fastest and sharpest, so take one when it is near.
        whole = 1 / max(round(1 / scale), 1)
        scale = whole if abs(whole / scale - 1) < 0.15 else scale
        return round(width * scale), round(height * scale)

    @cached_property
    def px_per_cell(self) -> np.ndarray:
        return np.divide(self.frame_size, self.size)

    def to_pixel(self, cell: np.ndarray) -> np.ndarray:
        return (cell + 0.25) * self.px_per_cell - 0.5

    def to_cell(self, pixel: np.ndarray) -> np.ndarray:
        return (pixel + 0.5) / self.px_per_cell - 0.25

    def holds(self, cell: np.ndarray, margin: float = 0) -> bool:
        return bool((cell >= -margin).all() and (cell < np.add(self.size, margin)).all())
