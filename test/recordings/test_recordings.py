import shutil
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from gasleak_ros.errors import InputError
from gasleak_ros.messages import Role, observe
from gasleak_ros.recordings import bag_writer
from gasleak_ros.recordings.bag_files import Topic
from gasleak_ros.recordings.bag_topics import assign_roles
from gasleak_ros.recordings.bag_writer import BagWriter, write_bag
from gasleak_ros.recordings.message_types import STORE, make
from gasleak_ros.recordings.opener import open_recording
from gasleak_ros.recordings.to_messages import header, image_message
from gasleak_ros.recordings.video_writer import write_video
from support import frames, recording

IMAGE = "sensor_msgs/msg/Image"


def assert_holds(path, expected, **options):
    opened = open_recording(path, **options)
    read = list(opened.frames_only())
    assert len(read) == len(expected)
    for one, other in zip(read, expected, strict=True):
        np.testing.assert_array_equal(one.pixels, other.pixels)
        assert one.time_s - read[0].time_s == pytest.approx(
            other.time_s - expected[0].time_s, abs=1e-3
        )
    return opened.notices


@pytest.mark.parametrize("part", ["", "halt.mcap", "metadata.yaml"])
def test_a_bag_as_its_folder_or_a_file(bag, part):
    assert not assert_holds(bag / part, frames())


@pytest.mark.parametrize("mode", ["NONE", "FILE", "MESSAGE"])
def test_sqlite3_bags(tmp_path, mode):
    writer = rosbag2.Writer(tmp_path / "bag", version=8)
    writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    with writer:
        topic = writer.add_connection("/ir", IMAGE, typestore=STORE)
        odd = writer.add_connection("/odd", "odd_msgs/msg/Odd", msgdef="int8 x", rihs01="RIHS01_0")
        for frame in frames()[:5]:
            writer.write(topic, frame.stamp_ns, bag_writer.serialise(image_message(frame)))
            writer.write(odd, frame.stamp_ns, b"?")
    assert_holds(tmp_path / "bag", frames()[:5])
    assert open_recording(tmp_path / "bag").topics == {"/ir": "image", "/odd": "skipped"}


def test_a_ros_1_bag(tmp_path):
    store = get_typestore(Stores.ROS1_NOETIC)
    with rosbag1.Writer(tmp_path / "old.bag") as writer:
        topic = writer.add_connection("/ir", IMAGE, typestore=store)
        for frame in frames()[:5]:
            data = STORE.cdr_to_ros1(bag_writer.serialise(image_message(frame)), IMAGE)
            writer.write(topic, frame.stamp_ns, data)
    assert_holds(tmp_path / "old.bag", frames()[:5])


def test_twelve_zstd_parts_without_metadata_are_read_in_order(tmp_path):
    (tmp_path / "split").mkdir()
    for n, frame in enumerate(frames()[:12]):
        write_bag(tmp_path / str(n), [(frame.stamp_ns, frame)])
        packed = zstandard.compress((tmp_path / str(n) / f"{n}.mcap").read_bytes())
        (tmp_path / "split" / f"part_{n}.mcap.zstd").write_bytes(packed)
    assert_holds(tmp_path / "split", frames()[:12])


def test_metadata_that_disagrees_on_qos_hides_no_message(bag, tmp_path):
    metadata = shutil.copytree(bag, tmp_path / "bag") / "metadata.yaml"
    text = metadata.read_text()
    assert "offered_qos_profiles: ''" in text
    metadata.write_text(
        text.replace("offered_qos_profiles: ''", "offered_qos_profiles: '- depth: 3'")
    )
    assert_holds(tmp_path / "bag", frames())


def test_compressed_topics(tmp_path):
    with closing(BagWriter(tmp_path / "bag")) as writer:
        for frame in frames()[:3]:
            png = cv2.imencode(".png", frame.pixels)[1].ravel()
            stamped = header(frame.stamp_ns, "/thermal")
            message = make("sensor_msgs/CompressedImage", stamped, "mono8; png compressed", png)
            writer.write("/ir/compressed", frame.stamp_ns, message)
    assert_holds(tmp_path / "bag", frames()[:3])
    assert next(open_recording(tmp_path / "bag").frames_only()).frame_id == "thermal"


def test_jpeg_is_read_and_flagged_as_lossy():
    jpeg = cv2.imencode(".jpg", frames(bits=8)[0].pixels)[1].ravel()
    message = make("sensor_msgs/CompressedImage", header(1, ""), "jpeg", jpeg)
    frame, flag = observe(Role.IMAGE, "/ir", message, 0)
    assert frame.size == (320, 256)
    assert "lossy" in flag.reason


def test_a_16_bit_video_keeps_its_bits_and_fps_overrides_its_header(tmp_path):
    write_video(
        path := tmp_path / "v.mkv", [(n / 10, f.pixels) for n, f in enumerate(frames())], 10
    )
    assert not assert_holds(path, frames(), fps=30)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    opened = open_recording(path)
    assert 30 < len(list(opened.frames_only())) < 40
    assert "75 frames" in opened.notices[0]


@pytest.mark.parametrize("suffix", [".png", ".TIFF"])
def test_a_folder_with_unpadded_numbers_and_stray_files(tmp_path, suffix):
    for n, frame in enumerate(frames()[:12]):
        cv2.imwrite(str(tmp_path / f"frame{n}{suffix}"), frame.pixels)
    for stray in ("Thumbs.db", "notes.txt", f"._frame1{suffix}"):
        (tmp_path / stray).write_text("stray")
    assert not assert_holds(tmp_path, frames()[:12], fps=30)
    assert not next(open_recording(tmp_path).frames_only()).timed


def topics(**kinds):
    return [
        Topic(name, f"sensor_msgs/msg/{kind}", 1) for kind, names in kinds.items() for name in names
    ]


def test_topics_are_found_by_type_and_then_by_name():
    held = topics(
        Image=["/rgb/image_raw", "/front/thermal/image_raw", "/rgb/depth/image"],
        CompressedImage=["/front/thermal/image_raw/compressed"],
        CameraInfo=["/rgb/camera_info", "/front/thermal/camera_info", "/rgb/depth/camera_info"],
        Temperature=["/imu/temperature", "/env/temperature"],
    )
    assert assign_roles(held, None)[0] == {
        "/front/thermal/image_raw": Role.IMAGE,
        "/front/thermal/camera_info": Role.CAMERA_INFO,
        "/rgb/depth/image": Role.DEPTH,
        "/rgb/depth/camera_info": Role.DEPTH_INFO,
        "/env/temperature": Role.AIR_TEMPERATURE,
    }


def test_another_camera_s_info_is_not_borrowed():
    held = topics(Image=["/rgb/image", "/thermal/image"], CameraInfo=["/rgb/camera_info"])
    assert assign_roles(held, None)[0] == {"/thermal/image": Role.IMAGE}


def test_two_likely_cameras_are_listed():
    held = topics(Image=["/left/thermal", "/right/thermal"])
    with pytest.raises(InputError, match="--topic: /left/thermal, /right/thermal"):
        assign_roles(held, None)
    assert assign_roles(held, "right/thermal")[0] == {"/right/thermal": Role.IMAGE}


def test_camera_info_needs_k_but_not_p():
    lens = recording()[0][-2][1]
    info = replace(bag_writer.ToMessages().convert(1, lens)[1], p=np.zeros(12))
    assert observe(Role.CAMERA_INFO, "/info", info, 0)[0].fx == lens.fx
    (fault,) = observe(Role.CAMERA_INFO, "/info", replace(info, k=np.zeros(9)), 0)
    assert "/info: the camera is uncalibrated" in fault.reason
