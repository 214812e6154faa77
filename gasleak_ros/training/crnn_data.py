"""Simulated windows for the CRNN, cut and enhanced by the product's own code."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from gasleak_ros.camera.profile import ZERO_CELSIUS_K
from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.detect.view import View
from gasleak_ros.grade.crop import CROP_PX, PlumeCrop, Scale
from gasleak_ros.grade.enhancer import Enhancer
from gasleak_ros.grade.windows import SETTLING_FRAMES, WINDOW_FRAMES, compress
from gasleak_ros.networks import load_network
from gasleak_ros.simulate.plume import Plume
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.training.envelope import draw_conditions
from gasleak_ros.training.gas_maps import gas_maps
from gasleak_ros.training.shards import Example, to_bytes

DRIVING_SHARE = 0.15
SOURCE_ERROR_M = 0.015
AIR_ERROR_K = 0.15
SHORTEST = SETTLING_FRAMES + WINDOW_FRAMES

_load_once = cache(load_network)


def simulate_windows(models: Path, seed: int) -> Iterator[Example]:
    rng = np.random.default_rng([seed, 3])
    # The crop is coarse, so a small camera with less noise stands in for a binned large one.
    width, height = (160, 128) if rng.random() < 0.9 else (320, 256)
    conditions = replace(
        draw_conditions(rng, outdoor_share=0.05),
        width=width,
        height=height,
        noise_mk=(width / 32, width / 12) if rng.random() < 0.75 else (20, 55),
    )
    last = int(rng.integers(SHORTEST + 8, 64 if conditions.fps > 20 else 36))
    driving = width == 160 and conditions.fps > 20 and rng.random() < DRIVING_SHARE
    if driving:
        last = SHORTEST + 6
        conditions = replace(conditions, speed_m_s=rng.uniform(0.1, 0.8), range_m=(1.6, 4))
    ends = {int(rng.integers(SHORTEST, last - 5)), last}
    scenario = Scenario(seed, conditions, last / conditions.fps)
    (plume,) = scenario.plumes
    assert isinstance(plume, Plume)
    shots = scenario.shots()
    first = next(shots)
    view = View(first.frame)
    x, y, depth_m = first.sources[0]
    air_k = scenario.air_c + ZERO_CELSIUS_K + rng.normal(0, AIR_ERROR_K)
    scale = Scale(Calibration(scenario.profile, 0.01, 0.0, air_k), depth_m / scenario.lens.fx)
    pixel = (x, y) + rng.laplace(0, SOURCE_ERROR_M / 1.4, 2) / scale.m_per_px
    crop = PlumeCrop(view, view.grid.to_cell(pixel), scale)
    signals: deque[np.ndarray] = deque([crop.update(view)], maxlen=SHORTEST)
    for shot in shots:
        view.update(shot.frame, under_way=driving)
        signals.append(crop.update(view))
        if crop.frames in ends:
            enhancer = Enhancer(_load_once(models, "enhancer"), (CROP_PX, CROP_PX))
            enhanced = np.array([enhancer.update(signal) for signal in signals])
            eye, centre = shot.base @ scenario.mount, view.grid.to_pixel(crop.centre_cell)
            yield {
                "frames": to_bytes(compress(enhanced[-WINDOW_FRAMES - 1 :])),
                "context": to_bytes(crop.context()),
                "maps": gas_maps(
                    plume, eye, scenario.lens.ray(centre) * shot.sources[0, 2], view.time_s
                ),
                "rate_lpm": np.array(scenario.holes[0].rate_lpm, np.float32),
            }
