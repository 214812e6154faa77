"""The camera's picture with what the detector makes of it."""

from typing import Any

import cv2
import numpy as np

from gasleak_ros.camera.decode import decode_raw
from gasleak_ros.camera.tones import to_8_bits
from gasleak_ros.evidence.drawing import PLUME_BGR, WIDTH_PX, label, mark_source, tint
from gasleak_ros.register.leak import State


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
        cv2.putText(image, text, (6, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.45, PLUME_BGR, 1, cv2.LINE_AA)
    return image
