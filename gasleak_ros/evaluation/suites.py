"""The sets of simulated trials that the product is measured on. Training uses other seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gasleak_ros.evaluation import figures
from gasleak_ros.evaluation.trial import Outcome, Trial
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.randomness import log_uniform
from gasleak_ros.simulate.thermals import Thermals

REFERENCE = Conditions()
# Half the pixels across and half the noise reach the search grid as the reference camera's do.
BINNED = replace(REFERENCE, width=320, height=256, noise_mk=(10, 25))
# The tunnel paper's: 1.5 m, 19 mm and 23 mK, on a tripod in nearly still air.
RIG = Conditions(
    range_m=(1.5, 1.5),
    lens_mm=(19, 19),
    noise_mk=(23, 23),
    vibration_mrad=(0, 0.1),
    draught_m_s=(0, 0.2),
    hole_within=0.2,
    shutter_chance=0,
)
RIG_SEED = 600_000
HALT_S = 6.0
PASS_M = 3.0
PATROL_S = 20.0


def halt(seed: int) -> Trial:
    return Trial(seed, REFERENCE, HALT_S)


def unfamiliar_plume(seed: int) -> Trial:
    return Trial(seed, BINNED, HALT_S, plume=Thermals)


def drive_past(seed: int, conditions: Conditions = REFERENCE) -> Trial:
    speed_m_s = np.random.default_rng([seed, 5]).uniform(0.3, 1)
    return Trial(seed, replace(conditions, speed_m_s=speed_m_s), PASS_M / speed_m_s)


def drive_past_without_lidar(seed: int) -> Trial:
    return replace(drive_past(seed, BINNED), lidar=False)


def patrol(seed: int) -> Trial:
    """No leak; a distractor every few metres, a halt, and in some a weaving robot."""
    rng = np.random.default_rng([seed, 6])
    halt_s = rng.uniform(3, PATROL_S - 6)
    conditions = replace(
        BINNED,
        leaks=0,
        distractors=3,
        speed_m_s=rng.uniform(0.3, 1),
        halt_s=(halt_s, halt_s + 4),
        pan_deg_s=rng.uniform(2, 15) * (rng.random() < 0.2),
        bits=8 if rng.random() < 0.15 else 16,
    )
    return Trial(seed, conditions, PATROL_S)


def planted(seed: int) -> Trial:
    """A level 1 leak, in views that run from hopeless to easy."""
    rng = np.random.default_rng([seed, 7])
    contrast_k = log_uniform(rng, 0.2, 10)
    conditions = replace(
        BINNED, rate_lpm=(2.5, 2.5), contrast_k=(contrast_k, contrast_k), range_m=(1, 5)
    )
    return drive_past(seed, conditions) if seed % 2 else Trial(seed, conditions, 3.0)


def anywhere(seed: int) -> Trial:
    """Rate, contrast, range and speed, each drawn well past the reference conditions."""
    rng = np.random.default_rng([seed, 8])
    rate_lpm, contrast_k, range_m = (
        log_uniform(rng, 0.3, 30),
        log_uniform(rng, 0.5, 12),
        log_uniform(rng, 1, 8),
    )
    speed_m_s = rng.uniform(0.2, 1.4) * (seed % 2)
    conditions = replace(
        BINNED,
        rate_lpm=(rate_lpm, rate_lpm),
        contrast_k=(contrast_k, contrast_k),
        range_m=(range_m, range_m),
        speed_m_s=speed_m_s,
        shutter_chance=0,
    )
    return Trial(seed, conditions, 3.0)


@dataclass(frozen=True)
class Suite:
    trial: Callable[[int], Trial]
    count: int
    summary: Callable[[Sequence[Outcome]], figures.Figures]


SUITES = {
    "halts": Suite(halt, 200, figures.with_a_leak),
    "unfamiliar": Suite(unfamiliar_plume, 100, figures.with_a_leak),
    "passes": Suite(drive_past, 100, figures.with_a_leak),
    "triangulated": Suite(drive_past_without_lidar, 60, figures.with_a_leak),
    "patrols": Suite(patrol, 180, figures.false_alarms),
    "planted": Suite(planted, 140, figures.blindness),
    "sensitivity": Suite(anywhere, 240, figures.sensitivity),
}
