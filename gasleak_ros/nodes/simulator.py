"""The simulator node: a patrol robot that obeys the guard, sends /clock, and exits at the end."""

import json
import time
from typing import Any

from geometry_msgs.msg import TwistStamped
from nav2_msgs.msg import SpeedLimit
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

from gasleak_ros.camera.frame import Frame
from gasleak_ros.nodes.common import LATCHED, SettingsNode, message_class, steady_timer
from gasleak_ros.nodes.running import run
from gasleak_ros.recordings.message_types import serialise
from gasleak_ros.recordings.to_messages import LATCHED_TOPICS, ToMessages
from gasleak_ros.report.ros_messages import set_time
from gasleak_ros.settings import SimulatorSettings
from gasleak_ros.simulate.patrol import Driver, patrol_scenario
from gasleak_ros.simulate.robot import Robot

# The detector's own names, so that the two meet with no remapping.
TOPICS = {
    "/thermal/image_raw": "image",
    "/thermal/camera_info": "camera_info",
    "/thermal/camera_profile": "camera_profile",
    "/air_temperature": "air_temperature",
    "/points": "points",
}
# It stands until something looks at its images, and then until that has seen its first ones.
SETTLING_S = 1.5


class SimulatorNode(SettingsNode[SimulatorSettings]):
    def __init__(self) -> None:
        super().__init__(SimulatorSettings)
        self.finished = False
        self._driver = Driver(self.settings)
        self._robot = Robot(scenario := patrol_scenario(self.settings))
        self._observations = self._robot.observations(time.time_ns(), self._driver.pose_at)
        self._to_messages = ToMessages()
        self._topics: dict[str, Any] = {}
        self._unwatched_s = 0.0
        self._clock_publisher = self.create_publisher(Clock, "/clock", 10)
        self._truth = self.create_publisher(String, "gasleak/truth", LATCHED)
        self._truth.publish(String(data=json.dumps(self._robot.truth())))
        self.create_subscription(SpeedLimit, "speed_limit", self._hear_limit, 10)
        self.create_subscription(TwistStamped, "gasleak/hold", lambda _: self._driver.hold(), 10)
        steady_timer(self, 1 / scenario.conditions.fps, self._send_frame)

    def _hear_limit(self, message: SpeedLimit) -> None:
        per_unit = self.settings.cruise_m_s / 100 if message.percentage else 1
        self._driver.limit_m_s = message.speed_limit * per_unit or None

    def _send_frame(self) -> None:
        if "image" not in self._topics or not self._topics["image"].get_subscription_count():
            self._unwatched_s = self._driver.time_s
        if not self._driver.travelled_m and self._driver.time_s - self._unwatched_s < SETTLING_S:
            self._driver.hold()
        for time_ns, observation in self._observations:
            topic, message = self._to_messages.convert(time_ns, observation)
            self._publisher(topic, message).publish(serialise(message))
            if isinstance(observation, Frame):
                set_time((clock := Clock()).clock, time_ns)
                self._clock_publisher.publish(clock)
                return
        if not self.finished:
            self.get_logger().info(f"patrol finished after {self._driver.time_s:.0f} s")
        self.finished = True

    def _publisher(self, topic: str, message: Any) -> Any:
        name = TOPICS.get(topic, topic)
        if name not in self._topics:
            qos = LATCHED if topic in LATCHED_TOPICS else 30
            self._topics[name] = self.create_publisher(
                message_class(message.__msgtype__), name, qos
            )
        return self._topics[name]


def main() -> None:
    run(SimulatorNode)
