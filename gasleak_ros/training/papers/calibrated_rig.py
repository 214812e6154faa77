"""The whole product on copies of the tunnel paper's rig, with a site model fitted to each."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

from gasleak_ros.calibrate.fit import fit_site
from gasleak_ros.calibrate.gather import gather
from gasleak_ros.evaluation.figures import share
from gasleak_ros.evaluation.suites import RIG, RIG_SEED
from gasleak_ros.grade.judge import SiteJudge
from gasleak_ros.grade.site import SiteModel
from gasleak_ros.pipeline import Observation, Pipeline
from gasleak_ros.report.markdown import table
from gasleak_ros.settings import Settings
from gasleak_ros.simulate.robot import Robot
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.training.papers.models import LEVELS
from gasleak_ros.training.papers.rig import LEVEL_LPM, TAKE_S, TRAINING_TAKES

RIGS = 4
TEST_TAKES, TEST_S = 4, 3.0


def _take(seed: int, level: int, number: int, seconds: float) -> Iterator[Observation]:
    conditions = replace(
        RIG,
        width=320,
        height=256,
        noise_mk=(11.5, 11.5),  # 23 mK at 640x512, binned
        exact_lpm=(LEVEL_LPM * level,),
        take=number * (LEVELS + 1) + level,
    )
    return (seen for _, seen in Robot(Scenario(seed, conditions, seconds)).observations())


def _level_said(model: SiteModel, observations: Iterator[Observation]) -> int | None:
    """0 for no leak; None for a leak without a grade, or for several."""
    pipeline = Pipeline()
    pipeline.judge = SiteJudge(model, None)
    for observation in observations:
        pipeline.feed(observation)
    match pipeline.confirmed:
        case []:
            return 0
        case [leak] if leak.grade:
            return leak.grade.level
    return None


def _exact_on_rig(seed: int) -> list[bool]:
    gathered = (
        gather(_take(seed, level, number, TAKE_S), Settings(), LEVEL_LPM * level)
        for number, level in np.ndindex(TRAINING_TAKES, LEVELS + 1)
        if level
    )
    takes = list(filter(None, gathered))
    model = fit_site(takes, list(range(len(takes)))).model
    return [
        _level_said(model, _take(seed, level, TRAINING_TAKES + number, TEST_S)) == level
        for number, level in np.ndindex(TEST_TAKES, LEVELS + 1)
    ]


def score_calibrated_rigs(effort: float, workers: int) -> str:
    seeds = range(RIG_SEED, RIG_SEED + max(round(RIGS * effort), 1))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        rigs = list(pool.map(_exact_on_rig, seeds))
    names = [f"Rig {number + 1}" for number in range(len(rigs))]
    shares = [*map(share, rigs), share(np.ravel(rigs))]
    return table(["", *names, "All"], [[f"Exact from {TEST_S:g} s", *shares]])
