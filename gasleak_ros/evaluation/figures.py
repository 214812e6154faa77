"""Sums outcomes up as the figures that the docs quote."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from gasleak_ros.evaluation.trial import Outcome
from gasleak_ros.grade.levels import Grade, level_of
from gasleak_ros.simulate.route import base_pose

Figures = dict[str, str]
HALTED_WITHIN_M = 0.1
# Looser, since the last sight of a hole while driving is often at the picture's edge.
DRIVING_WITHIN_M = 0.3


def share(hits: Iterable[object]) -> str:
    marks = [bool(hit) for hit in hits]
    return f"{np.mean(marks):.1%} ({sum(marks)} of {len(marks)})" if marks else "no cases"


def median(values: Iterable[float], form: str) -> str:
    listed = list(values)
    return form.format(np.median(listed)) if listed else "no cases"


def found(outcome: Outcome) -> bool:
    return min(outcome.across_m, outcome.error_m) <= DRIVING_WITHIN_M


def detection(outcomes: Sequence[Outcome]) -> Figures:
    hits = [outcome for outcome in outcomes if found(outcome)]
    figures = {
        "Confirmed, within 0.3 m": share(map(found, outcomes)),
        "Confirmed, where the shutter never froze": share(
            found(o) for o in outcomes if not o.froze
        ),
        "Confirmed, at level 1": share(
            found(o) for o in outcomes if level_of(o.rate_lpm or 0) == 1
        ),
        "More than one leak reported": share(len(o.leaks) > 1 for o in outcomes),
    }
    if not any(outcome.trial.conditions.speed_m_s for outcome in outcomes):
        figures["Found once, within 0.1 m across the view"] = share(
            len(o.leaks) == 1 and o.across_m <= HALTED_WITHIN_M for o in outcomes
        )
        figures["Median time to confirm"] = median(
            (o.nearest.confirmed_s or 0 if o.nearest else np.inf for o in outcomes), "{:.2f} s"
        )
    return figures | {
        "Median position error": median((o.error_m for o in hits), "{:.3f} m"),
        "Position within 3 sigma": share(o.error_sigmas <= 3 for o in hits if o.error_m < np.inf),
        "Median share of time called clear": median((o.clear_share for o in outcomes), "{:.0%}"),
    }


def grading(pairs: Sequence[tuple[float, Grade | None]]) -> Figures:
    """From true rates and grades. A leak with no grade counts as wrong."""
    graded = [(rate, grade) for rate, grade in pairs if grade]
    return {
        "Graded": share(grade for _, grade in pairs),
        "Exact level": share(g and g.level == level_of(rate) for rate, g in pairs),
        "Within one level": share(g and abs(g.level - level_of(rate)) <= 1 for rate, g in pairs),
        "Median rate error": median((abs(g.rate_lpm / rate - 1) for rate, g in graded), "{:.1%}"),
        "Median estimate over truth": median((g.rate_lpm / rate for rate, g in graded), "{:.2f}"),
        "Truth inside the 90% interval": share(
            g.interval_lpm[0] <= rate <= g.interval_lpm[1] for rate, g in graded
        ),
        "Median interval, high over low": median(
            (g.interval_lpm[1] / g.interval_lpm[0] for _, g in graded), "{:.1f}"
        ),
    }


def with_a_leak(outcomes: Sequence[Outcome]) -> Figures:
    pairs = [(o.rate_lpm, o.nearest.grade) for o in outcomes if o.rate_lpm and o.nearest]
    return detection(outcomes) | grading(pairs)


def false_alarms(outcomes: Sequence[Outcome]) -> Figures:
    trials = [outcome.trial for outcome in outcomes]
    metres = sum(base_pose(trial.conditions, trial.duration_s).translation_m[0] for trial in trials)
    suspicions = sum(outcome.suspicions for outcome in outcomes)
    return {
        "Patrolled": f"{sum(t.duration_s for t in trials) / 60:.0f} min, {metres:.0f} m",
        "Confirmed leaks": str(sum(len(outcome.leaks) for outcome in outcomes)),
        "Suspicions": f"{suspicions} ({100 * suspicions / metres:.1f} per 100 m)",
    }


def blindness(outcomes: Sequence[Outcome]) -> Figures:
    return {
        "Level 1 found where mostly clear": share(
            found(o) for o in outcomes if o.clear_share > 0.5
        ),
        "Level 1 found where mostly blind": share(
            found(o) for o in outcomes if o.clear_share <= 0.5
        ),
    }


BANDS = {
    "rate_lpm": (0.3, 1, 3, 10, 30),
    "contrast_k": (0.5, 1, 2, 5, 12),
    "range_m": (1, 2, 3.5, 5, 8),
    "speed_m_s": (0, 0.2, 0.6, 1, 1.4),
}


def sensitivity(outcomes: Sequence[Outcome]) -> Figures:
    """The share found in each band of one condition, over all values of the others."""
    return {
        f"{name} {low} to {high}": share(
            found(o) for o in outcomes if low <= np.min(getattr(o.trial.conditions, name)) < high
        )
        for name, edges in BANDS.items()
        for low, high in pairwise(edges)
    }
