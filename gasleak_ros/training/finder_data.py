"""Simulated views for the finder, made by the product's own front end."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from gasleak_ros.detect.view import View
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.randomness import log_uniform
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.training.envelope import draw_conditions
from gasleak_ros.training.shards import Example, to_bytes

HEIGHT, WIDTH = 128, 160
MAX_LEAKS = 3
NO_SOURCE = (-1000.0, -1000.0, 0.0)


def _conditions(rng: np.random.Generator) -> Conditions:
    conditions = draw_conditions(rng, outdoor_share=0.3)
    # Half-size frames with less noise reach the search grid as full-size ones would, and sooner.
    sizes = [(320, 256), (320, 240), (160, 120), (640, 512)]
    width, height = sizes[rng.choice(4, p=[0.5, 0.33, 0.13, 0.04])]
    leaks = int(rng.choice(MAX_LEAKS + 1, p=[0.25, 0.6, 0.12, 0.03]))
    creeping = not conditions.outdoors and width < 640 and rng.random() < 0.03
    return replace(
        conditions,
        width=width,
        height=height,
        noise_mk=(8, 55) if width == 320 else (18, 60),
        bits=8 if rng.random() < (0.8 if conditions.outdoors else 0.25) else 16,
        lossy_chance=0.85 if conditions.outdoors else 0.5,
        leaks=leaks,
        hole_within=0.92 if rng.random() < 0.9 else 1.35,
        distractors=int(rng.choice(3, p=[0.5, 0.38, 0.12] if leaks else [0.15, 0.5, 0.35])),
        shutter_chance=0.1,
        speed_m_s=log_uniform(rng, 0.01, 0.3) if creeping else 0.0,
    )


def simulate_views(seed: int) -> Iterator[Example]:
    rng = np.random.default_rng([seed, 1])
    conditions = _conditions(rng)
    frames = round(log_uniform(rng, 12, 40) * max(1, (conditions.fps / 9) ** 0.5))
    scenario = Scenario(seed, conditions, frames / conditions.fps)
    moments = {frames - 1, *rng.integers(6, frames, size=2).tolist()}
    gas_k: deque[np.ndarray] = deque(maxlen=max(10, round(conditions.fps)))
    view = None
    for index, shot in enumerate(scenario.shots()):
        if view is None:
            view = View(shot.frame)
        elif scenario.sensor.frozen(shot.frame.time_s):
            continue
        elif not view.update(shot.frame):
            view.restart(shot.frame)
        gas_k.append(cv2.resize(shot.gas_k, view.grid.size, interpolation=cv2.INTER_AREA))
        if index in moments and view.ready:
            counts_per_level = scenario.video.counts_per_level if scenario.video else 1
            noise_k = view.background.noise * counts_per_level * 0.01
            cells = [view.to_cell(source[:2]) for source in shot.sources]
            yield _example(view, np.std(gas_k, axis=0) / noise_k, cells)


def _example(view: View, gas_to_noise: np.ndarray, cells: list[np.ndarray]) -> Example:
    """Each source comes with how far the gas beside it stands above the noise."""
    down, across = np.indices(gas_to_noise.shape)
    sources = np.tile(np.float32(NO_SOURCE), (MAX_LEAKS, 1))
    for source, (x, y) in zip(sources, cells, strict=False):
        beside = np.sort(gas_to_noise[np.hypot(across - x, down - y) < 16])
        inside = 0 <= x < gas_to_noise.shape[1] and 0 <= y < gas_to_noise.shape[0]
        source[:] = x, y, beside[-10] if inside else 0
    below = ((0, HEIGHT - len(gas_to_noise)), (0, 0))
    return {
        "features": to_bytes(np.pad(view.background.features(), ((0, 0), *below))),
        "gas_to_noise": cv2.resize(
            np.pad(gas_to_noise, below), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA
        ),
        "sources": sources,
    }
