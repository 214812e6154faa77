"""Draws a plume on its scene."""

import cv2
import numpy as np

WIDTH_PX = 640
PLUME_BGR = (40, 110, 255)
MARK_BGR = (255, 255, 0)


def label(leak_id: str, level: int) -> str:
    return f"{leak_id} " + (f"level {level}" if level else "ungraded")


def tint(grey: np.ndarray, plume: np.ndarray) -> np.ndarray:
    """A BGR image of `grey`, coloured by the plume's strength (uint8, of any resolution)."""
    strength = cv2.resize(plume, grey.shape[::-1], interpolation=cv2.INTER_LINEAR)
    opacity = strength * np.float32(0.8 / 255)
    scene = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    colour = cv2.merge([np.full_like(grey, level) for level in PLUME_BGR])
    return cv2.blendLinear(scene, colour, 1 - opacity, opacity)


def mark_source(image: np.ndarray, pixel: tuple[float, float], text: str) -> None:
    height, width = image.shape[:2]
    x, y = round(pixel[0]), round(pixel[1])
    font, size = cv2.FONT_HERSHEY_SIMPLEX, max(width / 1100, 0.35)
    (text_width, text_height), _ = cv2.getTextSize(text, font, size, 1)
    left = int(np.clip(x - text_width / 2, 4, width - text_width - 4))
    base = y + 24 + text_height if y + 32 + text_height < height else y - 24
    for colour, thickness in (((0, 0, 0), 4), (MARK_BGR, 2)):
        cv2.circle(image, (x, y), 12, colour, thickness, cv2.LINE_AA)
    cv2.rectangle(
        image, (left - 3, base - text_height - 3), (left + text_width + 3, base + 5), 0, -1
    )
    cv2.putText(image, text, (left, base), font, size, MARK_BGR, 1, cv2.LINE_AA)
