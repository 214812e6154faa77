"""Where the robot is at each moment, in the tunnel's frame."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from gasleak_ros.locate.pose import Pose
from gasleak_ros.simulate.conditions import Conditions

BRAKING_S = 0.8
SWING_DEG = 12.0


def base_pose(conditions: Conditions, time_s: float) -> Pose:
    driven_s = time_s
    if conditions.halt_s:
        start_s, end_s = conditions.halt_s
        driven_s += _ramp_s(time_s - end_s) - _ramp_s(time_s - start_s + BRAKING_S)
    translation_m = np.array([conditions.speed_m_s * driven_s, 0, 0])
    if not conditions.pan_deg_s:
        return Pose(translation_m=translation_m)
    yaw_deg = SWING_DEG * math.sin(conditions.pan_deg_s / SWING_DEG * time_s)
    return Pose(Rotation.from_euler("z", yaw_deg, degrees=True).as_matrix(), translation_m)


def _ramp_s(since_s: float) -> float:
    """The integral of a speed that rises evenly from 0 to 1 over BRAKING_S."""
    rising_s = min(max(since_s, 0), BRAKING_S)
    return rising_s**2 / (2 * BRAKING_S) + max(since_s - BRAKING_S, 0)
