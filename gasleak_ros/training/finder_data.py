"""Simulated views for the finder, made by the product's own front end."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from gasleak_ros.detect.egomotion import Motion
from gasleak_ros.detect.grid import carry
from gasleak_ros.detect.moving import STACK_FRAMES
from gasleak_ros.detect.view import View
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.randomness import either_sign, log_uniform
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.training.envelope import draw_conditions
from gasleak_ros.training.shards import Example, to_bytes

HEIGHT, WIDTH = 128, 160
MAX_LEAKS = 3
LONG_SHARE = 0.25
PATROL_SHARE = 0.45
BILLOWING_SHARE = 0.35  # outdoors: a plume that fills the view, and still has one source
FLICKERING_SHARE = 0.25  # of the gas, where a moving view has no time to measure it
NO_SOURCE = (-1000.0, -1000.0, 0.0)


def _conditions(rng: np.random.Generator, moving: bool) -> Conditions:
    conditions = draw_conditions(rng, outdoor_share=0.12 if moving else 0.3)
    # Half-size frames with less noise reach the search grid as full-size ones would, and sooner.
    sizes = [(320, 256), (320, 240), (160, 120), (640, 512)]
    width, height = sizes[
        rng.choice(4, p=[0.5, 0.37, 0.13, 0] if moving else [0.5, 0.33, 0.13, 0.04])
    ]
    leaks = int(rng.choice(MAX_LEAKS + 1, p=[0.2, 0.5, 0.2, 0.1]))
    creeping = not conditions.outdoors and width < 640 and rng.random() < 0.03
    conditions = replace(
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
        speed_m_s=log_uniform(rng, 0.01, 0.08) if creeping else 0.0,
    )
    if conditions.outdoors and rng.random() < BILLOWING_SHARE:
        conditions = replace(conditions, range_m=(2.5, 7), rate_lpm=(15, 150))
    if not conditions.outdoors and rng.random() < PATROL_SHARE:
        conditions = _on_patrol(rng, conditions)
    if not moving:
        return conditions
    panning = rng.random() < (0.7 if conditions.outdoors else 0.12)
    driving = not panning or rng.random() < 0.4
    return replace(
        conditions,
        fps=float(rng.choice([30, 60, 25, 15, 9], p=[0.7, 0.08, 0.08, 0.07, 0.07])),
        noise_mk=(8, 40) if width == 320 else (18, 60),
        speed_m_s=rng.uniform(0.03, 1.3)
        * driving
        * (3 if conditions.outdoors and rng.random() < 0.5 else 1),
        pan_deg_s=either_sign(rng) * log_uniform(rng, 1, 30) * panning,
        hole_within=1.0 if rng.random() < 0.75 else 1.8,
        distractors=conditions.distractors + int(rng.choice(3, p=[0.6, 0.25, 0.15])),
        shutter_chance=0,
    )


def _on_patrol(rng: np.random.Generator, conditions: Conditions) -> Conditions:
    """A patrol also sees steam from afar, and its thin tail long before its vent."""
    return replace(
        conditions,
        leaks=conditions.leaks * (rng.random() < 0.6),
        distractors=int(rng.integers(1, 5)),
        steam_vents=int(rng.integers(3)),
        distractors_aside_m=log_uniform(rng, 0.3, 3),
    )


def _long_watch(rng: np.random.Generator, conditions: Conditions) -> Conditions:
    small = replace(
        conditions,
        width=160,
        height=120,
        fps=min(conditions.fps, 15 if rng.random() < 0.3 else 9),
        noise_mk=(8, 60),
        speed_m_s=0,
        distractors=max(conditions.distractors, 1),
    )
    if rng.random() < 0.65:
        return small
    # A camera trap's view: open ground, with whatever wanders through.
    return replace(
        small,
        outdoors=True,
        bare=True,
        leaks=0,
        contrast_k=(0.5, 15),
        distractors=2,
        bits=16,
        vibration_mrad=(0, 0.3),
    )


def simulate_still_views(seed: int) -> Iterator[Example]:
    rng = np.random.default_rng([seed, 1])
    conditions = _conditions(rng, moving=False)
    frames = round(log_uniform(rng, 12, 40) * max(1, (conditions.fps / 9) ** 0.5))
    extra_moments = 2
    if rng.random() < LONG_SHARE:
        # Slow cameras and long watches leave fading trails, which short clips never show.
        conditions, frames, extra_moments = (
            _long_watch(rng, conditions),
            int(rng.integers(35, 90)),
            5,
        )
    moments = {frames - 1, *rng.integers(6, frames, size=extra_moments).tolist()}
    return _views(Scenario(seed, conditions, frames / conditions.fps), moments, moving=False)


def simulate_moving_views(seed: int) -> Iterator[Example]:
    rng = np.random.default_rng([seed, 1])
    conditions = _conditions(rng, moving=True)
    # The very first frame has no motion blur, so no stack includes it.
    moments = {STACK_FRAMES, STACK_FRAMES + 3}
    return _views(Scenario(seed, conditions, (max(moments) + 1) / conditions.fps), moments, True)


def _views(scenario: Scenario, moments: set[int], moving: bool) -> Iterator[Example]:
    gas_k: deque[np.ndarray] = deque(maxlen=max(10, round(scenario.conditions.fps)))
    view = None
    for index, shot in enumerate(scenario.shots()):
        if view is None:
            view = View(shot.frame)
        elif scenario.sensor.frozen(shot.frame.time_s):
            continue
        else:
            view.update(shot.frame, Motion(under_way=moving))
        gas_k.append(cv2.resize(shot.gas_k, view.grid.size, interpolation=cv2.INTER_AREA))
        if index in moments and view.ready and view.standing != moving:
            features = view.features()
            counts_per_level = scenario.video.counts_per_level if scenario.video else 1
            noise_k = view.background.noise * counts_per_level * 0.01
            flicker_k = FLICKERING_SHARE * np.abs(gas_k[-1]) if moving else np.std(gas_k, axis=0)
            cells = carry(np.linalg.inv(view.to_frame), view.grid.to_cell(shot.sources[:, :2]))
            yield _example(features, flicker_k / noise_k, cells)


def _example(features: np.ndarray, gas_to_noise: np.ndarray, cells: np.ndarray) -> Example:
    """Each source comes with how far the gas beside it stands above the noise."""
    down, across = np.indices(gas_to_noise.shape)
    sources = np.tile(np.array(NO_SOURCE, np.float32), (MAX_LEAKS, 1))
    for source, (x, y) in zip(sources, cells, strict=False):
        beside = np.sort(gas_to_noise[np.hypot(across - x, down - y) < 16])
        inside = 0 <= x < gas_to_noise.shape[1] and 0 <= y < gas_to_noise.shape[0]
        source[:] = x, y, beside[-10] if inside else 0
    below = ((0, HEIGHT - len(gas_to_noise)), (0, 0))
    return {
        "features": to_bytes(np.pad(features, ((0, 0), *below))),
        "gas_to_noise": cv2.resize(
            np.pad(gas_to_noise, below), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA
        ),
        "sources": sources,
    }
