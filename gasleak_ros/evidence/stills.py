"""Encodes a leak's stills: the scene with its plume, and the super-resolved crop."""

import cv2
import numpy as np

from gasleak_ros.evidence.drawing import WIDTH_PX, mark_source, tint
from gasleak_ros.grade.crop import CROP_M
from gasleak_ros.register.leak import Picture
from gasleak_ros.store.evidence import CROP, STILL

FULL_SCALE_FLICKER = 2.5


def encode_stills(picture: Picture, text: str) -> dict[str, bytes]:
    images = {STILL: _draw_scene(picture, text)}
    if picture.enhanced is not None:
        images[CROP] = _draw_crop(picture.enhanced)
    quality = [cv2.IMWRITE_JPEG_QUALITY, 85]
    return {
        kind: cv2.imencode(".jpg", image, quality)[1].tobytes() for kind, image in images.items()
    }


def _draw_scene(picture: Picture, text: str) -> np.ndarray:
    height, width = picture.scene.shape
    size = WIDTH_PX, round(WIDTH_PX * height / width)
    image = tint(cv2.resize(picture.scene, size, interpolation=cv2.INTER_CUBIC), picture.plume)
    mark_source(image, (picture.source[0] * size[0], picture.source[1] * size[1]), text)
    return image


def _draw_crop(enhanced: np.ndarray) -> np.ndarray:
    """More gas than usual is bright and less is dark. The bar is 10 cm."""
    side = 4 * len(enhanced)
    grey = np.clip(128 + 127 * enhanced / FULL_SCALE_FLICKER, 0, 255).astype(np.uint8)
    image = cv2.resize(grey, (side, side), interpolation=cv2.INTER_CUBIC)
    cv2.line(image, (16, side - 16), (16 + round(side * 0.1 / CROP_M), side - 16), (255,), 3)
    return image
