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

# Topic, message class, reliability and durability.
Key = tuple[str, type, ReliabilityPolicy, DurabilityPolicy]


class MatchingSubscription:
    """A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses
    large images. So this listens both ways until it knows the publishers, and then as they speak.
    """

    def __init__(
        self,
        node: Node,
        kinds: tuple[type, ...],
        topic: str,
        callback: Callable[[Any], None],
        depth: int,
    ) -> None:
        """A second kind is the compressed form, on `topic` itself or else on `topic`/compressed."""
        self.topic = node.resolve_topic_name(topic)
        self.publishers = 0
        self._node, self._kinds, self._callback, self._depth = node, kinds, callback, depth
        self._subscriptions: dict[Key, Any] = {}
        self._recent_stamps: deque[Any] = deque(maxlen=2 * depth)
        self.match()

    def match(self) -> None:
        """Call now and then, since publishers come and go."""
        offers = self._offers(self.topic, self._kinds)
        offers = offers or self._offers(f"{self.topic}/compressed", self._kinds[1:])
        self.publishers = len(offers)
        either = ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT
        wanted = set(offers) or {
            (self.topic, self._kinds[0], way, DurabilityPolicy.VOLATILE) for way in either
        }
        # The old ones go first, as a node cannot hold two types on one topic.
        self._close(self._subscriptions.keys() - wanted)
        for key in wanted - self._subscriptions.keys():
            topic, kind, reliability, durability = key
            self._subscriptions[key] = self._node.create_subscription(
                kind,
                topic,
                lambda message, key=key: self._hear(key, message),
                QoSProfile(depth=self._depth, reliability=reliability, durability=durability),
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )

    def close(self) -> None:
        self._close(set(self._subscriptions))

    def _close(self, keys: set[Key]) -> None:
        for key in keys:
            self._node.destroy_subscription(self._subscriptions.pop(key))

    def _offers(self, topic: str, kinds: tuple[type, ...]) -> list[Key]:
        """Of one kind only: the first that is published."""
        for kind in kinds:
            if offers := [
                (topic, kind, info.qos_profile.reliability, info.qos_profile.durability)
                for info in self._node.get_publishers_info_by_topic(topic)
                if info.topic_type.split("/")[-1] == kind.__name__
            ]:
                return offers
        return []

    def _hear(self, key: Key, message: Any) -> None:
        if len(self._subscriptions) > 1:
            self.match()
            if key not in self._subscriptions and key[2] == ReliabilityPolicy.BEST_EFFORT:
                return  # the reliable copy is on its way, in order
        stamp = message.header.stamp
        if (
            len(self._subscriptions) > 1
            and (stamp.sec or stamp.nanosec)
            and stamp in self._recent_stamps
        ):
            return
        self._recent_stamps.append(stamp)
        self._callback(message)
