"""Writes frames as a video or as numbered PNGs."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from gasleak_ros.camera.tones import to_8_bits, viewing_limits
from gasleak_ros.errors import InputError

LOSSLESS = (".mkv", ".avi")
FOR_VIEWING = {".mp4": "libx264", ".mov": "libx264", ".webm": "libvpx-vp9"}
X264 = {"crf": "23", "preset": "veryfast"}
X264_HURRIED = {"crf": "26", "preset": "ultrafast"}  # a quarter of the time, for a larger file


def write_pngs(folder: Path, images: Iterable[np.ndarray]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for index, image in enumerate(images):
        (folder / f"{index:06d}.png").write_bytes(cv2.imencode(".png", image)[1].tobytes())


def write_video(
    path: Path, frames: Iterable[tuple[float, np.ndarray]], fps: float, hurried: bool = False
) -> None:
    """Times and images, grey or BGR. Only .mkv and .avi keep 16 bits; the rest are for viewing."""
    suffix = path.suffix.lower()
    if suffix not in (*LOSSLESS, *FOR_VIEWING):
        raise InputError(f"cannot write '{suffix}'; use {', '.join((*LOSSLESS, *FOR_VIEWING))}")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".part-{path.name}")
    rate = Fraction(fps).limit_denominator(1001)
    try:
        with av.open(str(partial.resolve()), "w") as container:
            stream, limits, tick = None, None, -1
            for time_s, image in frames:
                if image.dtype == np.uint16 and suffix in FOR_VIEWING:
                    limits = limits or viewing_limits(image)
                    image = to_8_bits(image, limits)
                layout = "bgr24" if image.ndim == 3 else f"gray{'16le' * (image.itemsize == 2)}"
                stream = stream or _add_stream(container, suffix, rate, image, layout, hurried)
                picture = av.VideoFrame.from_ndarray(image, format=layout)
                picture.pts = tick = max(round(time_s * rate), tick + 1)
                picture.time_base = 1 / rate
                container.mux(stream.encode(picture))
            if stream:
                container.mux(stream.encode())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _add_stream(
    container: av.container.OutputContainer,
    suffix: str,
    rate: Fraction,
    image: np.ndarray,
    layout: str,
    hurried: bool,
) -> av.VideoStream:
    codec = FOR_VIEWING.get(suffix, "ffv1")
    x264 = X264_HURRIED if hurried else X264
    stream = container.add_stream(codec, rate, x264 if codec == "libx264" else {})
    assert isinstance(stream, av.VideoStream)
    stream.height, stream.width = image.shape[:2]
    stream.thread_count = 1
    if suffix in FOR_VIEWING:
        stream.height, stream.width = (side - side % 2 for side in image.shape[:2])
    stream.pix_fmt = "yuv420p" if suffix in FOR_VIEWING else layout.replace("bgr24", "bgr0")
    return stream
