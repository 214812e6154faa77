"""Leaks to ROS messages."""

import math

import numpy as np

from gasleak_ros.msg import LeakDetection
from gasleak_ros.register.leak import Leak

UNKNOWN_VARIANCE = 1e6


def to_message(leak: Leak) -> LeakDetection:
    message = LeakDetection(
        id=leak.id,
        state=int(leak.state),
        confidence=leak.confidence,
        rate_lpm=math.nan,
        rate_low_lpm=math.nan,
        rate_high_lpm=math.nan,
        ungraded_because=leak.ungraded_because or "",
        unlocated_because=leak.unlocated_because or "",
        source_pixel=list(leak.source_pixel),
    )
    header, region = message.header, message.region
    header.stamp.sec, header.stamp.nanosec = divmod(leak.stamp_ns, 10**9)
    header.frame_id = leak.camera_frame
    region.x_offset, region.y_offset, region.width, region.height = leak.region
    if grade := leak.grade:
        message.level, message.rate_lpm = grade.level, grade.rate_lpm
        message.rate_low_lpm, message.rate_high_lpm = grade.interval_lpm
        message.level_probabilities = grade.level_probabilities
    covariance = UNKNOWN_VARIANCE * np.eye(6)
    if position := leak.position:
        header.frame_id, message.pose_valid = position.frame, True
        point = message.pose.pose.position
        point.x, point.y, point.z = position.xyz_m.tolist()
        covariance[:3, :3] = position.covariance_m2
    message.pose.covariance = covariance.ravel()
    return message
