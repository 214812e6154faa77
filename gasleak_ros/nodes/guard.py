"""The guard node: turns the state machine's decisions into Nav2's and twist_mux's terms."""

from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav2_msgs.msg import SpeedLimit
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from gasleak_ros.locate.pose import Pose
from gasleak_ros.locate.transforms import Transform, TransformTree
from gasleak_ros.messages import Role, nanoseconds, observe
from gasleak_ros.msg import LeakDetection, LeakDetectionArray
from gasleak_ros.navigation.guard import Command, Guard, Leak
from gasleak_ros.navigation.places import inspection_pose
from gasleak_ros.nodes.common import (
    ANY_SMALL,
    DETECTOR_STATUS,
    LATCHED,
    LATEST,
    SettingsNode,
    steady_timer,
)
from gasleak_ros.nodes.guard_memory import GuardMemory
from gasleak_ros.nodes.keepout import Keepout
from gasleak_ros.nodes.running import run
from gasleak_ros.settings import GuardSettings, in_ros_home

PERIOD_S = 0.1
REPORT_STEPS = 5
# Nav2 takes a limit of 0 to mean that there is none.
NO_LIMIT = 0.0
LIFT_REPEATS = 5
POSE_AGE_NS = 2 * 10**9


class GuardNode(SettingsNode[GuardSettings]):
    def __init__(self) -> None:
        super().__init__(GuardSettings)
        name = self.get_fully_qualified_name()
        self._memory = GuardMemory(in_ros_home(name.strip("/").replace("/", ".") + ".json"))
        self._guard = Guard(self.settings, self._memory.load())
        self._tree = TransformTree()
        self._cameras: dict[str, str] = {}  # optical frames, by detector
        self._detectors: dict[str, str] = {}  # by leak
        self._steps, self._lifts_left = 0, 0
        self._command: Command | None = None

        self._twist = TwistStamped if self.settings.stamped_twist else Twist
        self._limit = self.create_publisher(SpeedLimit, "speed_limit", 10)
        self._hold = self.create_publisher(self._twist, "gasleak/hold", 10)
        self._alarm = self.create_publisher(Bool, "gasleak/alarm", LATEST)
        self._inspection = self.create_publisher(PoseStamped, "gasleak/inspection_pose", LATEST)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._keepout = Keepout(self, self.settings)

        self.create_subscription(LeakDetection, "gasleak/detections", self._hear_leak, 50)
        self.create_subscription(LeakDetectionArray, "gasleak/leaks", self._hear_list, LATCHED)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._hear_diagnostics, ANY_SMALL)
        for role, qos in ((Role.TF, ANY_SMALL), (Role.TF_STATIC, LATCHED)):
            self.create_subscription(
                TFMessage, role.value, lambda m, role=role: self._hear_tf(role, m), qos
            )
        self._serve("gasleak/acknowledge", self._guard.acknowledge, "acknowledged")
        self._serve("gasleak/release", self._guard.release, "released")
        steady_timer(self, PERIOD_S, self._step)

    def destroy_node(self) -> None:
        if self._lifts_left:  # a limit never expires, and nobody else would lift it
            self._publish_limit(NO_LIMIT)
        super().destroy_node()

    def _now_s(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _serve(self, name: str, act: Any, done: str) -> None:
        def answer(_request: Any, response: Any) -> Any:
            response.success, response.message = True, f"{done}: {', '.join(act()) or 'nothing'}"
            self._step()
            return response

        self.create_service(Trigger, name, answer)

    def _hear_leak(self, message: LeakDetection, in_view: bool = True) -> None:
        raised = nanoseconds(message.raised)
        if message.state == LeakDetection.WITHDRAWN:
            self._guard.withdraw(message.id, raised)
            return
        at, size = message.pose.pose.position, np.array(message.image_size)
        located = message.pose_valid and np.isfinite([at.x, at.y, at.z]).all()
        leak = Leak(
            id=message.id,
            raised=raised,
            confirmed=message.state == LeakDetection.CONFIRMED,
            level=message.level,
            frame=message.header.frame_id,
            xyz_m=(at.x, at.y, at.z) if located else None,
            off_centre=abs(2 * float(message.source_pixel[0]) / size[0] - 1) if size[0] else 0,
            reviewed=message.review not in ("", "open"),
            dismissed=message.review == "dismissed"
            or (message.review == "repaired" and not in_view),
        )
        self._detectors[leak.id] = message.detector
        self._guard.hear_leak(leak, self._now_s(), in_view)

    def _hear_list(self, message: LeakDetectionArray) -> None:
        """For leaks confirmed while the guard was down, and for operators' reviews."""
        for leak in message.leaks:
            own = leak.detector == message.detector  # a copy of another's leak may be stale
            if own and leak.state == LeakDetection.CONFIRMED:
                self._hear_leak(leak, in_view=False)

    def _hear_diagnostics(self, message: DiagnosticArray) -> None:
        below = self.get_namespace().rstrip("/") + "/"
        for status in message.status:
            if status.name.endswith(DETECTOR_STATUS) and status.name.startswith(below):
                values = {pair.key: pair.value for pair in status.values}
                name = status.name.removesuffix(DETECTOR_STATUS)
                self._cameras[name] = values.get("camera frame", "")
                self._guard.hear_detector(name, values.get("blind") != "False", self._now_s())

    def _hear_tf(self, role: Role, message: TFMessage) -> None:
        for transform in observe(role, role.value, message, self.get_clock().now().nanoseconds):
            if isinstance(transform, Transform):
                self._tree.add(transform)

    def _robot(self, frame: str) -> Pose | None:
        now_ns = self.get_clock().now().nanoseconds
        return self._tree.lookup(frame, self.settings.base_frame, now_ns, hold_ns=POSE_AGE_NS)

    def _step(self) -> None:
        frames = {leak.frame for leak in self._guard.leaks.values() if leak.xyz_m}
        robots = {frame: robot for frame in frames if (robot := self._robot(frame))}
        places = {frame: tuple(robot.translation_m.tolist()) for frame, robot in robots.items()}
        command, before = self._guard.step(self._now_s(), places), self._command
        self._command, self._steps = command, self._steps + 1
        self._memory.save(self._guard.leaks.values())

        if before is None or command.alarm != before.alarm:
            self._alarm.publish(Bool(data=command.alarm))
        if before is None or command.reasons != before.reasons:
            self.get_logger().info("; ".join(command.reasons) or "carrying on")
        self._steer(command)
        if self._steps % REPORT_STEPS == 0:
            self._keepout.update([] if self.settings.advisory else command.keep_out, robots)
            self._report(command)
        if (leak := command.inspect) and leak.xyz_m and leak.frame in robots:
            self._suggest(leak, robots[leak.frame])

    def _steer(self, command: Command) -> None:
        if command.limit_m_s and not self.settings.advisory:
            # Repeated, since controllers drop a limit on a new goal.
            self._lifts_left = LIFT_REPEATS
            self._publish_limit(command.limit_m_s)
        elif self._lifts_left:
            self._lifts_left -= 1
            self._publish_limit(NO_LIMIT)
        if command.hold and not self.settings.advisory:
            self._hold.publish(
                self._stamped(TwistStamped()) if self._twist is TwistStamped else Twist()
            )

    def _publish_limit(self, limit_m_s: float) -> None:
        self._limit.publish(
            self._stamped(SpeedLimit(percentage=False, speed_limit=float(limit_m_s)))
        )

    def _stamped(self, message: Any) -> Any:
        message.header.stamp = self.get_clock().now().to_msg()
        message.header.frame_id = self.settings.base_frame
        return message

    def _suggest(self, leak: Leak, robot: Pose) -> None:
        optical = self._cameras.get(self._detectors.get(leak.id, ""), "")
        now_ns = self.get_clock().now().nanoseconds
        camera = self._tree.lookup(self.settings.base_frame, optical, now_ns, hold_ns=POSE_AGE_NS)
        x, y, yaw = inspection_pose(robot, camera, np.array(leak.xyz_m), self.settings.stand_off_m)
        message = self._stamped(PoseStamped())
        message.header.frame_id, pose = leak.frame, message.pose
        pose.position.x, pose.position.y = x, y
        pose.orientation.z, pose.orientation.w = float(np.sin(yaw / 2)), float(np.cos(yaw / 2))
        self._inspection.publish(message)

    def _report(self, command: Command) -> None:
        warnings = [*command.reasons, *filter(None, [self._memory.fault, self._keepout.fault])]
        if command.hold and not self.settings.advisory and not self._hold.get_subscription_count():
            warnings.append(
                f"nothing subscribes to {self._hold.topic_name}, so the robot is not held"
            )
        level = DiagnosticStatus.WARN if warnings else DiagnosticStatus.OK
        text = "; ".join(["gas alarm"] * command.alarm + warnings) or "carrying on"
        status = DiagnosticStatus(
            name=f"{self.get_fully_qualified_name()}: gas guard",
            level=DiagnosticStatus.ERROR if command.alarm else level,
            message=f"advisory: {text}" if self.settings.advisory else text,
        )
        self._diagnostics.publish(self._stamped(DiagnosticArray(status=[status])))


def main() -> None:
    run(GuardNode)
