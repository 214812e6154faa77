"""Writes observations as a ROS 2 MCAP bag."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from gasleak_ros.camera.frame import CAMERA_FRAME, Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.camera.profile import CameraProfile
from gasleak_ros.camera.radiometry import AirTemperature
from gasleak_ros.locate.ranging import Scan
from gasleak_ros.locate.transforms import Transform
from gasleak_ros.pipeline import Observation

STORE = get_typestore(Stores.ROS2_JAZZY)
ENCODINGS = {"uint8": "mono8", "uint16": "mono16", "float32": "32FC1"}
FLOAT32_FIELD = 7
LATCHED_TOPICS = ("/tf_static", "/thermal/camera_profile")
_UNSET = QosTime(0, 0)
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    10,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _UNSET,
    _UNSET,
    QosLiveliness.AUTOMATIC,
    _UNSET,
    avoid_ros_namespace_conventions=False,
)


def write_bag(path: Path, observations: Iterable[tuple[int, Observation]]) -> None:
    write_messages(path, to_messages(observations))


def write_messages(path: Path, messages: Iterable[tuple[str, int, Any]]) -> None:
    """Topics, times and messages of STORE's types into a new folder."""
    writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    connections: dict[str, Connection] = {}
    with writer:
        for topic, time_ns, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                qos = [_LATCHED] if topic in LATCHED_TOPICS else []
                connections[topic] = writer.add_connection(
                    topic, kind, typestore=STORE, offered_qos_profiles=qos
                )
            writer.write(connections[topic], time_ns, STORE.serialize_cdr(message, kind))


def to_messages(observations: Iterable[tuple[int, Observation]]) -> Iterable[tuple[str, int, Any]]:
    static: dict[str, Any] = {}
    for time_ns, seen in observations:
        match seen:
            case Frame():
                yield "/thermal/image_raw", time_ns, image_message(seen)
            case Lens():
                yield "/thermal/camera_info", time_ns, _camera_info(seen, time_ns)
            case CameraProfile():
                yield "/thermal/camera_profile", time_ns, make("std_msgs/String", seen.name)
            case AirTemperature():
                reading = make("sensor_msgs/Temperature", header(time_ns, ""), seen.celsius, 0.0)
                yield "/air_temperature", time_ns, reading
            case Scan():
                yield "/points", time_ns, _cloud(seen)
            case Transform(stamp_ns=None):
                # A late subscriber may get only the last message, so each holds them all.
                static[seen.child] = _stamped(seen, time_ns)
                yield "/tf_static", time_ns, make("tf2_msgs/TFMessage", list(static.values()))
            case Transform():
                yield "/tf", time_ns, make("tf2_msgs/TFMessage", [_stamped(seen, time_ns)])


def make(kind: str, *values: Any, **named: Any) -> Any:
    return STORE.types[kind.replace("/", "/msg/")](*values, **named)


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
