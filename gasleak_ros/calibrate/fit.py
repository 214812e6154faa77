"""Fits a site model's last layer by ridge regression, and scores it on what it held out.

A handful of releases cannot retrain a network, but they can reweigh what it measures.
"""

import itertools
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from gasleak_ros.calibrate.gather import Take
from gasleak_ros.errors import InputError
from gasleak_ros.grade.site import Head, RigHead, SiteModel
from gasleak_ros.grade.summary import (
    FEATURES,
    HIDDEN_FEATURES,
    PROFILE_FEATURES,
    SCENE,
    SCENE_FEATURES,
)

RIDGES = (0.01, 0.1, 1.0, 5.0)
# How freely the CRNN's hidden layer may be used, beside the plume's profile.
HIDDEN_SHARES = (0.0, 0.3, 1.0)
TIME_FOLDS = 3
SAME_VIEW_CORRELATION = 0.9
REACH_MARGIN = 2.0
NEW_VIEW_LOG_SIGMA = 0.3
# Held-out data comes from the same day and rig, so it flatters; no interval is narrower than this.
MIN_LOG_SIGMA = 0.06


@dataclass(frozen=True)
class Fitted:
    model: SiteModel
    held_out: list[tuple[float, float]]  # each stretch's true and estimated L/min
    split: str


@dataclass(frozen=True)
class _Windows:
    features: np.ndarray
    log_rates: np.ndarray
    weights: np.ndarray
    folds: np.ndarray
    stretches: np.ndarray


def fit_site(takes: list[Take], recordings: list[object]) -> Fitted:
    """`recordings` says which recording each take is from."""
    rates = sorted({take.rate_lpm for take in takes})
    if len(rates) < 2:
        raise InputError("a plume was found at fewer than two rates; training needs at least two")
    folds, split = _folds(takes, recordings)
    windows = _Windows(
        np.concatenate([take.features for take in takes]),
        np.concatenate([np.full(len(take.weights), math.log(take.rate_lpm)) for take in takes]),
        np.concatenate([take.weights for take in takes]),
        np.concatenate(folds),
        np.concatenate([1000 * index + take.stretches for index, take in enumerate(takes)]),
    )
    if len(np.unique(windows.folds)) < 2:
        raise InputError("the releases are too short to hold any part out; record 10 s of each")
    anywhere, held_out = _best_head(windows, HIDDEN_SHARES, scene_share=0)
    on_the_rig = None
    scenes = np.array([np.average(take.features[:, SCENE], 0, take.weights) for take in takes])
    if np.corrcoef(scenes).min() > SAME_VIEW_CORRELATION:
        head, its_held_out = _best_head(windows, (0.0,), scene_share=1)
        if head.log_sigma <= anywhere.log_sigma:
            held_out = its_held_out
        else:
            head = anywhere
        apart = np.linalg.norm(windows.features[:, None, SCENE] - scenes, axis=2).min(1)
        reach = REACH_MARGIN * float(np.quantile(apart, 0.95))
        on_the_rig = RigHead(**head.model_dump(), scenes=scenes.round(4).tolist(), reach=reach)
        # One view says little of how the model will fare in another.
        wider = math.hypot(anywhere.log_sigma, NEW_VIEW_LOG_SIGMA)
        anywhere = anywhere.model_copy(update={"log_sigma": wider})
        if takes[0].kind.camera and takes[0].kind.geometry == "range and lens":
            anywhere = _corrected_crnn(windows, wider)
    model = SiteModel(
        input=takes[0].kind,
        rates_lpm=(rates[0], rates[-1]),
        anywhere=anywhere,
        on_the_rig=on_the_rig,
    )
    return Fitted(model, [(truth, guess) for truth, guess in np.exp(held_out).tolist()], split)


