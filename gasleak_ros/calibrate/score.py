"""Scores a model on metered releases, each judged from its own stretch alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gasleak_ros.analysis import replay
from gasleak_ros.calibrate.manifest import Release
from gasleak_ros.errors import InputError
from gasleak_ros.grade.levels import level_of
from gasleak_ros.pipeline import Pipeline


def judge_release(release: Release, topic: str | None) -> dict[str, Any]:
    with release.blamed():
        pipeline = Pipeline(release.settings)
        if cut_short := replay(release.observations(topic), pipeline):
            raise InputError(cut_short)
    leaks = pipeline.confirmed
    # Of several leaks, the metered release is the one that lasted.
    leak = max(leaks, key=lambda one: sum(end - start for start, end in one.seen_s), default=None)
    grade = leak.grade if leak else None
    return {
        "rate_lpm": grade and round(grade.rate_lpm, 3),
        "level": grade and grade.level,
        "detected": leak is not None,
        "rate_interval_lpm": grade and [round(end, 3) for end in grade.interval_lpm],
        "ungraded_because": leak and leak.ungraded_because,
        "true_rate_lpm": release.rate_lpm,
    }


def _mean(values: Sequence[Any]) -> float | None:
    return round(float(np.mean(values)), 4) if values else None


def grading_metrics(pairs: Sequence[tuple[float, float | None]]) -> dict[str, Any]:
    """From true and estimated rates. A leak with no estimate has the wrong level."""
    apart = [abs(level_of(guess) - level_of(rate)) if guess else np.inf for rate, guess in pairs]
    errors = [abs(guess / rate - 1) for rate, guess in pairs if guess]
    return {
        "exact_level": _mean([levels == 0 for levels in apart]),
        "within_one_level": _mean([levels <= 1 for levels in apart]),
        "median_rate_error": round(float(np.median(errors)), 4) if errors else None,
    }


def metrics(rows: list[dict[str, Any]]) -> dict[str, Any]:
    leaks = [row for row in rows if row["true_rate_lpm"]]
    graded = [row for row in leaks if row["rate_lpm"]]
    confusion = np.zeros((7, 8), int)
    for row in rows:
        truth = level_of(row["true_rate_lpm"]) if row["true_rate_lpm"] else 0
        confusion[truth, row["level"] or 7 * row["detected"]] += 1
    return {
        "detected": _mean([row["detected"] for row in leaks]),
        "false_alarms": sum(row["detected"] for row in rows if not row["true_rate_lpm"]),
        "graded": _mean([row["rate_lpm"] is not None for row in leaks]),
        **grading_metrics([(row["true_rate_lpm"], row["rate_lpm"]) for row in leaks]),
        "interval_holds_truth": _mean(
            [
                min(r["rate_interval_lpm"]) <= r["true_rate_lpm"] <= max(r["rate_interval_lpm"])
                for r in graded
            ]
        ),
        "confusion": confusion.tolist(),  # true level down; no leak, levels 1 to 6, ungraded across
        "rows": rows,
    }
