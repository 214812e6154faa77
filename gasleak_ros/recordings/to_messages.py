"""Observations as the messages that a robot's sensors would send."""

from typing import Any

import numpy as np

from gasleak_ros.camera.frame import CAMERA_FRAME, Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.camera.profile import CameraProfile
from gasleak_ros.camera.radiometry import AirTemperature
from gasleak_ros.locate.ranging import Scan
from gasleak_ros.locate.transforms import Transform
from gasleak_ros.pipeline import Observation
from gasleak_ros.recordings.message_types import make

ENCODINGS = {"uint8": "mono8", "uint16": "mono16", "float32": "32FC1"}
FLOAT32_FIELD = 7
LATCHED_TOPICS = ("/tf_static", "/thermal/camera_profile")


class ToMessages:
    def __init__(self) -> None:
        self._static: dict[str, Any] = {}

    def convert(self, time_ns: int, seen: Observation) -> tuple[str, Any]:
        """The topic and the message."""
        match seen:
            case Frame():
                return "/thermal/image_raw", image_message(seen)
            case Lens():
                return "/thermal/camera_info", _camera_info(seen, time_ns)
            case CameraProfile():
                return "/thermal/camera_profile", make("std_msgs/String", seen.name)
            case AirTemperature():
                return "/air_temperature", make(
                    "sensor_msgs/Temperature", header(time_ns, ""), seen.celsius, 0.0
                )
            case Scan():
                return "/points", _cloud(seen)
            case Transform(stamp_ns=None):
                # A late subscriber may get only the last message, so each holds them all.
                self._static[seen.child] = _stamped(seen, time_ns)
                return "/tf_static", make("tf2_msgs/TFMessage", list(self._static.values()))
            case Transform():
                return "/tf", make("tf2_msgs/TFMessage", [_stamped(seen, time_ns)])
        raise TypeError(f"no message holds a {type(seen).__name__}")


def header(stamp_ns: int, frame_id: str) -> Any:
    return make(
        "std_msgs/Header", make("builtin_interfaces/Time", *divmod(stamp_ns, 10**9)), frame_id
    )


def image_message(frame: Frame) -> Any:
    pixels = np.ascontiguousarray(frame.pixels)
    return make(
        "sensor_msgs/Image",
        header(frame.stamp_ns, frame.frame_id),
        *pixels.shape,
        encoding=ENCODINGS[pixels.dtype.name],
        is_bigendian=0,
        step=pixels.strides[0],
        data=pixels.view(np.uint8).ravel(),
    )


def _camera_info(lens: Lens, stamp_ns: int) -> Any:
    return make(
        "sensor_msgs/CameraInfo",
        header(stamp_ns, CAMERA_FRAME),
        lens.height,
        lens.width,
        distortion_model="equidistant" if lens.fisheye else "plumb_bob",
        d=np.array(lens.distortion or np.zeros(5)),
        k=lens.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=(lens.matrix @ np.eye(3, 4)).ravel(),
        binning_x=0,
        binning_y=0,
        roi=make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, do_rectify=False),
    )


def _cloud(scan: Scan) -> Any:
    points_m = np.ascontiguousarray(scan.points_m(), np.float32)
    return make(
        "sensor_msgs/PointCloud2",
        header(scan.stamp_ns, scan.frame_id),
        height=1,
        width=len(points_m),
        fields=[
            make("sensor_msgs/PointField", n, 4 * i, FLOAT32_FIELD, 1) for i, n in enumerate("xyz")
        ],
        is_bigendian=False,
        point_step=12,
        row_step=points_m.nbytes,
        data=points_m.view(np.uint8).ravel(),
        is_dense=True,
    )


def _stamped(transform: Transform, sent_ns: int) -> Any:
    return make(
        "geometry_msgs/TransformStamped",
        header(transform.stamp_ns or sent_ns, transform.parent),
        transform.child,
        make(
            "geometry_msgs/Transform",
            make("geometry_msgs/Vector3", *transform.translation_m),
            make("geometry_msgs/Quaternion", *transform.quaternion_xyzw),
        ),
    )
