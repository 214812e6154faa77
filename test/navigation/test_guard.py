import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gasleak_ros.locate.pose import OPTICAL_IN_BODY, Pose
from gasleak_ros.navigation.guard import Guard, Leak
from gasleak_ros.navigation.places import FloorPlan, inspection_pose, keepout_mask
from gasleak_ros.settings import GuardSettings


class Patrolling:
    def __init__(self, remembered=None, **settings):
        self.guard, self.time_s = Guard(GuardSettings(**settings), remembered), 0.0

    def run(self, seconds, leak=None, x=0.0, blind=False, **fields):
        """The commands, ten a second."""
        commands = []
        for _ in range(round(10 * seconds)):
            self.time_s += 0.1
            if blind is not None:
                self.guard.hear_detector("/detector", blind, self.time_s)
            if leak:
                news = {
                    "confirmed": True,
                    "level": 2,
                    "frame": "map",
                    "xyz_m": (3, 0.5, 1),
                } | fields
                self.guard.hear_leak(Leak(id=leak, **news), self.time_s)
            commands.append(self.guard.step(self.time_s, {"map": (x, 0, 0)}))
        return commands


def held_s(commands):
    return sum(command.hold for command in commands) / 10


def test_slow_on_suspicion_hold_to_grade_then_go_on_and_never_stop_twice():
    robot = Patrolling()
    assert robot.run(1)[-1].limit_m_s is None
    suspicious = robot.run(2, "a", confirmed=False)
    assert (suspicious[0].limit_m_s, held_s(suspicious), suspicious[-1].alarm) == (0.15, 0, False)
    confirmed = robot.run(8, "a")
    assert held_s(confirmed) == pytest.approx(5, abs=0.15)
    assert (confirmed[-1].limit_m_s, confirmed[-1].alarm) == (None, True)
    assert held_s(robot.run(8, "a") + robot.run(8, "same hole, new id")) == 0


def test_a_withdrawn_or_vanished_suspicion_lifts_the_limit():
    robot = Patrolling()
    robot.run(1, "a", confirmed=False)
    robot.guard.withdraw("a")
    assert robot.run(0.1)[0].limit_m_s is None
    robot.run(1, "b", confirmed=False)
    assert robot.run(4)[-1].limit_m_s is None


@given(
    st.floats(0, 6), st.sampled_from(["carry_on", "slow", "hold", "keep_out"]), st.integers(0, 6)
)
def test_never_held_within_the_stand_off_and_never_a_limit_of_zero(x, action, level):
    for command in Patrolling(level_actions=[action] * 6).run(7, "a", x, level=level):
        assert not (command.hold and math.dist((x, 0), (3, 0.5)) < 1)
        assert command.limit_m_s != 0


def test_an_unlocated_leak_alarms_and_slows_but_does_not_hold():
    commands = Patrolling().run(10, "a", xyz_m=None, level=0)
    assert (held_s(commands), commands[-1].limit_m_s, commands[-1].alarm) == (0, 0.15, True)


def test_ungraded_counts_as_the_worst_level_and_holds_until_released():
    actions = ["carry_on"] * 5 + ["hold"]
    assert not Patrolling(level_actions=actions).run(20, "a", level=5)[-1].hold
    robot = Patrolling(level_actions=actions)
    assert robot.run(20, "a", level=0)[-1].hold
    assert robot.guard.release() == ["a"]
    assert not robot.run(1, "a", level=0)[-1].hold


def test_the_alarm_is_latched_until_acknowledged_and_comes_back_when_raised_anew():
    robot = Patrolling()
    robot.run(1, "a", raised=1)
    assert robot.run(100, x=50)[-1].alarm
    assert Patrolling(list(robot.guard.leaks.values())).run(0.1)[0].alarm
    robot.guard.acknowledge()
    assert not robot.run(1, "a", raised=1)[-1].alarm
    assert robot.run(1, "a", raised=2)[-1].alarm


def test_a_reused_id_cannot_clear_an_old_alarm():
    robot = Patrolling()
    robot.run(1, "a", raised=1)
    robot.run(1, "a", raised=2, confirmed=False)
    robot.guard.withdraw("a", 2)
    assert robot.run(5)[-1].alarm


def test_a_dismissed_leak_neither_alarms_nor_steers():
    command = Patrolling().run(2, "a", reviewed=True, dismissed=True)[-1]
    assert (command.alarm, command.limit_m_s) == (False, None)


@pytest.mark.parametrize("fault", [True, None], ids=["blind", "silent"])
def test_a_detector_that_cannot_see_slows_the_robot_until_it_recovers(fault):
    robot = Patrolling()
    assert robot.run(1, blind=None)[-1].limit_m_s == 0.15
    robot.run(1)
    commands = robot.run(3, blind=fault)
    assert (commands[3].limit_m_s, commands[-1].limit_m_s) == (None, 0.15)
    assert robot.run(3)[-1].limit_m_s is None


def test_the_inspection_pose_points_a_side_camera_at_the_source():
    left = Pose(np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]) @ OPTICAL_IN_BODY)
    x, y, yaw = inspection_pose(Pose(), left, np.array([5, 1.08, 1]), 1)
    assert (x, y) == pytest.approx((5 - 1.44, 0))
    assert yaw == pytest.approx(math.atan2(1.08, 1.44) - math.pi / 2)


def tunnel(width_m):
    cells = np.full((round(width_m * 10) + 2, 200), 100, np.int8)
    cells[1:-1, 1:-1] = 0
    return FloorPlan(cells, 0.1, Pose())


def test_a_keepout_zone_leaves_room_to_pass_in_a_tunnel():
    mask = keepout_mask(tunnel(2.4), [np.array([10, 0.3, 1])], np.array([3, 1, 0]), 2, 0.35)
    assert mask[3, 100] == 100
    assert (mask[1:-1, 100] == 0).sum() >= 7


def test_a_keepout_zone_never_covers_the_robot():
    robot_m, hall = np.array([10, 5, 0]), tunnel(10)
    assert not keepout_mask(hall, [np.array([10.5, 5, 1])], robot_m, 2, 0.35)[46:55, 96:104].any()
    assert keepout_mask(hall, [np.array([15, 5, 1])], robot_m, 2, 0.35)[50, 131] == 100
