"""The markers node: leaks and coverage for RViz."""

from rclpy.node import Node
from visualization_msgs.msg import MarkerArray

from gasleak_ros.msg import Coverage, LeakDetectionArray
from gasleak_ros.nodes.common import LATCHED, LATEST, blank, steady_timer
from gasleak_ros.nodes.running import run
from gasleak_ros.report.markers import markers

PERIOD_S = 0.3


class MarkersNode(Node):
    def __init__(self) -> None:
        super().__init__("markers")
        self._leaks = LeakDetectionArray()
        self._coverages: dict[str, Coverage] = {}
        self._changed, self._subscribers = False, 0
        self._publisher = self.create_publisher(MarkerArray, "gasleak/markers", LATEST)
        self.create_subscription(LeakDetectionArray, "gasleak/leaks", self._hear_leaks, LATCHED)
        self.create_subscription(Coverage, "gasleak/coverage", self._hear_coverage, LATCHED)
        steady_timer(self, PERIOD_S, self._draw)

    def _hear_leaks(self, message: LeakDetectionArray) -> None:
        self._leaks, self._changed = message, True

    def _hear_coverage(self, message: Coverage) -> None:
        self._coverages[message.detector], self._changed = message, True

    def _draw(self) -> None:
        before, self._subscribers = self._subscribers, self._publisher.get_subscription_count()
        # A new subscriber may not ask for the latched copy, so it gets a fresh one.
        if self._subscribers > before or (self._changed and self._subscribers):
            self._changed = False
            self._publisher.publish(
                markers(blank, self._leaks.leaks, list(self._coverages.values()))
            )


def main() -> None:
    run(MarkersNode)
