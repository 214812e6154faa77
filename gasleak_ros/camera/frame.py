"""One image from the camera."""

from dataclasses import dataclass, replace

import numpy as np

from gasleak_ros.errors import InputError

CAMERA_FRAME = "thermal_optical"  # in recordings that this package makes
MIN_SIDE_PX = 32
MAX_SIDE_PX = 4096
MAX_ASPECT = 4


@dataclass(frozen=True)
class Frame:
    """`pixels` is (height, width): uint8 or uint16 counts, or float32 kelvin."""

    stamp_ns: int
    pixels: np.ndarray
    frame_id: str = ""
    timed: bool = True  # False where the stamp is a guess, which no rate may rest on
    top_px: int = 0  # rows cut from the top of the input

    def __post_init__(self) -> None:
        if self.pixels.ndim != 2 or self.pixels.dtype not in (np.uint8, np.uint16, np.float32):
            raise InputError(
                "a frame must be a 2-D array of uint8, uint16 or float32, "
                f"not {self.pixels.dtype} of shape {self.pixels.shape}"
            )
        height, width = self.pixels.shape
        short, long = sorted((height, width))
        if short < MIN_SIDE_PX or long > min(MAX_SIDE_PX, MAX_ASPECT * short):
            raise InputError(
                f"the image is {width}x{height}; each side must be {MIN_SIDE_PX} to "
                f"{MAX_SIDE_PX} pixels, and at most {MAX_ASPECT} times the other"
            )
        if self.pixels.dtype == np.float32 and not np.isfinite(self.pixels).all():
            raise InputError("the image holds NaN or infinite values")

    def rows(self, start: int, end: int) -> "Frame":
        return replace(self, pixels=self.pixels[start:end], top_px=self.top_px + start)

    @property
    def time_s(self) -> float:
        return self.stamp_ns / 1e9

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.pixels.shape[1], self.pixels.shape[0]
