"""Recordings that the project did not make: real footage, real bags, and another simulator's."""

import csv
import json

import numpy as np
import pytest

from gasleak_ros.analysis import replay
from gasleak_ros.errors import InputError
from gasleak_ros.locate.ranging import Scan
from gasleak_ros.recordings.opener import open_recording
from support import SHARED_DATA, off_by_m, run


def names(kind):
    return sorted(path.name for path in (SHARED_DATA / kind).glob("*")) or ["absent"]


def video_leaks(folder, fps=None):
    return run(open_recording(next(folder.glob("video.*")), fps).observations).confirmed


def near(pixel, box, margin_px=0):
    return all(box[n] - margin_px <= pixel[n] <= box[n + 2] + margin_px for n in (0, 1))


@pytest.mark.parametrize(
    ("name", "fps", "mouth"),
    [
        ("gasvid_1237_1fps", 1, (172, 112, 192, 130)),
        ("gasvid_1467_every10th", 1.5, (168, 138, 192, 158)),
    ],
)
def test_real_methane_is_at_the_stack_whenever_it_flows(shared_data, name, fps, mouth):
    (leak,) = video_leaks(folder := shared_data / "gas" / name, fps)
    assert near(leak.source_pixel, mouth)
    assert leak.grade is None
    seen = [
        [
            any(a <= t <= b for a, b in leak.seen_s)
            for t in range(int(c["start_s"]) + 15, int(c["end_s"]) - 5)
        ]
        for c in csv.DictReader((folder / "classes.csv").read_text().splitlines())
    ]
    assert not any(seen[0])
    assert np.mean(seen[1:]) >= 0.99


@pytest.mark.parametrize(
    ("name", "source"),
    [("iod_001_hillside", (195, 40, 225, 62)), ("stgas_simple", (160, 50, 185, 130))],
)
def test_faint_and_handheld_plumes_are_one_leak_each(shared_data, name, source):
    (leak,) = video_leaks(shared_data / "gas" / name)
    assert near(leak.source_pixel, source, margin_px=20)


@pytest.mark.parametrize("name", names("no-gas"))
def test_no_leak_where_there_is_no_gas(shared_data, name):
    assert video_leaks(shared_data / "no-gas" / name) == []


@pytest.mark.parametrize(
    ("name", "lidar"), [*((name, True) for name in names("tunnel")), ("driving-level4", False)]
)
def test_another_simulator_s_tunnel(shared_data, name, lidar):
    bag = shared_data / "tunnel" / name
    seen = (one for one in open_recording(bag).observations if lidar or not isinstance(one, Scan))
    found = run(seen, camera="lwir-filtered").confirmed
    for leak, truth in zip(
        found, json.loads((bag / "truth.json").read_text())["leaks"], strict=True
    ):
        assert off_by_m(leak.position.xyz_m, truth) < (0.15 if lidar else 0.25)
        if "8bit" in name:
            assert leak.grade is None
        elif "halted" in name:
            assert abs(leak.grade.level - truth["level"]) <= 1


CAUSES = {
    "mcap_not_ros": "not a readable ROS bag",
    "ros1_spot_compressed": "--topic",
    "ros1_spot_raw": "--topic",
    "ros1_raspicam": "none of the 1 frames",
    "ros2_tiny_images_sqlite": "2x2",
    "ros2_talker_mcap": "no images; it holds /rosout, /topic",
    "ros2_talker_sqlite3": "no images; it holds /rosout, /topic",
}


@pytest.mark.parametrize("name", names("bags"))
def test_every_real_bag_is_refused_with_its_true_cause(shared_data, name):
    with pytest.raises(InputError, match=CAUSES.get(name, "no images; it holds [/A]")):
        replay(open_recording(shared_data / "bags" / name).observations, run([]))
