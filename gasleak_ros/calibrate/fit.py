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
from gasleak_ros.grade.site import SiteModel
from gasleak_ros.grade.summary import FEATURES, PROFILE_FEATURES

RIDGES = (0.003, 0.03, 0.3, 3.0)
# How freely the CRNN's hidden layer may be used, beside the plume's profile.
HIDDEN_SHARES = (0.0, 0.3, 1.0)
TIME_FOLDS = 3
# Held-out data comes from the same day and rig, so it flatters; no interval is narrower than this.
MIN_LOG_SIGMA = 0.08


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
    scored = {
        choice: _cross_validate(windows, *choice)
        for choice in itertools.product(RIDGES, HIDDEN_SHARES)
    }
    errors = {choice: np.sqrt(np.mean(np.diff(pairs) ** 2)) for choice, pairs in scored.items()}
    best = min(errors, key=errors.__getitem__)
    weights, intercept = _ridge(windows, np.ones(len(windows.weights), bool), *best)
    model = SiteModel(
        input=takes[0].kind,
        rates_lpm=(rates[0], rates[-1]),
        weights=weights.tolist(),
        intercept=intercept,
        log_sigma=max(float(errors[best]), MIN_LOG_SIGMA),
    )
    return Fitted(model, [(truth, guess) for truth, guess in np.exp(scored[best]).tolist()], split)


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
    windows: _Windows, used: np.ndarray, ridge: float, hidden_share: float
) -> tuple[np.ndarray, float]:
    features, target = windows.features[used], windows.log_rates[used]
    share = windows.weights[used] / windows.weights[used].sum()
    mean, level = share @ features, share @ target
    freedom = np.where(np.arange(FEATURES) <= PROFILE_FEATURES, 1.0, hidden_share)
    scale = freedom / np.sqrt(share @ (features - mean) ** 2 + 0.05**2)
    design = (features - mean) * scale
    gram = design.T @ (design * share[:, None]) + ridge * np.eye(FEATURES)
    weights = scale * np.linalg.solve(gram, design.T @ (share * (target - level)))
    return weights, float(level - mean @ weights)


def _cross_validate(windows: _Windows, ridge: float, hidden_share: float) -> np.ndarray:
    """True and estimated log rates (stretches, 2), each from a fit that never saw it."""
    guesses = np.zeros_like(windows.log_rates)
    for fold in np.unique(windows.folds):
        out = windows.folds == fold
        weights, intercept = _ridge(windows, ~out, ridge, hidden_share)
        guesses[out] = windows.features[out] @ weights + intercept
    both = np.column_stack([windows.log_rates, guesses])
    members = [windows.stretches == stretch for stretch in np.unique(windows.stretches)]
    return np.array([np.average(both[one], 0, windows.weights[one]) for one in members])
