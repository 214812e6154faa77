"""Cuts a metered release into the short stretches that a site model learns from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gasleak_ros.errors import InputError
from gasleak_ros.grade.grader import Grader
from gasleak_ros.grade.judge import MATURE_FRAMES, SiteJudge
from gasleak_ros.grade.site import InputKind
from gasleak_ros.pipeline import Observation, Pipeline
from gasleak_ros.settings import Settings

# Grading begins afresh this often, so that training sees young estimates as users will.
STRETCH_FRAMES = 90
MAX_FRAMES = 5400


@dataclass(frozen=True)
class Take:
    """The windows of one release, in order."""

    rate_lpm: float
    kind: InputKind
    features: np.ndarray  # (windows, FEATURES)
    weights: np.ndarray  # low for windows that had few frames behind them
    stretches: np.ndarray  # which stretch each window came from


def gather(observations: Iterable[Observation], settings: Settings, rate_lpm: float) -> Take | None:
    """None if no plume was found."""
    pipeline = Pipeline(settings)
    pipeline.judge = judge = SiteJudge(None, settings.range_m)
    features: dict[Grader, list[tuple[np.ndarray, float, int]]] = {}
    stretch = 0
    for observation in observations:
        pipeline.feed(observation)
        pipeline.finish_frame()
        for grader in pipeline.graders:
            if window := grader.window:
                weight = min(window.frames / MATURE_FRAMES, 1) ** 2
                features.setdefault(grader, []).append((window.features(), weight, stretch))
                grader.window = None
        if pipeline.frames_read // STRETCH_FRAMES > stretch:
            stretch += 1
            for grader in pipeline.graders:
                grader.interrupt()
        if pipeline.frames_read >= MAX_FRAMES:
            break
    if not pipeline.frames_used:
        cause = pipeline.last_refusal or "the stretch is empty or too short"
        raise InputError(f"no frame could be examined: {cause}")
    if not features or judge.kind is None:
        return None
    # Of several tracks, the metered release is the one that lasted.
    rows, weights, stretches = zip(*max(features.values(), key=len), strict=True)
    return Take(rate_lpm, judge.kind, np.array(rows), np.array(weights), np.array(stretches))
