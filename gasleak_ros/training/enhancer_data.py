"""Sharp simulated clips, each with a blurred, shrunk and noisy twin."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from gasleak_ros.enhance import CHUNK_FRAMES, flows_between, split_detail
from gasleak_ros.simulate.randomness import fractal_texture, log_uniform
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.training.envelope import draw_conditions
from gasleak_ros.training.shards import Example

PLUME_FRAMES = 7
COARSE_PX = 32


def degrade(sharp: np.ndarray, scale: int, blur_px: float) -> np.ndarray:
    """Blur and shrink frames (time, height, width)."""
    size = sharp.shape[2] // scale, sharp.shape[1] // scale
    blurred = (cv2.GaussianBlur(frame, (0, 0), blur_px) for frame in sharp)
    return np.array([cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in blurred])


def _noise(rng: np.random.Generator, frames: int, most_lines: float) -> np.ndarray:
    noise = rng.standard_normal((frames, COARSE_PX, COARSE_PX))
    for lines in ((frames, 1, COARSE_PX), (frames, COARSE_PX, 1)):
        noise += most_lines * log_uniform(rng, 0.05, 1) * rng.standard_normal(lines)
    return noise


def simulate_plume_clip(seed: int) -> Iterator[Example]:
    """A plume's flicker, as the grader's crop holds it."""
    rng, side = np.random.default_rng([seed, 2]), 2 * COARSE_PX
    conditions = replace(draw_conditions(rng, 0.1), width=160, height=128)
    shots = list(Scenario(seed, conditions, 3 * PLUME_FRAMES / conditions.fps).shots())
    gas_k = np.array([shot.gas_k for shot in shots])
    left, top = np.clip(shots[0].sources[0, :2] - side / 2, 0, (160 - side, 128 - side)).astype(int)
    sharp = (gas_k - gas_k.mean(0))[-PLUME_FRAMES:, top : top + side, left : left + side]
    sharp *= (rng.random() < 0.9) / (sharp.std() + 1e-3)
    coarse, noise = degrade(sharp, 2, rng.uniform(0.3, 1.2)), _noise(rng, PLUME_FRAMES, 1)
    coarse = coarse + log_uniform(rng, 0.03, 1.2) * noise
    yield {"sharp": sharp.astype(np.float16), "coarse": coarse.astype(np.float16)}


def simulate_scene_clip(scale: int, seed: int) -> Iterator[Example]:
    """The fine detail of whole scenes, as `gasleak enhance` presents it to the network."""
    rng, side = np.random.default_rng([seed, 4]), scale * COARSE_PX
    conditions = replace(
        draw_conditions(rng, 0.5),
        width=160,
        height=128,
        fps=30,
        noise_mk=(0, 25),
        distractors=int(rng.integers(3)),
        vibration_mrad=(0, 6),
        speed_m_s=rng.uniform(0, 0.8) * (rng.random() < 0.25),
    )
    scenario = Scenario(seed, conditions, CHUNK_FRAMES / conditions.fps)
    if rng.random() < 0.6:  # real scenes are busier than a tunnel's wall
        clutter = fractal_texture(rng, rng.uniform(0.8, 1.7))
        clutter = np.tanh(log_uniform(rng, 0.3, 5) * clutter) + 0.3 * clutter.T
        scenario.scene.wall_k[:] += log_uniform(rng, 0.1, 3) * clutter
    frames = np.array([shot.frame.pixels for shot in scenario.shots()], np.float32)
    frames = np.clip(frames, *np.percentile(frames, [0.2, 99.8]))  # dead pixels
    for _ in range(3):
        left, top = rng.integers(160 - side + 1), rng.integers(128 - side + 1)
        sharp = frames[:, top : top + side, left : left + side]
        coarse = degrade(sharp, scale, scale * rng.uniform(0.2, 0.75))
        strength = split_detail(coarse, scale)[0].std() * log_uniform(rng, 0.02, 1.5)
        coarse = (coarse + strength * _noise(rng, CHUNK_FRAMES, 0.3)).astype(np.float32)
        detail, smooth = split_detail(coarse, scale)
        unit = detail.std() + 1e-3
        yield {
            "sharp": ((sharp - smooth) / unit).astype(np.float16),
            "coarse": (detail / unit).astype(np.float16),
            "flows": flows_between(detail).astype(np.float16),
        }


def simulate_scene_clips(seed: int) -> Iterator[Example]:
    """Clips for both scales in one layout: the smaller target sits in the corner of the larger."""
    scale = 4 if seed % 4 == 0 else 2
    for example in simulate_scene_clip(scale, seed):
        spare = (0, (4 - scale) * COARSE_PX)
        sharp = np.pad(example["sharp"], ((0, 0), spare, spare))
        yield example | {"sharp": sharp, "scale": np.array(scale)}
