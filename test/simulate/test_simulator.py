import numpy as np
import pytest

from gasleak_ros.camera.lens import Lens
from gasleak_ros.simulate.column import render_column_ppm_m
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.jet import AGES_S, Hole, Mixing, trace_jet
from gasleak_ros.simulate.plume import Draught, Plume, Turbulence
from gasleak_ros.simulate.randomness import Wander
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.simulate.thermals import Thermals

SMALL = {"width": 160, "height": 128, "shutter_chance": 0}


@pytest.mark.parametrize("model", [Plume, Thermals])
@pytest.mark.parametrize("seed", range(4))
def test_the_last_second_s_gas_is_all_there(model, seed):
    rng, hole = np.random.default_rng(seed), Hole(np.zeros(3), np.array([1.0, 0, 0]), 0.01, 6)
    draught = Draught(np.array([0.3, 0, 0]), Wander(rng, np.full(3, 0.05), (1, 5)))
    plume = model(rng, hole, draught, Mixing(), Turbulence.random(rng))
    puffs = [plume.puffs(time_s) for time_s in (0, 0.37, 5.1)]
    litres = [1000 * one.volume_m3[one.age_s <= 1].sum() for one in puffs]
    assert np.mean(litres) == pytest.approx(6 / 60, rel=0.04)
    assert np.average(puffs[0].xyz_m[:, 2], weights=puffs[0].volume_m3) > 0.05  # it rises


@pytest.mark.parametrize("sigma_m", [0.004, 0.02, 0.07])
def test_a_puff_s_column_sums_to_its_volume_and_has_its_width(sigma_m):
    lens, centre = Lens.centred(200, 160, 400), np.array([[0.05, -0.02, 2]])
    (column,) = render_column_ppm_m(lens, centre, np.array([sigma_m]), np.array([[1e-6]]))
    assert column.sum() * 1e-6 * (2 / 400) ** 2 == pytest.approx(1e-6, rel=0.02)
    x, across = np.arange(200), column.sum(0)
    assert np.average(x, weights=across) == pytest.approx(99.5 + 10, abs=0.2)
    width_px = np.sqrt(np.cov(x, aweights=across, ddof=0))
    assert width_px == pytest.approx(max(sigma_m * 200, 1), rel=0.2)


def test_a_fast_jet_spreads_at_twice_its_entrainment_coefficient():
    path = trace_jet(Hole(np.zeros(3), np.array([1.0, 0, 0]), 0.002, 50), np.zeros(3), Mixing())
    near = (AGES_S > 0.002) & (AGES_S < 0.02)
    assert np.polyfit(path.offset_m[near, 0], path.radius_m[near], 1)[0] == pytest.approx(
        0.16, rel=0.2
    )


@pytest.mark.parametrize("contrast_k", [-6, 6])
def test_gas_pulls_the_wall_toward_the_air(contrast_k):
    conditions = Conditions(contrast_k=(contrast_k,) * 2, either_sign=False, bare=True, **SMALL)
    shot = next(Scenario(1, conditions, 1).shots())
    assert (shot.gas_k * contrast_k <= 0).all()
    assert 0.05 < np.abs(shot.gas_k).max() < abs(contrast_k) / 2


@pytest.mark.parametrize("seed", range(8))
def test_a_seed_gives_the_same_frames_across_the_envelope(seed):
    conditions = Conditions(
        fps=(1, 60)[seed % 2],
        bits=(8, 16)[seed // 4],
        outdoors=seed % 3 == 0,
        distractors=4,
        speed_m_s=seed % 4 / 3,
        **SMALL,
    )
    one, other = (
        [s.frame for s in Scenario(seed, conditions, 3 / conditions.fps).shots()] for _ in "ab"
    )
    assert [frame.time_s for frame in one] == pytest.approx(np.arange(3) / conditions.fps)
    assert one[0].pixels.itemsize * 8 == conditions.bits
    np.testing.assert_array_equal(one[2].pixels, other[2].pixels)
    assert not np.array_equal(one[1].pixels, one[2].pixels)
