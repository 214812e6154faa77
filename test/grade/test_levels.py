import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gasleak_ros.grade.evidence import Evidence
from gasleak_ros.grade.judge import Estimate
from gasleak_ros.grade.levels import Grade, level_of


@given(st.floats(0.01, 100))
def test_the_level_is_the_nearest_step(rate_lpm):
    nearest = min(abs(rate_lpm - 2.5 * level) for level in range(1, 7))
    assert abs(rate_lpm - 2.5 * level_of(rate_lpm)) == pytest.approx(nearest)


@pytest.mark.parametrize(
    ("rate_lpm", "category"), [(2.5, "a"), (2.6, "b"), (20, "c"), (30, "d"), (40, "e"), (41, "f")]
)
def test_categories(rate_lpm, category):
    assert Grade(rate_lpm, 0.1).category == category


def test_interval_and_probabilities():
    grade = Grade(6.25, math.log(2) / 1.6449)
    assert grade.interval_lpm == pytest.approx((3.125, 12.5), rel=1e-3)
    assert sum(grade.level_probabilities[:2]) == pytest.approx(0.5)
    assert sum(grade.level_probabilities) == pytest.approx(1)


def test_doubling_is_growth_between_halts_but_not_between_drive_bys():
    assert Grade(10, 0.42).exceeds(Grade.from_interval(2.5, 10))
    assert not Grade(10, 0.66).exceeds(Grade(5, 0.66))
    assert not Grade(6, 0.05).exceeds(Grade(5, 0.05))


def test_windows_narrow_the_interval_but_never_past_the_camera_s_own_error():
    evidence = Evidence()
    sigmas = [evidence.add(Estimate(2, 0.3, 0.2), standing=True).log_sigma for _ in range(200)]
    assert 0.2 < sigmas[-1] < sigmas[0]


def test_a_halt_replaces_and_narrows_a_grade_taken_while_driving():
    evidence = Evidence()
    driving = evidence.add(Estimate(math.log(3), 0.3, 0.2), standing=False)
    halted = evidence.add(Estimate(math.log(8), 0.3, 0.2), standing=True)
    assert halted.rate_lpm == pytest.approx(8)
    assert halted.log_sigma < driving.log_sigma
