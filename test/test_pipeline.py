"""Whole simulated recordings, clean and with the faults that the field delivers."""

import gc
import tracemalloc
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.camera.profile import CameraProfile
from gasleak_ros.camera.radiometry import AirTemperature
from gasleak_ros.locate.ranging import Scan
from gasleak_ros.locate.transforms import Transform
from gasleak_ros.patrol import Patrol
from gasleak_ros.register.leak import State
from gasleak_ros.report.page import verdict
from gasleak_ros.settings import Settings
from support import frames, observations, off_by_m, recording, run, true_leak, with_frames

S = 10**9


@pytest.fixture(scope="module")
def clean():
    (leak,) = run(observations()).confirmed
    return leak


def without(*kinds, seen=None):
    return [one for one in seen or observations() if not isinstance(one, kinds)]


def test_a_leak_is_suspected_confirmed_graded_and_located(clean):
    pipeline = run([])
    updates = [leak for one in observations() for leak in pipeline.feed(one)]
    assert updates[0].state is State.SUSPECTED
    assert {leak.id for leak in updates} == {"L-0001"}
    assert clean.confirmed_s < 1.5
    assert clean.source_pixel == pytest.approx(true_leak()["seen_t_u_v_range"][-1][1:3], abs=12)
    assert off_by_m(clean.position.xyz_m, true_leak()) < 0.12
    assert clean.grade.interval_lpm[0] < 8 < clean.grade.interval_lpm[1]
    assert pipeline.coverage.clear_share > 0.8


def test_no_leak_is_clear_but_a_wall_as_warm_as_the_air_is_blind():
    sound, lukewarm = (run(observations(leaks=0, contrast_k=(k, k))) for k in (6, 0.01))
    assert not sound.book.leaks
    assert sound.coverage.clear_share > 0.8
    assert lukewarm.coverage.clear_share < 0.1


def test_two_holes_are_two_leaks():
    seen, truth = recording(leaks=2, hole_within=0.7)
    found = run(one for _, one in seen).confirmed
    assert len(found) == 2
    for hole in truth["leaks"]:
        assert min(off_by_m(leak.position.xyz_m, hole) for leak in found) < 0.2


@pytest.mark.parametrize("lidar", [True, False])
def test_a_leak_is_found_and_located_while_driving(lidar):
    seen = observations(5, speed_m_s=0.6)
    (leak,) = run(seen if lidar else without(Scan, seen=seen)).confirmed
    assert off_by_m(leak.position.xyz_m, true_leak(5, speed_m_s=0.6)) < 0.25
    assert leak.grade


def test_stopping_and_starting_keep_one_id():
    pipeline = run(observations(8, speed_m_s=0.5, halt_s=(3, 5.5)))
    (leak,) = pipeline.confirmed
    assert leak.seen_s[0][0] < 2.5
    assert leak.last_seen_s > 6


@pytest.mark.parametrize(
    ("missing", "ungraded", "unlocated"),
    [
        (CameraProfile, "no camera profile", None),
        (AirTemperature, "no air temperature", None),
        (Lens, "no focal length", "no focal length"),
        (Scan, "no range", "no range"),
        (Transform, "no transform", "no transform"),
    ],
)
def test_what_is_missing_is_named_and_never_guessed(missing, ungraded, unlocated):
    pipeline = run(without(missing))
    (leak,) = pipeline.confirmed
    assert leak.grade is None
    assert ungraded in leak.ungraded_because
    assert unlocated in leak.unlocated_because if unlocated else leak.position
    assert (pipeline.coverage.clear_share is None) == (missing in (CameraProfile, AirTemperature))


def test_settings_stand_in_for_sensors(clean):
    depth_m, lens = true_leak()["seen_t_u_v_range"][0][3], without(Frame, Scan, Transform)[-1]
    (leak,) = run(
        frames(),
        camera="lwir-filtered",
        range_m=depth_m,
        air_temp_c=recording()[1]["air_c"],
        hfov_deg=float(np.degrees(2 * np.arctan(160 / lens.fx))),
    ).confirmed
    assert leak.grade.rate_lpm == pytest.approx(clean.grade.rate_lpm, rel=0.15)


def test_a_wrong_profile_is_said_and_not_graded():
    (leak,) = run(observations(), camera="optris").confirmed
    assert "not this camera's" in leak.ungraded_because


