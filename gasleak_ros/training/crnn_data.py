"""Simulated windows for the CRNN, cut and enhanced by the product's own code."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from gasleak_ros.camera.profile import ZERO_CELSIUS_K
from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.detect.egomotion import Motion
from gasleak_ros.detect.view import View
from gasleak_ros.grade.crop import CROP_PX, OLD_FRAMES, PlumeCrop, Scale
from gasleak_ros.grade.enhancer import Enhancer
from gasleak_ros.grade.windows import SETTLING_FRAMES, WINDOW_FRAMES, compress
from gasleak_ros.networks import load_network
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.plume import Plume
from gasleak_ros.simulate.randomness import log_uniform
from gasleak_ros.simulate.scenario import SENSOR_WIDTH_MM, Scenario
from gasleak_ros.training.envelope import draw_conditions, exactly
from gasleak_ros.training.gas_maps import gas_maps
from gasleak_ros.training.shards import Example, to_bytes

DRIVING_SHARE = 0.1
UNZOOMED_SHARE = 0.15
GRADED_RANGE_SHARE = 0.45  # of rates drawn evenly over the six levels
SOURCE_ERROR_M = 0.015
AIR_ERROR_K = 0.15
SHORTEST = SETTLING_FRAMES + WINDOW_FRAMES

_load_once = cache(load_network)


def _conditions(rng: np.random.Generator) -> Conditions:
    """The crop is coarse, so a small camera zoomed in on it stands in for a large one."""
    conditions = replace(draw_conditions(rng, outdoor_share=0.05), width=160, height=128)
    if conditions.outdoors or rng.random() < UNZOOMED_SHARE:
        return replace(conditions, noise_mk=(5, 13) if rng.random() < 0.5 else (20, 55))
    range_m = rng.uniform(*conditions.range_m)
    graded = rng.random() < GRADED_RANGE_SHARE
    return replace(
        conditions,
        rate_lpm=(1.5, 18) if graded else conditions.rate_lpm,
        range_m=exactly(range_m),
        lens_mm=exactly(SENSOR_WIDTH_MM * range_m / log_uniform(rng, 0.48, 1.4)),
        hole_within=0.7,
        noise_mk=(5, 16) if rng.random() < 0.85 else (16, 50),
    )


def simulate_windows(models: Path, seed: int) -> Iterator[Example]:
    rng = np.random.default_rng([seed, 3])
    conditions = _conditions(rng)
    last = round(log_uniform(rng, SHORTEST + 12, OLD_FRAMES if conditions.fps > 20 else 45))
    driving = conditions.fps > 20 and rng.random() < DRIVING_SHARE
    if driving:
        last = SHORTEST + 8
        conditions = replace(
            conditions, speed_m_s=rng.uniform(0.1, 0.9), range_m=(1.4, 4), lens_mm=(8, 18)
        )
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
        view.update(shot.frame, Motion(under_way=driving))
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
