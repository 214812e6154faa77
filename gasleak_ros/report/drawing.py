"""Draws a plume on its scene."""

from typing import Any

import cv2
import numpy as np

from gasleak_ros.camera.decode import decode_raw
from gasleak_ros.camera.tones import to_8_bits
from gasleak_ros.grade.crop import CROP_M
from gasleak_ros.register.leak import Picture, State

WIDTH_PX = 640
PLUME_BGR = np.array([40, 110, 255], np.float32)
MARK_BGR = (255, 255, 0)
FULL_SCALE_FLICKER = 2.5


def label(leak_id: str, level: int) -> str:
    return f"{leak_id} " + (f"level {level}" if level else "ungraded")


def tint(grey: np.ndarray, plume: np.ndarray) -> np.ndarray:
    """A BGR image of `grey`, coloured by the plume's strength (uint8, of any resolution)."""
    strength = cv2.resize(plume, grey.shape[::-1], interpolation=cv2.INTER_LINEAR)
    opacity = strength[..., None] * np.float32(0.8 / 255)
    return ((1 - opacity) * grey[..., None] + opacity * PLUME_BGR).astype(np.uint8)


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


def draw_still(picture: Picture, text: str) -> np.ndarray:
    height, width = picture.scene.shape
    size = WIDTH_PX, round(WIDTH_PX * height / width)
    image = tint(cv2.resize(picture.scene, size, interpolation=cv2.INTER_CUBIC), picture.plume)
    mark_source(image, (picture.source[0] * size[0], picture.source[1] * size[1]), text)
    return image


def draw_enhanced(enhanced: np.ndarray) -> np.ndarray:
    """More gas than usual is bright and less is dark. The bar is 10 cm."""
    side = 4 * len(enhanced)
    grey = np.clip(128 + 127 * enhanced / FULL_SCALE_FLICKER, 0, 255).astype(np.uint8)
    image = cv2.resize(grey, (side, side), interpolation=cv2.INTER_CUBIC)
    cv2.line(image, (16, side - 16), (16 + round(side * 0.1 / CROP_M), side - 16), (255,), 3)
    return image


def draw_overlay(pixels: np.ndarray, view: Any) -> np.ndarray:
    """A BGR picture from a camera's pixels and the LeakView message about them."""
    grey = to_8_bits(pixels[view.top : view.bottom or None])
    zoom = max(WIDTH_PX // grey.shape[1], 1)  # so that labels fit on a small camera's picture
    grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LINEAR)
    image = (
        tint(grey, decode_raw(view.plume))
        if view.plume.width
        else cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    )
    for leak in view.leaks:
        x, y = leak.source_pixel
        text = (
            f"{leak.id} suspected" if leak.state == State.SUSPECTED else label(leak.id, leak.level)
        )
        mark_source(image, (zoom * float(x), zoom * float(y - view.top)), text)
    if view.blind_because:
        cv2.rectangle(image, (0, 0), (image.shape[1], 24), (0, 0, 0), -1)
        text = f"Blind: {view.blind_because}"
        cv2.putText(
            image, text, (6, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.45, PLUME_BGR.tolist(), 1, cv2.LINE_AA
        )
    return image
