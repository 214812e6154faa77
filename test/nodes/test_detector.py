import signal
import subprocess
import threading
from contextlib import ExitStack, closing

import cv2
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import TransformStamped
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from gasleak_ros.msg import LeakDetection, LeakDetectionArray
from gasleak_ros.nodes.common import LATCHED
from gasleak_ros.nodes.player import Player
from gasleak_ros.nodes.processes import node_process
from gasleak_ros.nodes.worker import Worker
from gasleak_ros.recordings.bag_writer import BagWriter, write_bag
from gasleak_ros.recordings.message_types import make
from gasleak_ros.recordings.to_messages import header
from gasleak_ros.srv import ReviewLeak
from support import analyze, frames, gasleak, recording


def statuses(reports):
    return [one for report in reports for one in report.status if "detector" in one.name]


def values(reports):
    return {pair.key: pair.value for status in statuses(reports)[-1:] for pair in status.values}


def test_a_full_size_bag_over_dds_loses_no_frame_and_matches_analyze(ros, tmp_path):
    write_bag(tmp_path / "bag", recording(4, width=640, height=512)[0])
    (expected,) = analyze(tmp_path / "bag", tmp_path / "out")["leaks"]
    detections = ros.collect(LeakDetection, "gasleak/detections")
    reports = ros.collect(DiagnosticArray, "/diagnostics")
    shown = ros.collect(MarkerArray, "gasleak/markers")
    with node_process("detector", queue_frames=120) as detector, node_process("markers") as markers:
        Player(ros.node, tmp_path / "bag" / "bag.mcap").play()
        ros.until(lambda: values(reports).get("frames used") == "120")
        lists = ros.collect(LeakDetectionArray, "gasleak/leaks", LATCHED)
        ros.until(lambda: lists and shown and any("L/min" in m.text for m in shown[-1].markers))
    assert (detector.returncode, markers.returncode) == (0, 0)
    assert values(reports)["frames missing"] == "0"
    assert detections[0].state == LeakDetection.SUSPECTED
    (leak,) = lists[-1].leaks
    at = leak.pose.pose.position
    assert (leak.id, leak.state, leak.header.frame_id) == (expected["id"], leak.CONFIRMED, "map")
    assert leak.header.stamp == detections[-1].header.stamp
    assert leak.rate_lpm == pytest.approx(expected["rate_lpm"], rel=0.05)
    assert (at.x, at.y, at.z) == pytest.approx(expected["position"]["xyz"], abs=0.02)
    assert sum(leak.level_probabilities) == pytest.approx(1, abs=1e-3)


def test_a_best_effort_camera_is_heard_and_operators_can_act(ros, bag, ros_home):
    lists = ros.collect(LeakDetectionArray, "gasleak/leaks", LATCHED)
    with node_process("detector"):
        Player(ros.node, bag / "halt.mcap", reliable=False).play()
        ros.until(lambda: lists and lists[-1].leaks and lists[-1].leaks[0].level)
        assert not ros.call(ReviewLeak, "gasleak/review", id="L-0404", action="dismiss").success
        assert ros.call(ReviewLeak, "gasleak/review", id="L-0001", action="dismiss").success
        ros.until(lambda: lists[-1].leaks[0].review == "dismissed")
        assert gasleak("leaks", "repaired", "1").returncode == 0
        ros.until(lambda: lists[-1].leaks[0].review == "repaired")
    assert (ros_home / "gasleak" / "leaks.db").exists()


def test_compressed_images_and_lost_frames(ros, tmp_path):
    with closing(BagWriter(tmp_path / "bag")) as writer:
        for frame in (one for n, one in enumerate(frames()) if n % 3 != 2):
            png = cv2.imencode(".png", frame.pixels)[1].ravel()
            message = make("sensor_msgs/CompressedImage", header(frame.stamp_ns, "ir"), "png", png)
            writer.write("/ir", frame.stamp_ns, message)
    detections = ros.collect(LeakDetection, "gasleak/detections")
    reports = ros.collect(DiagnosticArray, "/diagnostics")
    with node_process("detector"):
        Player(ros.node, tmp_path / "bag" / "bag.mcap").play()
        ros.until(lambda: any("lost" in status.message for status in statuses(reports)))
    assert (detections[-1].level, detections[-1].pose_valid) == (0, False)
    assert "no camera profile" in detections[-1].ungraded_because


