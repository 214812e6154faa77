import csv
import json
import resource
import shutil
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from gasleak_ros.analysis import replay
from gasleak_ros.camera.radiometry import AirTemperature
from gasleak_ros.networks import SHIPPED
from gasleak_ros.recordings.bag_writer import BagWriter, write_bag
from gasleak_ros.recordings.to_messages import image_message
from gasleak_ros.recordings.video_writer import write_pngs
from support import analyze, assert_refused, frames, gasleak, observations, off_by_m, run


def test_simulate_then_analyze_with_no_option(tmp_path):
    size = "--width", 320, "--height", 256
    done = gasleak("simulate", "--out", tmp_path / "bag", "--seconds", 3, "--rate", 7.5, *size)
    assert done.returncode == 0
    (truth,) = json.loads((tmp_path / "bag" / "truth.json").read_text())["leaks"]
    result = analyze(tmp_path / "bag", tmp_path / "out")
    (leak,) = result["leaks"]
    assert (result["format"], result["complete"], result["frames"]["read"]) == (1, True, 90)
    assert result["coverage"]["clear"] + result["coverage"]["blind"] == pytest.approx(1)
    assert (leak["id"], leak["position"]["frame"]) == ("L-0001", "map")
    assert leak["rate_interval_lpm"][0] < 7.5 < leak["rate_interval_lpm"][1]
    assert off_by_m(leak["position"]["xyz"], truth) < 0.15
    (row,) = csv.DictReader((tmp_path / "out" / "leaks.csv").read_text().splitlines())
    assert (float(row["rate_lpm"]), float(row["x_m"])) == (
        leak["rate_lpm"],
        leak["position"]["xyz"][0],
    )
    assert_refused(gasleak("simulate", "--out", tmp_path / "bag"), "already exists")


def test_a_bag_cut_off_gives_what_can_be_read(bag, tmp_path):
    whole = (bag / "halt.mcap").read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[: len(whole) * 7 // 10])
    result = analyze(tmp_path / "cut.mcap", tmp_path / "out")
    assert (result["complete"], len(result["leaks"])) == (False, 1)
    assert 40 < result["frames"]["read"] < 55
    assert "mcap recover" in result["notices"][0]


def test_ctrl_c_keeps_what_was_found():
    def interrupted():
        yield from observations()
        raise KeyboardInterrupt

    pipeline = run([])
    assert "interrupted at 2.5 s" in replay(interrupted(), pipeline)
    assert len(pipeline.confirmed) == 1


def test_bag_out_holds_detections_markers_and_overlay(bag, tmp_path):
    (leak,) = analyze(bag, tmp_path / "out", "--bag-out", tmp_path / "results")["leaks"]
    with AnyReader([tmp_path / "results"]) as reader:
        last = {c.topic: reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()}
    assert last["/gasleak/detections"].rate_lpm == pytest.approx(leak["rate_lpm"], abs=0.01)
    assert f"level {leak['level']}" in last["/gasleak/markers"].markers[3].text
    assert (last["/gasleak/overlay"].encoding, last["/gasleak/overlay"].width) == ("bgr8", 640)
    assert {"/tf", "/tf_static"} <= last.keys()


@pytest.fixture(scope="module")
def unusable(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unusable")
    write_bag(folder / "no images", [(1, AirTemperature(20))])
    with closing(BagWriter(folder / "bayer")) as writer:
        writer.write("/ir", 1, replace(image_message(frames()[0]), encoding="bayer_rggb16"))
    write_pngs(folder / "frozen", [frames()[0].pixels] * 30)
    write_pngs(folder / "huge", [np.zeros((9000, 9000), np.uint8)])
    write_pngs(folder / "fine", [frame.pixels for frame in frames()[:12]])
    write_pngs(folder / "colour", [cv2.applyColorMap(frames()[0].pixels.astype("u1"), 2)] * 12)
    (folder / "notes.mp4").write_text("not a video")
    (folder / "typo.yaml").write_text("air_temp: 12")
    for name, stand_in in (
        ("damaged", folder / "notes.mp4"),
        ("swapped", SHIPPED / "enhancer.onnx"),
    ):
        shutil.copyfile(stand_in, shutil.copytree(SHIPPED, folder / name) / "finder.onnx")
    return folder


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["{}/absent"], ["does not exist"]),
        (["{}/no images"], ["no images", "/air_temperature"]),
        (["{}/bayer"], ["bayer_rggb16"]),
        (["{}/frozen"], ["froze"]),
        (["{}/huge"], ["4096"]),
        (["{}/colour"], ["palette"]),
        (["{}/notes.mp4"], ["not a bag or a readable video"]),
        (["{}/fine", "--fps", "900"], ["250"]),
        (["{}/fine", "--range", "-2"], ["range_m"]),
        (["{}/fine", "--camera", "lwir-filterd"], ["did you mean 'lwir-filtered'"]),
        (["{}/fine", "--config", "{}/typo.yaml"], ["did you mean 'air_temp_c'"]),
        (["{}/fine", "--model", "{}/damaged"], ["finder.onnx is damaged"]),
        (["{}/fine", "--model", "{}/swapped"], ["not this release's 'finder'"]),
        (["{}/fine", "--register", "{}/notes.mp4"], ["cannot be opened as a leak register"]),
    ],
)
def test_unusable_input_gets_one_message(unusable, tmp_path, arguments, words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)

    arguments = [argument.format(unusable) for argument in arguments]
    done = gasleak("analyze", *arguments, "--out", tmp_path / "out", preexec_fn=cap, timeout=60)
    assert_refused(done, *words)
    assert done.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_doctor_says_what_can_be_done_and_what_would_mend_the_rest(bag, unusable):
    whole = gasleak("doctor", bag).stdout
    assert "Can detect: yes\nCan grade: yes\nCan locate: yes" in whole
    assert "30.0 Hz" in whole
    bare = gasleak("doctor", unusable / "fine").stdout
    assert "Can detect: yes" in bare
    for mend in ("give camera", "air_temp_c", "--fps", "hfov_deg"):
        assert mend in bare
