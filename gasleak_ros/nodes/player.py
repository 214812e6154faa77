"""Plays a bag's stored messages over DDS in real time, for where `ros2 bag` is not installed."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from gasleak_ros.errors import InputError
from gasleak_ros.messages import Role
from gasleak_ros.nodes.common import LATCHED, message_class
from gasleak_ros.recordings.bag_files import list_topics, read_messages
from gasleak_ros.recordings.bag_topics import assign_roles

DISCOVERY_S = 30.0
# Until a subscriber has matched the publishers' QoS and dropped its other subscription.
SETTLING_S = 1.2


class Player:
    """Publishes each topic under the name that the detector listens to."""

    def __init__(self, node: Node, file: Path, reliable: bool = True) -> None:
        self._file, topics = file, list_topics(file)
        self._roles = assign_roles(topics, None)[0]
        way = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self._publishers: dict[str, Any] = {}
        for topic in topics:
            if role := self._roles.get(topic.name):
                latched = role in (Role.TF_STATIC, Role.CAMERA_PROFILE)
                qos = LATCHED if latched else QoSProfile(depth=30, reliability=way)
                kind = message_class(topic.type)
                self._publishers[topic.name] = node.create_publisher(kind, role.value, qos)

    def play(self, on_image: Callable[[int], object] = lambda _time_ns: None) -> None:
        """`on_image` is called just before each image is sent, with its time in the bag."""
        deadline_s = time.monotonic() + DISCOVERY_S
        while not all(one.get_subscription_count() for one in self._publishers.values()):
            if time.monotonic() > deadline_s:
                raise InputError("no detector subscribed to the bag's topics")
            time.sleep(0.05)
        time.sleep(SETTLING_S)
        offset_s = None
        for topic, time_ns, data in read_messages(self._file, self._roles):
            offset_s = offset_s or time.monotonic() - time_ns / 1e9
            time.sleep(max(time_ns / 1e9 + offset_s - time.monotonic(), 0))
            if self._roles[topic] is Role.IMAGE:
                on_image(time_ns)
            self._publishers[topic].publish(bytes(data))
