"""The detector's publishers. They are called from the pipeline's thread."""

from rclpy.node import Node

from gasleak_ros.camera.frame import Frame
from gasleak_ros.msg import Coverage, LeakDetection, LeakDetectionArray, LeakView
from gasleak_ros.nodes.common import LATCHED, LATEST, blank
from gasleak_ros.patrol import Patrol
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.report import ros_messages
from gasleak_ros.report.text import describe


class Outputs:
    def __init__(self, node: Node, patrol: Patrol) -> None:
        self._node, self._patrol, self._name = node, patrol, node.get_fully_qualified_name()
        self._detections = node.create_publisher(LeakDetection, "gasleak/detections", 50)
        self._leaks = node.create_publisher(LeakDetectionArray, "gasleak/leaks", LATEST)
        self._coverage = node.create_publisher(Coverage, "gasleak/coverage", LATEST)
        self._view = node.create_publisher(LeakView, "~/view", 10)
        self._own: dict[str, LeakDetection] = {}
        self._others: dict[str, list[LeakDetection]] = {}
        self._others_changed = False
        self._route_shown: object = None
        # Each detector lists the others' leaks too, so that every list on the topic is whole.
        node.create_subscription(LeakDetectionArray, "gasleak/leaks", self._hear_list, LATCHED)
        self._publish_list()

    def publish_leaks(self, changed: list[Leak]) -> list[LeakDetection]:
        messages = [ros_messages.detection(blank, leak, self._name) for leak in changed]
        for leak, message in zip(changed, messages, strict=True):
            self._detections.publish(message)
            self._note(leak, message)
        if changed:
            self._publish_list()
        return messages

    def publish_frame(self, frame: Frame, changed: list[Leak]) -> None:
        messages = self.publish_leaks(changed)
        if self._patrol.look_due() and self._view.get_subscription_count():
            self._view.publish(ros_messages.view(blank, self._patrol, frame, messages))

    def publish_now_and_then(self) -> None:
        reviewed = self._patrol.refresh_reviews()
        for leak in reviewed:
            self._note(leak, ros_messages.detection(blank, leak, self._name))
        if reviewed or self._others_changed:
            self._publish_list()
        waypoints = self._patrol.pipeline.route.waypoints
        route = waypoints and (waypoints[-1].time_s, waypoints[-1].clear)
        if route and route != self._route_shown and self._coverage.get_subscription_count():
            self._route_shown, now_ns = route, self._node.get_clock().now().nanoseconds
            self._coverage.publish(ros_messages.coverage(blank, self._patrol, self._name, now_ns))

    def _note(self, leak: Leak, message: LeakDetection) -> None:
        before = self._own.get(leak.id)
        if before is None or (before.state, before.level) != (message.state, message.level):
            self._node.get_logger().info(describe(leak))
        self._own[leak.id] = message
        if leak.state is State.WITHDRAWN:
            del self._own[leak.id]

    def _hear_list(self, message: LeakDetectionArray) -> None:
        if message.detector != self._name:
            theirs = [leak for leak in message.leaks if leak.detector == message.detector]
            before = self._others.get(message.detector, [])
            self._others_changed |= _versions(theirs) != _versions(before)
            self._others = self._others | {message.detector: theirs}

    def _publish_list(self) -> None:
        self._others_changed = False
        others = {leak.id: leak for leaks in self._others.values() for leak in leaks}
        message = LeakDetectionArray(detector=self._name, leaks=list((others | self._own).values()))
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._leaks.publish(message)


def _versions(leaks: list[LeakDetection]) -> list[object]:
    return [(leak.id, leak.header.stamp, leak.review) for leak in leaks]
