"""Projects puffs to the gas column that each pixel looks through."""

import cv2
import numpy as np

from gasleak_ros.camera.lens import Lens

LEVELS = 7
MARGIN_CELLS = 4
BLUR_CELLS = 0.7
# What the bilinear splat, the blurs and the enlargements add up to.
LEVEL_SIGMA_CELLS = 1.07
NEAREST_M = 0.15


def render_column_ppm_m(
    lens: Lens, centre_m: np.ndarray, sigma_m: np.ndarray, volume_m3: np.ndarray
) -> np.ndarray:
    """The column (layers, height, width) of puffs at optical-frame centres (n, 3).

    `volume_m3` is (n, layers). Each puff is dropped on the two pyramid levels nearest its size,
    so the cost depends on neither how many pixels it covers nor how many puffs overlap.
    """
    ahead = centre_m[:, 2] > NEAREST_M
    centre_m, sigma_m, volume_m3 = centre_m[ahead], sigma_m[ahead], volume_m3[ahead]
    px_per_m = lens.fx / centre_m[:, 2]
    amount = np.tile(volume_m3 * 1e6 * px_per_m[:, None] ** 2, (2, 1))
    exact = np.clip(np.log2(sigma_m * px_per_m / LEVEL_SIGMA_CELLS), 0, LEVELS - 1.001)
    lower = exact.astype(np.int64)
    level = np.concatenate([lower, lower + 1])
    cell_px = 2.0**level
    share = np.concatenate([1 - (exact - lower), exact - lower]) / cell_px**2
    x, y = np.tile(lens.project(centre_m).T, 2) / cell_px + MARGIN_CELLS

    widths, heights = (
        np.ceil(side / 2.0 ** np.arange(LEVELS)).astype(np.int64) + 2 * MARGIN_CELLS
        for side in (lens.width, lens.height)
    )
    starts = np.concatenate([[0], np.cumsum(widths * heights)])
    seen = (x >= 0) & (y >= 0) & (x < widths[level] - 1) & (y < heights[level] - 1)
    x, y, level, amount = x[seen], y[seen], level[seen], amount[seen] * share[seen, None]
    left, top, stride = x.astype(np.int64), y.astype(np.int64), widths[level]
    dx, dy = x - left, y - top
    corner = starts[level] + top * stride + left
    cells = np.concatenate([corner, corner + 1, corner + stride, corner + stride + 1])
    weights = np.stack([(1 - dx) * (1 - dy), dx * (1 - dy), (1 - dx) * dy, dx * dy])

    layers = []
    for layer_amount in amount.T:
        atlas = np.zeros(starts[-1], np.float32)
        np.add.at(atlas, cells, (weights * layer_amount).astype(np.float32).ravel())
        grids = np.split(atlas, starts[1:-1])
        column = _collapse([g.reshape(-1, w) for g, w in zip(grids, widths, strict=True)])
        layers.append(column[MARGIN_CELLS:-MARGIN_CELLS, MARGIN_CELLS:-MARGIN_CELLS])
    return np.stack(layers)


def _collapse(pyramid: list[np.ndarray]) -> np.ndarray:
    total = cv2.GaussianBlur(pyramid[-1], (5, 5), BLUR_CELLS)
    for grid in reversed(pyramid[:-1]):
        coarser = cv2.pyrUp(total)[MARGIN_CELLS:, MARGIN_CELLS:]
        total = cv2.GaussianBlur(
            grid + coarser[: grid.shape[0], : grid.shape[1]], (5, 5), BLUR_CELLS
        )
    return total
