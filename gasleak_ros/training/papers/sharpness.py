"""Super-resolution against bicubic, on any recordings. Needs `pip install brisque`.

python -m gasleak_ros.training.papers.sharpness RECORDING...
"""

import itertools
from importlib import import_module
from pathlib import Path

import cv2
import numpy as np
import typer

from gasleak_ros.camera.tones import to_8_bits, viewing_limits
from gasleak_ros.enhance import enhance
from gasleak_ros.networks import SHIPPED, load_network
from gasleak_ros.recordings.opener import open_recording
from gasleak_ros.report.markdown import table
from gasleak_ros.training.enhancer_data import degrade

FRAMES = 10
BLUR_PX = 1.0
NOISE_SHARE = 0.02  # of the span


def restored(recording: Path) -> np.ndarray:
    """The first frames as recorded; then, once degraded, as bicubic and as we enlarge them."""
    frames = itertools.islice(open_recording(recording).frames_only(), FRAMES)
    sharp = np.array([frame.pixels for frame in frames], np.float32)
    coarse = degrade(sharp, 2, BLUR_PX)
    span = np.ptp(np.percentile(sharp, [1, 99]))
    coarse += np.random.default_rng(0).normal(0, NOISE_SHARE * span, coarse.shape)
    bicubic = [cv2.resize(one, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC) for one in coarse]
    return np.array([sharp, bicubic, list(enhance(load_network(SHIPPED, "basicvsr"), coarse, 2))])


def gain_db(versions: np.ndarray) -> float:
    bicubic, ours = np.mean((versions[1:] - versions[0]) ** 2, axis=(1, 2, 3))
    return float(10 * np.log10(bicubic / ours))


def main(recordings: list[Path]) -> None:
    judge, rows = import_module("brisque").BRISQUE(), []
    # Some of its features are arrays of one element, which NumPy no longer takes for numbers.
    scale = judge.scale_features
    judge.scale_features = lambda features: scale(np.hstack(features))
    for recording in recordings:
        versions = restored(recording)
        limits = viewing_limits(versions[0, 0])
        greys = (to_8_bits(image, limits) for image in versions[:, FRAMES // 2])
        scores = [f"{judge.score(np.dstack([grey] * 3)):.0f}" for grey in greys]
        rows.append([recording, f"{gain_db(versions):.1f}", *scores])
    print(table(["", "PSNR gain (dB)", "BRISQUE, original", "Bicubic", "Ours"], rows))


if __name__ == "__main__":
    typer.run(main)
