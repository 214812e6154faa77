"""The conditions that the shipped networks learn from: the operating envelope, and a margin."""

from dataclasses import replace

import numpy as np

from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.randomness import Span, log_uniform

FRAME_RATES = {30: 0.52, 60: 0.08, 25: 0.05, 15: 0.08, 9: 0.12, 5: 0.05, 2: 0.04, 1: 0.06}


def exactly(value: float) -> Span:
    return value, value


def draw_conditions(rng: np.random.Generator, outdoor_share: float) -> Conditions:
    usual = rng.random() < 0.65
    tunnel = Conditions(
        fps=float(rng.choice(list(FRAME_RATES), p=list(FRAME_RATES.values()))),
        camera="lwir-filtered" if rng.random() < 0.88 else "mwir-cooled",
        rate_lpm=exactly(log_uniform(rng, 1.3, 24) if usual else log_uniform(rng, 0.4, 70)),
        range_m=(1.1, 3.7) if usual else (1, 5.5),
        contrast_k=(2.5, 11) if usual else (1.5, 14),
        opening_mm=(3, 27) if usual else (2, 30),
        lens_mm=(8, 20),
        hole_within=0.8,
        shutter_chance=0,
    )
    if rng.random() >= outdoor_share:
        return tunnel
    return replace(
        tunnel,
        outdoors=True,
        fps=float(rng.choice([1, 1.5, 3, 9, 15, 30])),
        camera="mwir-cooled" if rng.random() < 0.7 else "lwir-filtered",
        rate_lpm=exactly(log_uniform(rng, 2, 100)),
        range_m=exactly(log_uniform(rng, 3, 20)),
        contrast_k=exactly(log_uniform(rng, 4, 40)),
        opening_mm=(5, 80),
        draught_m_s=exactly(log_uniform(rng, 0.1, 3)),
        lens_mm=(12, 32),
        vibration_mrad=exactly(log_uniform(rng, 0.01, 1.5)),
    )
