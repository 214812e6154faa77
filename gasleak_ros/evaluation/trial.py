"""Runs one simulated recording through the pipeline and compares the result with the truth."""

from dataclasses import dataclass

import numpy as np

from gasleak_ros.locate.ranging import Scan
from gasleak_ros.pipeline import Pipeline
from gasleak_ros.register.coverage import Blindness
from gasleak_ros.register.leak import Leak
from gasleak_ros.settings import Settings
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.plume import Plume, PlumeModel
from gasleak_ros.simulate.robot import START_NS, Robot
from gasleak_ros.simulate.scenario import Scenario


@dataclass(frozen=True)
class Trial:
    seed: int
    conditions: Conditions
    duration_s: float
    plume: PlumeModel = Plume
    lidar: bool = True


@dataclass(frozen=True)
class Outcome:
    """Of a trial with at most one hole. The errors are those of the leak reported nearest it."""

    trial: Trial
    leaks: list[Leak]
    suspicions: int
    clear_share: float
    froze: bool  # the shutter did, at some time
    rate_lpm: float | None = None
    nearest: Leak | None = None
    across_m: float = np.inf  # from the hole, across the view
    error_m: float = np.inf
    error_sigmas: float = np.inf


def run_trial(trial: Trial, settings: Settings) -> Outcome:
    scenario = Scenario(trial.seed, trial.conditions, trial.duration_s, trial.plume)
    robot, pipeline = Robot(scenario), Pipeline(settings)
    ids: set[str] = set()
    for _, observation in robot.observations():
        if trial.lidar or not isinstance(observation, Scan):
            ids.update(leak.id for leak in pipeline.feed(observation))
    leaks = pipeline.confirmed
    froze = any(spell.cause is Blindness.FROZEN for spell in pipeline.coverage.spells)
    counts = (
        trial,
        leaks,
        len(ids),
        pipeline.coverage.clear_share or 0.0,
        froze,
    )
    if not scenario.holes:
        return Outcome(*counts)
    (hole,) = scenario.holes
    if not leaks:
        return Outcome(*counts, hole.rate_lpm)

    def across_m(leak: Leak) -> float:
        eye = scenario.base_pose((leak.stamp_ns - START_NS) / 1e9) @ scenario.mount
        seen_m = eye.inverse().apply(hole.xyz_m)
        ray = scenario.lens.ray(np.array(leak.source_pixel))
        return float(np.linalg.norm(ray * seen_m[2] - seen_m))

    nearest = min(leaks, key=across_m)
    errors = np.inf, np.inf
    if position := nearest.position:
        error_m = float(np.linalg.norm(position.xyz_m - robot.tunnel_in_map.apply(hole.xyz_m)))
        errors = error_m, error_m / position.sigma_m
    return Outcome(*counts, hole.rate_lpm, nearest, across_m(nearest), *errors)
