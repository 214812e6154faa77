"""RViz markers, from LeakDetection and Coverage messages."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from gasleak_ros.evidence.drawing import label
from gasleak_ros.register.leak import State
from gasleak_ros.report.ros_messages import New, set_xyz

SPHERE, LINE_LIST, TEXT, DELETE_ALL = 2, 5, 9, 3
# Ungraded is drawn as alarming as the worst level, then yellow to deep red.
LEVEL_RGB = [(0.85, 0.0, 0.85), *((1.0 - 0.06 * n, 0.9 - 0.18 * n, 0.0) for n in range(6))]
ANSWERED_RGB = (0.55, 0.6, 0.65)
CLEAR_RGB, BLIND_RGB = (0.1, 0.7, 0.3), (1.0, 0.55, 0.0)
SHOWN_SIGMAS = 2


def markers(new: New, leaks: list[Any], coverages: list[Any]) -> Any:
    """A MarkerArray that replaces the one before it."""
    array, clearing = new("visualization_msgs/MarkerArray"), new("visualization_msgs/Marker")
    clearing.action = DELETE_ALL
    shown = [clearing]
    for number, leak in enumerate(leak for leak in leaks if leak.pose_valid):
        shown += _leak_markers(new, leak, number)
    for number, coverage in enumerate(one for one in coverages if len(one.points) > 1):
        path = _marker(new, coverage, "coverage", number, LINE_LIST, (0.08, 0, 0), (*CLEAR_RGB, 1))
        ends = [index + step for index in range(len(coverage.points) - 1) for step in (0, 1)]
        path.points = [coverage.points[index] for index in ends]
        path.colors = [
            _colour(new("std_msgs/ColorRGBA"), (*(CLEAR_RGB if clear else BLIND_RGB), 1))
            for clear in np.repeat(coverage.clear[:-1], 2)
        ]
        shown.append(path)
    array.markers = shown
    return array


def _leak_markers(new: New, leak: Any, number: int) -> list[Any]:
    suspected = leak.state == State.SUSPECTED
    rgb = (
        ANSWERED_RGB if leak.review in ("dismissed", "repaired") else LEVEL_RGB[min(leak.level, 6)]
    )
    variances, axes = np.linalg.eigh(np.reshape(leak.pose.covariance, (6, 6))[:3, :3])
    extent_m = 2 * SHOWN_SIGMAS * np.sqrt(np.maximum(variances, 1e-6))
    hole = _marker(
        new, leak, "leaks", number, SPHERE, (0.12,) * 3, (*rgb, 0.45 if suspected else 1)
    )
    spread = _marker(new, leak, "uncertainty", number, SPHERE, extent_m, (*rgb, 0.25))
    text = _marker(new, leak, "labels", number, TEXT, (0, 0, 0.16), (1, 1, 1, 1))

    turn = spread.pose.orientation
    turn.x, turn.y, turn.z, turn.w = (
        Rotation.from_matrix(axes * np.linalg.det(axes)).as_quat().tolist()
    )
    state = "confirmed" if leak.review in ("", "open") else leak.review
    rate = f"\n{leak.rate_lpm:.1f} L/min" if leak.level else ""
    text.text = f"{label(leak.id, leak.level)}{rate}\n{'suspected' if suspected else state}"
    at = leak.pose.pose.position
    for marker, above_m in ((hole, 0), (spread, 0), (text, 0.45)):
        set_xyz(marker.pose.position, (at.x, at.y, at.z + above_m))
    return [hole, spread, text]


def _marker(
    new: New, source: Any, group: str, number: int, kind: int, scale: Any, rgba: Any
) -> Any:
    marker = new("visualization_msgs/Marker")
    # With no stamp RViz uses the latest transform, so old leaks stay visible.
    marker.header.frame_id, marker.ns, marker.id = source.header.frame_id, group, number
    marker.type, marker.pose.orientation.w = kind, 1.0
    set_xyz(marker.scale, scale)
    _colour(marker.color, rgba)
    return marker


def _colour(target: Any, rgba: Any) -> Any:
    target.r, target.g, target.b, target.a = map(float, rgba)
    return target
