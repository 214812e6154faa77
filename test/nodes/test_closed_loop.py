import json
from contextlib import ExitStack

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TransformStamped, Twist, TwistStamped
from nav2_msgs.msg import CostmapFilterInfo, SpeedLimit
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from gasleak_ros.msg import LeakDetection
from gasleak_ros.nodes.common import LATCHED, blank
from gasleak_ros.nodes.processes import node_process
from gasleak_ros.report.ros_messages import detection
from support import leak, off_by_m


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


def patrol(ros, **simulator):
    heard = {
        "detections": ros.collect(LeakDetection, "gasleak/detections"),
        "limits": ros.collect(SpeedLimit, "speed_limit"),
        "holds": ros.collect(TwistStamped, "gasleak/hold"),
        "alarms": ros.collect(Bool, "gasleak/alarm", LATCHED),
        "poses": ros.collect(PoseStamped, "gasleak/inspection_pose"),
        "truth": ros.collect(String, "gasleak/truth", LATCHED),
    }
    with ExitStack() as stack:
        nodes = [
            stack.enter_context(node_process(name, use_sim_time=True))
            for name in ("detector", "guard")
        ]
        assert stack.enter_context(node_process("simulator", **simulator)).wait(240) == 0
    assert [node.returncode for node in nodes] == [0, 0]
    return heard


def test_the_robot_slows_holds_grades_and_finishes(ros):
    heard = patrol(ros)
    leaks = {one.id: one for one in heard["detections"] if one.state == LeakDetection.CONFIRMED}
    holes = json.loads(heard["truth"][0].data)["leaks"]
    assert len(leaks) == len(holes) == 2
    for found, hole in zip(leaks.values(), holes, strict=True):
        at = found.pose.pose.position
        assert off_by_m((at.x, at.y, at.z), hole) < 0.2
        assert found.level
        suspected_s = next(seconds(one) for one in heard["detections"] if one.id == found.id)
        assert any(
            0 <= seconds(one) - suspected_s <= 1 for one in heard["limits"] if one.speed_limit
        )
    assert np.count_nonzero(np.diff([seconds(one) for one in heard["holds"]]) > 1) == 1  # two stops
    assert heard["alarms"][-1].data
    assert heard["poses"][-1].header.frame_id == "map"
    assert heard["limits"][-1].speed_limit == 0  # lifted


def test_a_leak_free_patrol_is_never_held(ros):
    heard = patrol(ros, leaks=0, length_m=5.0)
    assert not heard["holds"]
    assert [alarm.data for alarm in heard["alarms"]] == [False]


def test_killing_the_detector_slows_the_robot_until_it_is_back(ros):
    limits = ros.collect(SpeedLimit, "speed_limit")

    def becomes(slow):
        limits.clear()
        ros.until(lambda: limits and bool(limits[-1].speed_limit) == slow)

    with (
        node_process("guard", use_sim_time=True),
        node_process("simulator", leaks=0, length_m=100.0, image_width=160),
    ):
        becomes(slow=True)
        with node_process("detector", use_sim_time=True) as detector:
            becomes(slow=False)
            detector.kill()
        becomes(slow=True)
        with node_process("detector", use_sim_time=True):
            becomes(slow=False)


def announce(ros):
    """A function that reports a leak 3 m from a robot standing at (2, 5)."""
    detections = ros.node.create_publisher(LeakDetection, "gasleak/detections", 10)
    placed = TransformStamped(child_frame_id="base_link")
    placed.header.frame_id, placed.transform.translation.x, placed.transform.translation.y = (
        "map",
        2.0,
        5.0,
    )
    ros.node.create_publisher(TFMessage, "/tf_static", LATCHED).publish(
        TFMessage(transforms=[placed])
    )
    return lambda: detections.publish(detection(blank, leak(xyz=(5, 5, 1)), "/detector"))


def test_a_restarted_guard_still_knows_the_alarm(ros):
    alarms, holds = ros.collect(Bool, "gasleak/alarm", LATCHED), ros.collect(Twist, "gasleak/hold")
    with node_process("guard", stamped_twist=False) as guard:
        ros.until(lambda: holds and alarms and alarms[-1].data, announce(ros))
        guard.kill()
    alarms.clear()
    with node_process("guard"):
        assert ros.until(lambda: alarms)[0].data
        assert "L-0001" in ros.call(Trigger, "gasleak/acknowledge").message
        ros.until(lambda: not alarms[-1].data)


def test_an_advisory_guard_only_reports(ros):
    limits, holds = (
        ros.collect(SpeedLimit, "speed_limit"),
        ros.collect(TwistStamped, "gasleak/hold"),
    )
    reports = ros.collect(DiagnosticArray, "/diagnostics")
    with node_process("guard", advisory=True):
        ros.until(
            lambda: any("holding for" in one.status[0].message for one in reports), announce(ros)
        )
    assert limits + holds == []


def test_the_keepout_mask_has_the_map_s_geometry(ros):
    grid = OccupancyGrid(data=[0] * 100 * 120)
    grid.header.frame_id, grid.info.resolution, grid.info.width, grid.info.height = (
        "map",
        0.1,
        120,
        100,
    )
    ros.node.create_publisher(OccupancyGrid, "map", LATCHED).publish(grid)
    masks = ros.collect(OccupancyGrid, "gasleak/keepout_mask", LATCHED)
    infos = ros.collect(CostmapFilterInfo, "gasleak/keepout_info", LATCHED)
    with node_process("guard", level_actions=["keep_out"] * 6):
        ros.until(lambda: masks and any(masks[-1].data), announce(ros))
    cells = np.reshape(masks[-1].data, (100, 120))
    assert (cells[50, 50], cells[50, 20]) == (100, 0)
    assert np.count_nonzero(cells) * 0.01 == pytest.approx(np.pi * 1.5**2, rel=0.15)
    assert (infos[0].filter_mask_topic, infos[0].multiplier) == ("/gasleak/keepout_mask", 1)


def test_a_hold_that_nothing_obeys_is_warned_of(ros):
    reports = ros.collect(DiagnosticArray, "/diagnostics")

    def latest():
        return reports[-1].status[0].message if reports else ""

    with node_process("guard"):
        report_leak = announce(ros)
        ros.until(lambda: "nothing subscribes to /gasleak/hold" in latest(), report_leak)
        holds = ros.collect(TwistStamped, "gasleak/hold")
        ros.until(lambda: holds and "nothing subscribes" not in latest(), report_leak)
    assert "holding for" in latest()
