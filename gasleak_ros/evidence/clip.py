"""Encodes a leak's clip: the plain picture beside its flicker, super-resolved at the source."""

import math
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from gasleak_ros.camera.tones import to_8_bits
from gasleak_ros.evidence.footage import CLIP_FPS, Shot
from gasleak_ros.grade.enhancer import Enhancer
from gasleak_ros.networks import Network
from gasleak_ros.store.evidence import CLIP

FULL_SCALE_NOISES = 60.0
KNEE_NOISES = 3.0  # below it, brightness is in proportion to the flicker
# Eddies are finest at the hole. Further off, super-resolution adds nothing to see.
BOX_CELLS = 48
# The box stays put until the source is this far from its middle.
STRAY_CELLS = 8


def encode_clip(shots: list[Shot], enhancer: Network) -> dict[str, bytes]:
    from gasleak_ros.recordings.video_writer import write_video  # FFmpeg is slow to load

    shots = [shot for shot in shots if shot.plain.shape == shots[-1].plain.shape]
    with TemporaryDirectory() as folder:
        frames = _frames(shots, Enhancer(enhancer, (BOX_CELLS, BOX_CELLS)))
        write_video(Path(folder, CLIP), frames, 4 * CLIP_FPS, hurried=True)
        return {CLIP: Path(folder, CLIP).read_bytes()}


def _frames(shots: list[Shot], enhancer: Enhancer) -> Iterator[tuple[float, np.ndarray]]:
    corner = np.full(2, -2 * BOX_CELLS)
    for shot in shots:
        flicker = shot.flicker_noises.astype(np.float32)
        plain, subtracted = shot.plain.copy(), cv2.pyrUp(_shaded(flicker))
        if shot.source is not None:
            size = np.array(flicker.shape[::-1])
            wanted = np.rint(shot.source * size - BOX_CELLS / 2).astype(int)
            corner = wanted if np.abs(wanted - corner).max() > STRAY_CELLS else corner
            left, top = np.clip(corner, 0, size - BOX_CELLS).tolist()
            boxed = flicker[top : top + BOX_CELLS, left : left + BOX_CELLS]
            box = np.s_[2 * top : 2 * (top + BOX_CELLS), 2 * left : 2 * (left + BOX_CELLS)]
            subtracted[box] = _shaded(enhancer.update(boxed))
            for inside in (plain[box], subtracted[box]):
                inside[[0, -1]] = inside[:, [0, -1]] = 255
        yield shot.time_s - shots[0].time_s, np.hstack([plain, subtracted])


def _shaded(flicker_noises: np.ndarray) -> np.ndarray:
    full = math.asinh(FULL_SCALE_NOISES / KNEE_NOISES)
    return to_8_bits(np.arcsinh(flicker_noises / KNEE_NOISES), (-full, full))