def _corrected_crnn(windows: _Windows, log_sigma: float) -> Head:
    """The CRNN, which has seen thousands of views, less the camera's part of its error.

    One view cannot tell the camera's part from its own, so they share a small error evenly.
    """
    error = float(np.average(windows.log_rates - windows.features[:, 0], weights=windows.weights))
    of_the_view = min(max(error / 2, -NEW_VIEW_LOG_SIGMA), NEW_VIEW_LOG_SIGMA)
    weights = [1.0] + [0.0] * (FEATURES - 1)
    return Head(weights=weights, intercept=error - of_the_view, log_sigma=log_sigma)


def _best_head(
    windows: _Windows, hidden_shares: tuple[float, ...], scene_share: float
) -> tuple[Head, np.ndarray]:
    """The head whose held-out error is least, and its true and estimated log rates."""
    best = None
    for ridge, hidden_share in itertools.product(RIDGES, hidden_shares):
        freedom = np.repeat(
            [1, hidden_share, scene_share], [1 + PROFILE_FEATURES, HIDDEN_FEATURES, SCENE_FEATURES]
        )
        pairs = _cross_validate(windows, ridge, freedom)
        error = float(np.sqrt(np.mean(np.diff(pairs) ** 2)))
        if best is None or error < best[0]:
            best = error, ridge, freedom, pairs
    assert best
    error, ridge, freedom, pairs = best
    weights, intercept = _ridge(windows, np.ones(len(windows.weights), bool), ridge, freedom)
    return Head(
        weights=weights.tolist(), intercept=intercept, log_sigma=max(error, MIN_LOG_SIGMA)
    ), pairs


def _folds(takes: list[Take], recordings: list[object]) -> tuple[list[np.ndarray], str]:
    """By recording where every rate is in more than one; by time otherwise."""
    sources: dict[float, list[object]] = {}
    for take, recording in zip(takes, recordings, strict=True):
        sources[take.rate_lpm] = list(dict.fromkeys([*sources.get(take.rate_lpm, []), recording]))
    counts = Counter(recordings)
    if (
        all(len(found) > 1 for found in sources.values())
        or max(counts.values()) == 1 < len(takes) / 4
    ):
        # Dealt out in order of rate, so that each fold's rates lie among the others'.
        order = list(dict.fromkeys(r for rate in sorted(sources) for r in sources[rate]))
        count = min(len(order), 5)
        pairs = zip(takes, recordings, strict=True)
        return [
            np.full(len(t.weights), order.index(r) % count) for t, r in pairs
        ], "whole recordings"
    thirds = [TIME_FOLDS * take.stretches // (take.stretches.max() + 1) for take in takes]
    return thirds, "parts of the same recordings, which flatters; record each rate twice"


def _ridge(
    windows: _Windows, used: np.ndarray, ridge: float, freedom: np.ndarray
) -> tuple[np.ndarray, float]:
    features, target = windows.features[used], windows.log_rates[used]
    share = windows.weights[used] / windows.weights[used].sum()
    mean, level = share @ features, share @ target
    spread = np.sqrt(share @ (features - mean) ** 2)
    # Features that hardly vary hold mostly noise, and must not be magnified to match the rest.
    floor = np.full(FEATURES, 0.05)
    floor[SCENE] = np.median(spread[SCENE]) + 1e-6
    scale = freedom / np.hypot(spread, floor)
    design = (features - mean) * scale
    gram = design.T @ (design * share[:, None]) + ridge * np.eye(FEATURES)
    weights = scale * np.linalg.solve(gram, design.T @ (share * (target - level)))
    return weights, float(level - mean @ weights)


def _cross_validate(windows: _Windows, ridge: float, freedom: np.ndarray) -> np.ndarray:
    """True and estimated log rates (stretches, 2), each from a fit that never saw it."""
    guesses = np.zeros_like(windows.log_rates)
    for fold in np.unique(windows.folds):
        out = windows.folds == fold
        weights, intercept = _ridge(windows, ~out, ridge, freedom)
        guesses[out] = windows.features[out] @ weights + intercept
    both = np.column_stack([windows.log_rates, guesses])
    members = [windows.stretches == stretch for stretch in np.unique(windows.stretches)]
    return np.array([np.average(both[one], 0, windows.weights[one]) for one in members])
