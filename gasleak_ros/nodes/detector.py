"""The detector node: subscribes, hands everything to the pipeline, and publishes its leaks."""

from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2, Range, Temperature
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from gasleak_ros.camera.frame import Frame
from gasleak_ros.errors import InputError
from gasleak_ros.messages import Role, observe
from gasleak_ros.nodes.common import ANY_SMALL, DETECTOR_STATUS, LATCHED, SettingsNode, steady_timer
from gasleak_ros.nodes.diagnosis import Diagnosis
from gasleak_ros.nodes.outputs import Outputs
from gasleak_ros.nodes.running import run
from gasleak_ros.nodes.subscription import MatchingSubscription
from gasleak_ros.nodes.worker import Worker
from gasleak_ros.patrol import Patrol
from gasleak_ros.pipeline import Observation
from gasleak_ros.settings import Settings, in_ros_home
from gasleak_ros.srv import ReviewLeak

SENSORS = {
    Role.IMAGE: (Image, CompressedImage),
    Role.CAMERA_INFO: (CameraInfo,),
    Role.AIR_TEMPERATURE: (Temperature,),
    Role.POINTS: (PointCloud2,),
    Role.DEPTH: (Image,),
    Role.DEPTH_INFO: (CameraInfo,),
    Role.RANGE: (Range,),
}
FIXED_QOS = {
    Role.TF: (TFMessage, ANY_SMALL),
    Role.TF_STATIC: (TFMessage, LATCHED),
    Role.CAMERA_PROFILE: (String, LATCHED),
}
CHECK_PERIOD_S = 0.5


class DetectorNode(SettingsNode[Settings]):
    def __init__(self) -> None:
        super().__init__(Settings)
        settings, name = self.settings, self.get_fully_qualified_name()
        register = in_ros_home(settings.register_file) if settings.register_file else None
        self.patrol = Patrol(settings, register, title=name, live_as=name)
        self._outputs = Outputs(self, self.patrol)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._worker = Worker(self._process, settings.queue_frames)
        self._inputs = {
            role: MatchingSubscription(
                self, kinds, role.value, self._hearing(role), settings.queue_frames
            )
            for role, kinds in SENSORS.items()
        }
        for role, (kind, qos) in FIXED_QOS.items():
            self.create_subscription(kind, role.value, self._hearing(role), qos)
        self._diagnosis = Diagnosis(self.patrol, self._worker, self._inputs[Role.IMAGE])
        self.create_service(ReviewLeak, "gasleak/review", self._review)
        steady_timer(self, CHECK_PERIOD_S, self._check)

    def destroy_node(self) -> None:
        self._worker.stop()
        self.patrol.finish()
        self.patrol.keeper.close()
        super().destroy_node()

    def _hearing(self, role: Role) -> Any:
        return partial(self._hear, role, self.resolve_topic_name(role.value))

    def _hear(self, role: Role, topic: str, message: Any) -> None:
        if role is Role.IMAGE:
            self._diagnosis.heard_image()
        for observation in observe(role, topic, message, self.get_clock().now().nanoseconds):
            self._worker.put(observation)

    def _process(self, observation: Observation) -> None:
        changed = self.patrol.feed(observation)
        if isinstance(observation, Frame):
            self._outputs.publish_frame(observation, changed)
            self._outputs.publish_leaks(self.patrol.finish_frame())

    def _review(self, request: Any, response: Any) -> Any:
        try:
            action = request.action.strip().lower()
            response.message = self.patrol.keeper.act(
                request.id, action, request.note, request.days
            )
            response.success = True
        except InputError as error:
            response.message = str(error)
        return response

    def _check(self) -> None:
        if not self._worker.alive:
            raise RuntimeError("the pipeline failed; a detector that sees nothing must not stay up")
        for subscription in self._inputs.values():
            subscription.match()
        self._worker.call_soon(self._outputs.publish_now_and_then)
        status = self._diagnosis.status(self.get_fully_qualified_name() + DETECTOR_STATUS)
        message = DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)


def main() -> None:
    run(DetectorNode)