@pytest.mark.parametrize("register", ["leaks.db", ""])
def test_two_detectors_feed_one_list_with_no_clash(ros, bag, register):
    lists = ros.collect(LeakDetectionArray, "gasleak/leaks", LATCHED)
    with ExitStack() as stack:
        for name in ("left", "right"):
            rename = "-r", f"__node:={name}_detector"
            stack.enter_context(
                node_process("detector", *rename, register_file=register, map_name=name)
            )
        ros.until(lambda: len({one.detector for one in lists}) == 2)
        Player(ros.node, bag / "halt.mcap").play()
        ros.until(lambda: len({leak.id for leak in lists[-1].leaks if leak.level}) == 2)


def test_silence_is_an_error_even_with_the_clock_stopped_and_parameters_behave(ros):
    reports = ros.collect(DiagnosticArray, "/diagnostics")

    def set_to(name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return ros.call(SetParameters, "/bot/detector/set_parameters", parameters=[change]).results[
            0
        ]

    with node_process(
        "detector", "-r", "__ns:=/bot", use_sim_time=True, silence_s=600, range_m=2
    ) as node:
        assert set_to("silence_s", 0.2).successful
        assert not set_to("suspect_score", 7.0).successful
        assert not set_to("camera", "boson").successful
        (about,) = ros.call(
            DescribeParameters, "/bot/detector/describe_parameters", names=["range_m"]
        ).descriptors
        ros.until(lambda: any(one.level == DiagnosticStatus.ERROR for one in statuses(reports)))
        node.send_signal(signal.SIGTERM)
        assert node.wait(30) == 0
    assert "no images on /bot/image" in statuses(reports)[-1].message
    assert ("metres" in about.description, about.floating_point_range[0].to_value) == (True, 100)


@pytest.mark.parametrize(
    ("parameters", "words"),
    [({"camra": "boson"}, "did you mean 'camera'"), ({"range_m": -1.0}, "range_m")],
)
def test_a_bad_parameter_gets_one_message(ros, parameters, words):
    with node_process("detector", output=subprocess.PIPE, **parameters) as node:
        errors = node.communicate(timeout=60)[1].decode()
    assert node.returncode == 2
    assert words in errors
    assert "Traceback" not in errors


def test_transforms_at_500_hz_cost_no_frame_and_no_heartbeat(ros, bag):
    reports, played = ros.collect(DiagnosticArray, "/diagnostics"), threading.Event()
    publisher = ros.node.create_publisher(TFMessage, "/tf", 100)

    def flood():
        wheel = TransformStamped(child_frame_id="wheel")
        wheel.header.frame_id = "base_link"
        while not played.wait(0.002):
            wheel.header.stamp = ros.node.get_clock().now().to_msg()
            publisher.publish(TFMessage(transforms=[wheel]))

    with node_process("detector", queue_frames=75):
        player = Player(ros.node, bag / "halt.mcap")
        (thread := threading.Thread(target=flood)).start()
        try:
            player.play()
            # Only a heartbeat sent during the flood can say so.
            ros.until(lambda: values(reports).get("frames used") == "75")
        finally:
            played.set()
            thread.join()
    assert values(reports)["frames missing"] == "0"


def test_the_queue_drops_the_oldest_frames_and_counts_them():
    handled, busy, go = [], threading.Event(), threading.Event()
    worker = Worker(
        lambda seen: (busy.set(), go.wait(), handled.append(seen.stamp_ns)), max_frames=3
    )
    worker.put(frames()[0])
    busy.wait()
    for frame in frames()[1:10]:
        worker.put(frame)
    go.set()
    worker.stop()
    assert handled == [frames()[n].stamp_ns for n in (0, 7, 8, 9)]
    assert worker.dropped_frames == 6
