"""A subscription that hears reliable and best-effort publishers alike."""

from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class MatchingSubscription:
    """A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses
    large images. So this listens both ways until it knows the publishers, and then as they speak.
    """

    def __init__(
        self, node: Node, kind: type, topic: str, callback: Callable[[Any], None], depth: int
    ) -> None:
        self.topic = node.resolve_topic_name(topic)
        self.publishers = 0
        self._node, self._kind, self._callback, self._depth = node, kind, callback, depth
        self._subscriptions: dict[tuple[ReliabilityPolicy, DurabilityPolicy], Any] = {}
        self._recent_stamps: deque[Any] = deque(maxlen=2 * depth)
        self.match()

    def match(self) -> None:
        """Call now and then, since publishers come and go."""
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(self.topic)]
        self.publishers = len(offers)
        either = ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT
        wanted = {(offer.reliability, offer.durability) for offer in offers} or {
            (reliability, DurabilityPolicy.VOLATILE) for reliability in either
        }
        for key in wanted - self._subscriptions.keys():
            self._subscriptions[key] = self._node.create_subscription(
                self._kind,
                self.topic,
                lambda message, key=key: self._hear(key, message),
                QoSProfile(depth=self._depth, reliability=key[0], durability=key[1]),
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )
        for key in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(key))

    def _hear(self, key: tuple[ReliabilityPolicy, DurabilityPolicy], message: Any) -> None:
        if len(self._subscriptions) > 1:
            self.match()
            if key not in self._subscriptions and key[0] == ReliabilityPolicy.BEST_EFFORT:
                return  # the reliable copy is on its way, in order
        stamp = message.header.stamp
        if (stamp.sec or stamp.nanosec) and stamp in self._recent_stamps:
            return
        self._recent_stamps.append(stamp)
        self._callback(message)
