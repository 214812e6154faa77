"""Keeps a small picture of a plume as evidence."""

import cv2
import numpy as np

from gasleak_ros.camera.tones import to_8_bits
from gasleak_ros.detect.finder import Findings
from gasleak_ros.detect.view import View
from gasleak_ros.register.leak import Picture

FULL_TINT_NOISES = 25.0


def plume_strength(view: View, findings: Findings, source_cells: list[np.ndarray]) -> np.ndarray:
    """How strongly to tint each cell (uint8), for the plumes of these sources."""
    mask = np.zeros(findings.gas.shape, np.float32)
    for cell in source_cells:
        mask[findings.gas_from(cell)] = 1
    soft = cv2.resize(cv2.GaussianBlur(mask, (3, 3), 0), view.grid.size)
    strength = np.log(np.maximum(view.background.flicker / view.background.noise, 1))
    return cv2.convertScaleAbs(soft * strength, alpha=255 / np.log(FULL_TINT_NOISES))


def take_picture(
    view: View, findings: Findings, source_cell: np.ndarray, enhanced: np.ndarray | None
) -> Picture:
    x, y = (view.grid.to_pixel(source_cell) + 0.5) / view.grid.frame_size
    plume = plume_strength(view, findings, [source_cell])
    return Picture(to_8_bits(view.fine), plume, (float(x), float(y)), enhanced)
