"""Turns image messages and files into arrays, keeping their bit depth."""

from typing import Any

import cv2
import numpy as np

from gasleak_ros.camera.frame import MAX_SIDE_PX
from gasleak_ros.errors import InputError

# Encoding: sample type and channels.
ENCODINGS = {
    "mono8": ("u1", 1),
    "8uc1": ("u1", 1),
    "mono16": ("u2", 1),
    "16uc1": ("u2", 1),
    "32fc1": ("f4", 1),
    "rgb8": ("u1", 3),
    "bgr8": ("u1", 3),
    "8uc3": ("u1", 3),
    "rgba8": ("u1", 4),
    "bgra8": ("u1", 4),
}
COLOURED_LEVELS = 24
# Captions and boxes may be coloured; a palette colours most of the picture.
MAX_COLOURED_SHARE = 0.25


def decode_raw(image: Any) -> np.ndarray:
    """The pixels of a sensor_msgs/Image, from rclpy or from a bag."""
    if image.encoding.lower() not in ENCODINGS:
        raise InputError(
            f"unsupported image encoding '{image.encoding}'; use mono16, 16UC1, 32FC1, mono8, "
            "or grey stored as rgb8 or bgr8"
        )
    kind, channels = ENCODINGS[image.encoding.lower()]
    sample = np.dtype((">" if image.is_bigendian else "<") + kind)
    row_bytes = image.width * channels * sample.itemsize
    if not 0 < row_bytes <= image.step or not 0 < image.step * image.height <= len(image.data):
        raise InputError(
            f"a {image.width}x{image.height} {image.encoding} image with step {image.step} "
            f"does not fit its {len(image.data)} bytes of data"
        )
    pixels: np.ndarray = np.ndarray(
        (image.height, image.width, channels),
        sample,
        buffer=image.data,
        strides=(image.step, channels * sample.itemsize, sample.itemsize),
    )
    return to_grey(np.ascontiguousarray(pixels, kind))


def decode_file(data: Any) -> np.ndarray:
    """The pixels of a PNG, TIFF, JPEG or similar, given as bytes."""
    encoded = np.frombuffer(data, np.uint8)
    try:
        pixels = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED) if encoded.size else None
    except cv2.error as error:
        raise InputError(f"the image is past the limit of {MAX_SIDE_PX} pixels a side") from error
    if pixels is None:
        raise InputError("the image is damaged, or is not PNG, TIFF or JPEG")
    return to_grey(pixels)


def to_grey(pixels: np.ndarray) -> np.ndarray:
    """(height, width) from grey that may be stored as colour."""
    if pixels.ndim == 2:
        return pixels
    if pixels.shape[2] < 3:
        return pixels[..., 0]
    saturation = np.ptp(pixels[::8, ::8, :3], axis=2)
    limit = COLOURED_LEVELS * (256 if pixels.dtype == np.uint16 else 1)
    if np.mean(saturation > limit) > MAX_COLOURED_SHARE:
        raise InputError(
            "the image is in colour, and a palette's brightness is not temperature; "
            "record in white-hot or 16 bits"
        )
    return np.ascontiguousarray(pixels[..., 1])
