"""The detector node: subscribes, hands everything to the pipeline, and publishes its leaks."""

from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, Range, Temperature
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from gasleak_ros.messages import Role, observe
from gasleak_ros.msg import LeakDetection, LeakDetectionArray
from gasleak_ros.nodes.conversions import to_message
from gasleak_ros.nodes.diagnosis import Diagnosis
from gasleak_ros.nodes.parameters import declare, given_parameters
from gasleak_ros.nodes.running import run
from gasleak_ros.nodes.subscription import LATCHED, MatchingSubscription
from gasleak_ros.nodes.worker import Worker
from gasleak_ros.pipeline import Observation, Pipeline
from gasleak_ros.report.text import describe
from gasleak_ros.settings import make_settings

SENSORS = {
    Role.IMAGE: Image,
    Role.CAMERA_INFO: CameraInfo,
    Role.AIR_TEMPERATURE: Temperature,
    Role.POINTS: PointCloud2,
    Role.DEPTH: Image,
    Role.DEPTH_INFO: CameraInfo,
    Role.RANGE: Range,
}
FIXED_QOS = {
    Role.TF: (TFMessage, QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)),
    Role.TF_STATIC: (TFMessage, LATCHED),
    Role.CAMERA_PROFILE: (String, LATCHED),
}
DIAGNOSTICS_PERIOD_S = 0.5


class DetectorNode(Node):
    def __init__(self) -> None:
        super().__init__("detector", automatically_declare_parameters_from_overrides=True)
        settings = make_settings(given_parameters(self))
        declare(self, settings)
        self.pipeline = Pipeline(settings)
        self._logged: dict[str, Any] = {}

        latest = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._detections = self.create_publisher(LeakDetection, "gasleak/detections", 50)
        self._leaks = self.create_publisher(LeakDetectionArray, "gasleak/leaks", latest)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._publish_leaks()

        self._worker = Worker(self._process, settings.queue_frames)
        self._inputs = {
            role: MatchingSubscription(
                self, kind, role.value, self._hearing(role), settings.queue_frames
            )
            for role, kind in SENSORS.items()
        }
        for role, (kind, qos) in FIXED_QOS.items():
            self.create_subscription(kind, role.value, self._hearing(role), qos)
        self._diagnosis = Diagnosis(self.pipeline, self._worker, self._inputs[Role.IMAGE])
        # On a steady clock, so that silence is still reported when simulated time stops.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(DIAGNOSTICS_PERIOD_S, self._check, clock=steady)

    def destroy_node(self) -> None:
        self._worker.stop()
        super().destroy_node()

    def _hearing(self, role: Role) -> Any:
        return partial(self._hear, role, self.resolve_topic_name(role.value))

    def _hear(self, role: Role, topic: str, message: Any) -> None:
        if role is Role.IMAGE:
            self._diagnosis.heard_image()
        for observation in observe(role, topic, message, self.get_clock().now().nanoseconds):
            self._worker.put(observation)

    def _process(self, observation: Observation) -> None:
        changed = self.pipeline.feed(observation)
        for leak in changed:
            self._detections.publish(to_message(leak))
            news = leak.state, leak.grade and leak.grade.level
            if self._logged.get(leak.id) != news:
                self._logged[leak.id] = news
                self.get_logger().info(describe(leak))
        if changed:
            self._publish_leaks()

    def _publish_leaks(self) -> None:
        leaks = self.pipeline.book.leaks
        self._logged = {leak.id: self._logged.get(leak.id) for leak in leaks}
        message = LeakDetectionArray(leaks=[to_message(leak) for leak in leaks])
        message.header.stamp = self.get_clock().now().to_msg()
        self._leaks.publish(message)

    def _check(self) -> None:
        if not self._worker.alive:
            raise RuntimeError("the pipeline failed; a detector that sees nothing must not stay up")
        for subscription in self._inputs.values():
            subscription.match()
        status = self._diagnosis.status(f"{self.get_fully_qualified_name()}: gas detection")
        message = DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)


def main() -> None:
    run(DetectorNode)