def later(frame, seconds):
    return replace(frame, stamp_ns=frame.stamp_ns + round(seconds * S))


FAULTS = {
    "kelvin": lambda n, f: [replace(f, pixels=f.pixels / np.float32(100))],
    "telemetry": lambda n, f: [
        replace(f, pixels=np.pad(f.pixels, ((0, 2), (0, 0)), constant_values=n * 800))
    ],
    "tripled": lambda n, f: [f, later(f, 0.011), later(f, 0.022)],
    "dropped": lambda n, f: [f] * (n % 3 != 2),
    "out of order": lambda n, f: [f, later(frames()[n - 2], 0)] if n % 10 == 5 else [f],
}


@pytest.mark.parametrize("fault", FAULTS)
def test_field_faults_give_the_clean_result(clean, fault):
    pipeline = run(with_frames(observations(), FAULTS[fault]))
    (leak,) = pipeline.confirmed
    assert leak.position.xyz_m == pytest.approx(clean.position.xyz_m, abs=0.04)
    assert leak.grade.rate_lpm == pytest.approx(clean.grade.rate_lpm, rel=0.25)
    assert not pipeline.coverage.spells


def test_stacked_infiray_frames_use_the_temperatures_and_report_input_pixels():
    small = {"width": 256, "height": 192}

    def stack(_, frame):
        counts = np.rint(frame.pixels * 0.64).astype(np.uint16)
        return [replace(frame, pixels=np.vstack([counts[::-1] // 2, counts]))]

    (leak,) = run(with_frames(observations(**small), stack), camera="infiray").confirmed
    _, x, y, _ = true_leak(**small)["seen_t_u_v_range"][-1]
    assert leak.source_pixel == pytest.approx((x, y + 192), abs=10)
    assert off_by_m(leak.position.xyz_m, true_leak(**small)) < 0.15


def test_late_transforms_locate_a_leak_seen_while_driving():
    timed, truth = recording(5, speed_m_s=0.6)
    order = sorted(timed, key=lambda pair: pair[0] + S // 10 * isinstance(pair[1], Transform))
    (leak,) = run(one for _, one in order).confirmed
    assert off_by_m(leak.position.xyz_m, truth["leaks"][0]) < 0.2


def test_range_data_on_another_clock_is_explained():
    seen = [replace(one, stamp_ns=5) if isinstance(one, Scan) else one for one in observations()]
    (leak,) = run(seen).confirmed
    assert "range data is stamped -18" in leak.ungraded_because


def test_an_empty_frame_id_is_unlocated_until_a_frame_is_given():
    seen = with_frames(observations(), lambda _, frame: [replace(frame, frame_id="")])
    assert "camera_frame" in run(seen).confirmed[0].unlocated_because
    assert run(seen, camera_frame="/thermal_optical").confirmed[0].position


@pytest.mark.parametrize("leaks", [0, 1])
def test_a_shutter_is_blindness_and_changes_no_verdict(leaks):
    shots = frames(5, leaks=leaks)

    def shutter(n, frame):
        return [
            replace(
                frame,
                pixels=shots[45].pixels
                if 45 <= n < 105
                else frame.pixels + np.uint16(50 * (n >= 105)),
            )
        ]

    pipeline = run(with_frames(observations(5, leaks=leaks), shutter))
    assert len(pipeline.book.leaks) == leaks
    assert pipeline.notices() == ["shutter froze the image from 1.5 s to 3.5 s"]
    assert pipeline.frames_used == 150 - 59
    assert 0.4 < pipeline.coverage.clear_share < 0.6


def test_a_shutter_that_cuts_a_suspicion_short_is_no_all_clear():
    patrol, frozen = Patrol(Settings(), None, "test"), None
    for one in observations(5, speed_m_s=0.6):
        if isinstance(one, Frame) and frozen is not None and one.time_s % 10 < 4.5:
            one = replace(one, pixels=frozen)
        if patrol.feed(one) and frozen is None:
            frozen = one.pixels
    assert not patrol.pipeline.book.leaks
    assert "neither confirmed nor ruled out" in patrol.pipeline.notices()[-1]
    assert verdict(0, patrol.summary(complete=True)) == (
        "doubt",
        "No leak confirmed, but 1 suspicion could not be ruled out",
    )


def test_gazebo_at_3_k_a_count_is_blind_and_at_a_hundredth_is_not():
    def in_8_bits(_, frame):
        return [replace(frame, pixels=np.rint(frame.pixels / 300).astype(np.uint8))]

    coarse = run(with_frames(observations(leaks=0), in_8_bits), camera="gazebo")
    assert any("too few grey levels" in notice for notice in coarse.notices())
    assert coarse.coverage.clear_share is None
    fine = run(observations(leaks=0), camera="gazebo")
    assert fine.calibration.above_air_k(30000) == pytest.approx(
        26.85 - recording(leaks=0)[1]["air_c"], abs=0.5
    )
    assert not any("grey levels" in notice for notice in fine.notices())


def test_a_blank_picture_is_never_clear():
    def blank(n, frame):
        return [replace(frame, pixels=np.full_like(frame.pixels, 29000)) if n > 15 else frame]

    pipeline = run(with_frames(observations(leaks=0), blank))
    assert pipeline.coverage.clear_share < 0.2
    assert "blank image" in pipeline.notices()[0]


@pytest.mark.parametrize("leaks", [0, 1])
def test_automatic_gain_is_no_alarm_and_no_grade(leaks):
    def stretch(n, frame):
        counts = frame.pixels.astype(float)
        counts[:40, : max(3 * n - 120, 0)] += 600  # something hot comes in
        low, high = np.percentile(counts, [0.1, 99.9])
        return [
            replace(frame, pixels=np.clip(255 * (counts - low) / (high - low), 0, 255).astype("u1"))
        ]

    found = run(with_frames(observations(leaks=leaks), stretch)).confirmed
    assert [leak.ungraded_because for leak in found] == [
        "8-bit images carry no temperatures"
    ] * leaks


def test_a_looping_bag_finds_the_same_leak_again():
    (leak,) = run(observations() * 2).confirmed
    assert len(leak.seen_s) == 2
    assert off_by_m(leak.position.xyz_m, true_leak()) < 0.12


def test_too_many_plumes_is_said():
    pipeline = run(observations(leaks=2, hole_within=0.7), max_plumes=1)
    assert any("max_plumes" in notice for notice in pipeline.notices())


def test_two_hours_of_faults_leave_no_leak_and_no_growth():
    """At one frame a second, with gaps, freezes, clock jumps and a change of resolution."""
    clips = [frames(60, fps=1, leaks=0, width=w, height=h) for w, h in ((160, 128), (200, 160))]
    patrol, rng = Patrol(Settings(camera="lwir-filtered"), None, "soak"), np.random.default_rng(0)
    stamp_s, objects = 1e9, {}
    tracemalloc.start()
    for second in range(7200):
        stamp_s += {100: 40, 200: -500}.get(second % 300, 1)
        clip = clips[3000 < second < 4000]
        frozen = second % 170 < 5
        pixels = clip[0 if frozen else second % len(clip)].pixels
        noise = rng.integers(0, 2, pixels.shape, np.uint16) * (not frozen)
        patrol.feed(Frame(round(stamp_s * S), pixels + noise.astype(np.uint16)))
        if second in (299, 7199):
            gc.collect()
            objects[second] = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    patrol.finish()
    assert patrol.pipeline.frames_used > 6000
    assert not patrol.leaks
    assert objects[7199] < 1.1 * objects[299]


@given(st.integers(0, 10**6), st.sampled_from([np.uint8, np.uint16]), st.integers(2, 4))
@settings(max_examples=25)
def test_degenerate_pictures_never_crash_it(seed, dtype, tones):
    """Saturated blocks and stripes of a few tones, sliding or jumping."""
    rng = np.random.default_rng(seed)
    cells = rng.integers(tones, size=rng.choice([1, 2, 5, 60], 2)) * (
        np.iinfo(dtype).max // (tones - 1)
    )
    picture = cv2.resize(cells.astype(dtype), (96, 64), interpolation=cv2.INTER_NEAREST)
    shots = []
    for n in range(12):
        pixels = np.roll(picture, n * rng.choice([0, 1, 3, 40]), axis=1)
        pixels[7 * (n % 9), ::3] ^= 1
        shots.append(Frame(n * S // 15, pixels))
    assert (
        run(shots, camera="lwir-filtered", air_temp_c=20, range_m=2, hfov_deg=30).frames_read == 12
    )
