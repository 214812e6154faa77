"""These need packages that the ROS wheels lack, and skip without them."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from sensor_msgs.msg import Image

from gasleak_ros.camera.decode import decode_raw
from gasleak_ros.msg import LeakDetection
from gasleak_ros.nodes.player import Player
from gasleak_ros.nodes.processes import node_process
from support import ROOT

LAUNCH = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
arguments = [argument.split(":=") for argument in sys.argv[2:]]
service = LaunchService(noninteractive=True)
included = IncludeLaunchDescription(sys.argv[1], launch_arguments=arguments)
service.include_launch_description(LaunchDescription([included]))
sys.exit(service.run())
"""


@contextmanager
def launched(name, *arguments):
    pytest.importorskip("launch_ros")
    command = [sys.executable, "-c", LAUNCH, ROOT / "launch" / name, *arguments]
    with subprocess.Popen(command, cwd="/") as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def test_the_robot_s_launch_file_needs_a_known_camera(ros):
    for arguments in ((), ("camera:=kodak",)):
        with launched("robot.launch.py", *arguments) as process:
            assert process.wait(60) == 1


def test_the_robot_s_launch_file_remaps_into_a_namespace(ros, bag):
    detections = ros.collect(LeakDetection, "/bot/gasleak/detections")
    inputs = "image", "camera_info", "camera_profile", "air_temperature", "points"
    with launched(
        "robot.launch.py",
        "camera:=lwir-filtered",
        "namespace:=bot",
        *(f"{n}:=/{n}" for n in inputs),
    ):
        Player(ros.node, bag / "halt.mcap").play()
        ros.until(lambda: detections and detections[-1].level)


def test_the_demo_s_launch_file(ros):
    detections = ros.collect(LeakDetection, "gasleak/detections")
    with launched("demo.launch.py", "rviz:=false"):
        ros.until(lambda: detections and detections[-1].level)


def test_the_overlay_tints_the_plume(ros, bag):
    pytest.importorskip("message_filters")
    pytest.importorskip("cv_bridge")
    drawn = ros.collect(Image, "gasleak/overlay")
    with node_process("detector"), node_process("overlay"):
        ros.until(
            lambda: (
                ros.node.count_subscribers("image") and ros.node.count_subscribers("detector/view")
            )
        )
        Player(ros.node, bag / "halt.mcap").play()
        ros.until(lambda: len(drawn) > 5)
    blue, red = (bytes(drawn[-1].data[channel::3]) for channel in (0, 2))
    assert sum(r > b + 40 for r, b in zip(red, blue, strict=True)) > 500
    assert decode_raw(drawn[0]).shape == (512, 640)
