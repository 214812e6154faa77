"""The overlay node: the thermal picture with plumes tinted and sources marked."""

from typing import Any

import message_filters
from cv_bridge import CvBridge
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from gasleak_ros.errors import InputError
from gasleak_ros.messages import decode_pixels
from gasleak_ros.msg import LeakView
from gasleak_ros.nodes.common import steady_timer
from gasleak_ros.nodes.running import run
from gasleak_ros.nodes.subscription import MatchingSubscription
from gasleak_ros.report.overlay import draw_overlay

PERIOD_S = 0.5
# Images wait here until the detector's word on them comes.
QUEUE = 45


class OverlayNode(Node):
    def __init__(self) -> None:
        super().__init__("overlay")
        self._bridge = CvBridge()
        self._publisher = self.create_publisher(Image, "gasleak/overlay", 2)
        self._images, self._views = message_filters.SimpleFilter(), message_filters.SimpleFilter()
        self._joined = message_filters.TimeSynchronizer([self._images, self._views], QUEUE)
        self._joined.registerCallback(self._draw)
        self._inputs: list[MatchingSubscription] = []
        self._last_sec = 0
        steady_timer(self, PERIOD_S, self._follow_subscribers)

    def _follow_subscribers(self) -> None:
        """With nobody watching, it does not even receive the images."""
        if not self._publisher.get_subscription_count():
            while self._inputs:
                self._inputs.pop().close()
        elif not self._inputs:
            self._inputs = [
                MatchingSubscription(self, (Image, CompressedImage), "image", self._hear_image, 5),
                MatchingSubscription(
                    self, (LeakView,), "detector/view", self._views.signalMessage, 5
                ),
            ]
        for subscription in self._inputs:
            subscription.match()

    def _hear_image(self, image: Any) -> None:
        # The synchroniser keeps the latest stamps, which after a bag loops are the old ones.
        if image.header.stamp.sec < self._last_sec:
            for queue in self._joined.queues:
                queue.clear()
        self._last_sec = image.header.stamp.sec
        self._images.signalMessage(image)

    def _draw(self, image: Any, view: LeakView) -> None:
        try:
            drawn = draw_overlay(decode_pixels(image), view)
        except InputError as error:
            self.get_logger().warning(str(error), throttle_duration_sec=10)
            return
        # Asked for bgr8, a cv_bridge built for OpenCV 4 trips over OpenCV 5's type numbers.
        message = self._bridge.cv2_to_imgmsg(drawn, encoding="passthrough")
        message.header, message.encoding = image.header, "bgr8"
        self._publisher.publish(message)


def main() -> None:
    run(OverlayNode)
