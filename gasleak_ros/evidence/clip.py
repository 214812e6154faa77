"""Encodes a leak's clip: the plain picture beside its flicker, super-resolved at the source."""

import math
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from gasleak_ros.camera.tones import median, to_8_bits, viewing_limits
from gasleak_ros.evidence.footage import CLIP_FPS, Moment
from gasleak_ros.grade.enhancer import Enhancer
from gasleak_ros.networks import Network
from gasleak_ros.store.evidence import CLIP

FULL_SCALE_NOISES = 60.0
KNEE_NOISES = 3.0  # below it, brightness is in proportion to the flicker
# Eddies are finest at the hole. Further off, super-resolution adds nothing to see.
BOX_CELLS = 48
# The box stays put until the source is this far from its middle.
STRAY_CELLS = 8


def encode_clip(moments: list[Moment], enhancer: Network) -> dict[str, bytes]:
    from gasleak_ros.recordings.video_writer import write_video  # FFmpeg is slow to load

    moments = [one for one in moments if one.scene.shape == moments[-1].scene.shape]
    with TemporaryDirectory() as folder:
        frames = _frames(moments, Enhancer(enhancer, (BOX_CELLS, BOX_CELLS)))
        write_video(Path(folder, CLIP), frames, 4 * CLIP_FPS, hurried=True)
        return {CLIP: Path(folder, CLIP).read_bytes()}


def _frames(moments: list[Moment], enhancer: Enhancer) -> Iterator[tuple[float, np.ndarray]]:
    limits, corner = np.array(viewing_limits(moments[0].scene)), np.full(2, -2 * BOX_CELLS)
    for moment in moments:
        limits += 0.2 * (viewing_limits(moment.scene[::2, ::2]) - limits)
        noise = median(np.abs(moment.flicker[::4, ::4])) + 1e-4 * float(np.ptp(limits))
        plain = to_8_bits(moment.scene, tuple(limits.tolist()))
        flicker = cv2.pyrUp(_shaded(moment.flicker, noise))
        if moment.source is not None:
            size = np.array(moment.flicker.shape[::-1])
            wanted = np.rint(moment.source * size - BOX_CELLS / 2).astype(int)
            corner = wanted if np.abs(wanted - corner).max() > STRAY_CELLS else corner
            left, top = np.clip(corner, 0, size - BOX_CELLS).tolist()
            boxed = moment.flicker[top : top + BOX_CELLS, left : left + BOX_CELLS]
            box = np.s_[2 * top : 2 * (top + BOX_CELLS), 2 * left : 2 * (left + BOX_CELLS)]
            flicker[box] = _shaded(enhancer.update(boxed), noise)
            for inside in (plain[box], flicker[box]):
                inside[[0, -1]] = inside[:, [0, -1]] = 255
        yield moment.time_s - moments[0].time_s, np.hstack([plain, flicker])


def _shaded(flicker: np.ndarray, noise: float) -> np.ndarray:
    full = math.asinh(FULL_SCALE_NOISES / KNEE_NOISES)
    return to_8_bits(np.arcsinh(flicker / (KNEE_NOISES * noise)), (-full, full))
