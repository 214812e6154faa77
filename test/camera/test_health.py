import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gasleak_ros.camera.bad_pixels import BadPixels
from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.health import Health, Verdict
from gasleak_ros.camera.profile import load_profile, shipped_profiles


def frame(time_s, picture):
    pixels = np.random.default_rng(picture).integers(29000, 29020, (40, 40), np.uint16)
    return Frame(round(time_s * 1e9), pixels)


def test_tripled_frames_are_repeats_and_not_a_freeze():
    health = Health()
    verdicts = [health.judge(frame(n / 27, n // 3)) for n in range(30)]
    assert verdicts == [Verdict.FRESH, Verdict.REPEAT, Verdict.REPEAT] * 10


def test_a_shutter_is_a_freeze_and_then_a_fresh_start():
    health = Health()
    verdicts = [health.judge(frame(n / 9, 0 if n < 18 else n)) for n in range(20)]
    assert verdicts[-3:] == [Verdict.FROZEN, Verdict.RESUMED, Verdict.FRESH]


def test_missing_frames_are_counted_from_stamps():
    health = Health()
    for n in range(91):
        if n % 3 != 2 or n < 6:
            health.judge(frame(n / 30, n))
    assert health.missing_frames == 28
    assert health.elapsed_s == pytest.approx(3)


@given(st.lists(st.floats(0, 100), max_size=40))
def test_elapsed_time_never_runs_back_whatever_the_stamps(stamps_s):
    health, elapsed_s = Health(), [0.0]
    for n, time_s in enumerate(stamps_s):
        health.judge(frame(time_s, n))
        elapsed_s.append(health.elapsed_s)
    assert elapsed_s == sorted(elapsed_s)


def test_dead_pixels_are_mended_and_thin_lines_are_not():
    pixels = frame(0, 0).pixels.copy()
    pixels[10], pixels[20, 20], pixels[30, 5] = 31000, 0, 65535
    mended = BadPixels().mend(pixels)
    assert 29000 <= mended[20, 20] <= 29020
    assert 29000 <= mended[30, 5] <= 29020
    assert (mended[10] == 31000).all()


@pytest.mark.parametrize(
    ("camera", "count"), [("optris", 1279), ("lepton", 30105), ("a65", 7526), ("infiray", 19267)]
)
def test_profiles_agree_on_a_scene_at_27_9_celsius(camera, count):
    gain, offset = load_profile(camera).kelvin_scale(np.dtype(np.uint16))
    assert gain * count + offset - 273.15 == pytest.approx(27.9, abs=0.02)


def test_800_ppm_m_on_5_kelvin_is_0_16_kelvin():
    assert 5 * load_profile("LWIR-Filtered").absorbed_share(800) == pytest.approx(0.16, abs=0.005)


def test_every_shipped_profile_says_how_well_it_sees_methane():
    assert len(shipped_profiles()) >= 8
    for name in shipped_profiles():
        assert any(word in load_profile(name).description for word in ("methane", "leak"))
