"""Reads a video file, keeping 16 bits where it has them."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from gasleak_ros.camera.decode import to_grey
from gasleak_ros.camera.frame import MAX_SIDE_PX, Frame
from gasleak_ros.errors import InputError
from gasleak_ros.pipeline import Observation, Unreadable
from gasleak_ros.recordings.recording import CutShortError, Recording

# Headers may overstate the length by this much without anything being lost.
LENGTH_SLACK_FRAMES = 3
DECODING_THREADS = 2  # lossless video costs several times more to decode than to analyse


def open_video(path: Path, fps: float | None) -> Recording:
    try:
        # A playlist in disguise must not make FFmpeg open the network.
        container = av.open(str(path.resolve()), options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        raise InputError(f"{path} is not a bag or a readable video: {error.strerror}") from error
    if not container.streams.video or not container.streams.video[0].guessed_rate:
        container.close()
        raise InputError(f"{path} holds no video")
    stream = container.streams.video[0]
    if max(stream.width, stream.height) > MAX_SIDE_PX:
        size = f"{stream.width}x{stream.height}"
        container.close()
        raise InputError(f"the video is {size}; the limit is {MAX_SIDE_PX} pixels a side")
    header_fps = float(stream.average_rate or stream.guessed_rate or 0)
    frames = stream.frames or round((container.duration or 0) / av.time_base * header_fps)
    return Recording(_frames(container, fps, header_fps, frames), frames or None)


def _frames(
    container: av.container.InputContainer, fps: float | None, header_fps: float, expected: int
) -> Iterator[Observation]:
    count, header_s = 0, 0.0
    with container:
        stream = container.streams.video[0]
        stream.thread_count = DECODING_THREADS
        try:
            for picture in container.decode(stream):
                header_s = count / header_fps if picture.pts is None else picture.time
                try:
                    yield Frame(round(1e9 * (count / fps if fps else header_s)), _pixels(picture))
                except InputError as error:
                    yield Unreadable(str(error))
                count += 1
        except av.FFmpegError as error:
            raise CutShortError(f"the video is damaged after frame {count}") from error
    if max(count, header_s * header_fps) + LENGTH_SLACK_FRAMES < expected:
        raise CutShortError(f"the video ends after {count} of its {expected} frames")


def _pixels(picture: av.VideoFrame) -> np.ndarray:
    layout = picture.format
    if layout.components[0].bits > 8:
        return picture.to_ndarray(format="gray16le")
    if layout.name == "gray":
        return picture.to_ndarray()
    if layout.is_rgb or layout.has_palette:
        return to_grey(picture.to_ndarray(format="rgb24"))
    to_grey(picture.to_ndarray(format="rgb24", width=128, height=96, interpolation="POINT"))
    return picture.to_ndarray(format="gray")
