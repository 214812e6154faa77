"""Keeps a small picture of a plume as evidence."""

import cv2
import numpy as np

from gasleak_ros.camera.tones import to_8_bits
from gasleak_ros.detect.finder import Findings
from gasleak_ros.detect.view import View
from gasleak_ros.register.leak import Picture

FULL_TINT_NOISES = 25.0


def take_picture(
    view: View, findings: Findings, source_cell: np.ndarray, enhanced: np.ndarray | None
) -> Picture:
    mask = findings.plumes_near(source_cell).astype(np.float32)
    mask = cv2.resize(cv2.GaussianBlur(mask, (3, 3), 0), view.grid.size)
    strength = np.log(np.maximum(view.background.flicker / view.background.noise, 1))
    plume = cv2.convertScaleAbs(mask * strength, alpha=255 / np.log(FULL_TINT_NOISES))
    x, y = (view.grid.to_pixel(source_cell) + 0.5) / view.grid.frame_size
    return Picture(to_8_bits(view.fine), plume, (float(x), float(y)), enhanced)
