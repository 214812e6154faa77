"""Fills in the product's ROS messages. `new` makes a blank one, of rclpy's classes or a bag's."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.patrol import Patrol
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.register.picture import plume_strength

New = Callable[[str], Any]
UNKNOWN_VARIANCE = 1e6
SHOWN_WAYPOINTS = 4000


def set_time(time: Any, time_ns: int) -> None:
    time.sec, time.nanosec = divmod(time_ns, 10**9)


def set_xyz(target: Any, xyz: Any) -> Any:
    target.x, target.y, target.z = map(float, xyz)
    return target


def detection(new: New, leak: Leak, detector: str) -> Any:
    message = new("gasleak_ros/LeakDetection")
    message.id, message.state, message.detector = leak.id, int(leak.state), detector
    message.confidence, message.review = leak.confidence, leak.review
    set_time(message.header.stamp, leak.stamp_ns)
    set_time(message.raised, leak.raised_ns)
    region = message.region
    region.x_offset, region.y_offset, region.width, region.height = leak.region
    message.source_pixel = np.array(leak.source_pixel, np.float32)
    message.image_size = np.array(leak.image_size, np.uint32)

    message.ungraded_because = leak.ungraded_because or ""
    message.rate_lpm = message.rate_low_lpm = message.rate_high_lpm = math.nan
    if grade := leak.grade:
        message.level, message.rate_lpm = grade.level, grade.rate_lpm
        message.rate_low_lpm, message.rate_high_lpm = grade.interval_lpm
        message.level_probabilities = np.array(grade.level_probabilities, np.float32)

    message.unlocated_because = leak.unlocated_because or ""
    message.header.frame_id = leak.camera_frame
    covariance = UNKNOWN_VARIANCE * np.eye(6)
    if position := leak.position:
        message.header.frame_id, message.pose_valid = position.frame, True
        set_xyz(message.pose.pose.position, position.xyz_m)
        covariance[:3, :3] = position.covariance_m2
    message.pose.covariance, message.pose.pose.orientation.w = covariance.ravel(), 1.0
    return message


def view(new: New, patrol: Patrol, frame: Frame, detections: list[Any]) -> Any:
    """What the pipeline made of the frame that it was last fed."""
    pipeline, message = patrol.pipeline, new("gasleak_ros/LeakView")
    set_time(message.header.stamp, frame.stamp_ns)
    message.header.frame_id = frame.frame_id
    message.leaks = [one for one in detections if one.state != State.WITHDRAWN]
    message.blind_because = pipeline.coverage.blindness.value if pipeline.coverage.blindness else ""
    picture = pipeline.picture_rows(frame)
    message.top, message.bottom = picture.top_px, picture.top_px + picture.size[1]
    if pipeline.detector and pipeline.findings and message.leaks:
        cells = [track.cell for track in pipeline.detector.tracks if track.in_view]
        plume = plume_strength(pipeline.detector.view, pipeline.findings, cells)
        set_image(message.plume, plume)
    return message


def set_image(message: Any, pixels: np.ndarray) -> None:
    message.height, message.width = pixels.shape[:2]
    message.encoding, message.step = "bgr8" if pixels.ndim == 3 else "mono8", pixels.strides[0]
    message.data = pixels.ravel() if isinstance(message.data, np.ndarray) else pixels.tobytes()


def coverage(new: New, patrol: Patrol, detector: str, stamp_ns: int) -> Any:
    message, waypoints = new("gasleak_ros/Coverage"), patrol.pipeline.route.waypoints
    set_time(message.header.stamp, stamp_ns)
    message.header.frame_id, message.detector = waypoints[-1].frame if waypoints else "", detector
    shown = [one for one in waypoints[-SHOWN_WAYPOINTS:] if one.frame == message.header.frame_id]
    message.points = [
        set_xyz(new("geometry_msgs/Point"), one.camera.translation_m) for one in shown
    ]
    message.clear = [one.clear for one in shown]
    return message
