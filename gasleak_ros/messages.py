"""ROS messages to observations. Works on rclpy's messages and on a bag's, importing neither."""

import math
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from gasleak_ros.camera.decode import decode_file, decode_raw
from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.camera.profile import load_shipped_profile
from gasleak_ros.camera.radiometry import AirTemperature
from gasleak_ros.errors import InputError
from gasleak_ros.locate.ranging import DepthImage, RangeReading, Scan
from gasleak_ros.locate.surroundings import DepthLens
from gasleak_ros.locate.transforms import Transform
from gasleak_ros.pipeline import Observation, Unreadable

JPEG_MAGIC = b"\xff\xd8"
POINT_FIELD_TYPES = {7: "f4", 8: "f8"}
DISTORTION_LENGTHS = (0, 4, 5, 8, 12, 14)


class Role(Enum):
    """What a topic is for. The values are the node's topic names."""

    IMAGE = "image"
    CAMERA_INFO = "camera_info"
    CAMERA_PROFILE = "camera_profile"
    AIR_TEMPERATURE = "air_temperature"
    POINTS = "points"
    DEPTH = "depth"
    DEPTH_INFO = "depth_info"
    RANGE = "range"
    TF = "/tf"
    TF_STATIC = "/tf_static"


def observe(role: Role, topic: str, message: Any, received_ns: int) -> list[Observation]:
    """`received_ns` stands in for the stamp of a driver that leaves it at zero."""
    try:
        return list(_READERS[role](message, received_ns))
    except InputError as error:
        return [Unreadable(f"{topic}: {error}", is_image=role is Role.IMAGE)]


def nanoseconds(time: Any) -> int:
    return int(time.sec * 10**9 + time.nanosec)


def _header(message: Any, received_ns: int) -> tuple[int, str]:
    return nanoseconds(message.header.stamp) or received_ns, message.header.frame_id.lstrip("/")


def decode_pixels(message: Any) -> np.ndarray:
    return decode_file(message.data) if hasattr(message, "format") else decode_raw(message)


def _image(message: Any, received_ns: int) -> Iterator[Frame | Unreadable]:
    stamp_ns, frame_id = _header(message, received_ns)
    yield Frame(stamp_ns, decode_pixels(message), frame_id)
    if hasattr(message, "format") and bytes(message.data[:2]) == JPEG_MAGIC:
        yield Unreadable("the images are JPEG, which is lossy and can erase a faint plume", False)


def _depth(message: Any, received_ns: int) -> Iterator[DepthImage]:
    depth = decode_pixels(message)
    if depth.dtype == np.uint8:
        raise InputError("a depth image must be 16UC1 or 32FC1")
    yield DepthImage(*_header(message, received_ns), depth)


def _lens(message: Any, _received_ns: int) -> Iterator[Lens]:
    # ROS 1 spells the matrices in capitals.
    k, d = (message.k, message.d) if hasattr(message, "k") else (message.K, message.D)
    if not (np.isfinite([*k, *d]).all() and min(k[0], k[4], message.width, message.height) > 0):
        raise InputError("the camera is uncalibrated (K or the image size is zero)")
    fisheye = message.distortion_model in ("equidistant", "fisheye")
    if len(d) not in ((0, 4) if fisheye else DISTORTION_LENGTHS):
        raise InputError(f"{len(d)} distortion coefficients do not fit a known lens model")
    roi = message.roi
    yield Lens(
        roi.width or message.width,
        roi.height or message.height,
        fx=float(k[0]),
        fy=float(k[4]),
        cx=float(k[2] - roi.x_offset),
        cy=float(k[5] - roi.y_offset),
        distortion=tuple(map(float, d)),
        fisheye=fisheye,
    )


def _scan(message: Any, received_ns: int) -> Iterator[Scan]:
    fields = {field.name: field for field in message.fields if field.datatype in POINT_FIELD_TYPES}
    if not fields.keys() >= set("xyz"):
        raise InputError("the cloud has no floating-point x, y and z")
    order = ">" if message.is_bigendian else "<"
    shape = message.height, message.width
    strides = max(message.row_step, message.width * message.point_step), message.point_step
    try:
        axes: list[np.ndarray] = [
            np.ndarray(
                shape, order + POINT_FIELD_TYPES[f.datatype], message.data, f.offset, strides
            )
            for f in (fields[name] for name in "xyz" if message.width * message.height)
        ]
    except (TypeError, ValueError) as error:
        raise InputError("the cloud's data is shorter than its size says") from error
    if axes:
        yield Scan(*_header(message, received_ns), partial(_stack_points, axes))


def _stack_points(axes: list[np.ndarray]) -> np.ndarray:
    points_m = np.column_stack([axis.ravel() for axis in axes])
    return points_m[np.isfinite(points_m).all(1)]


def _range(message: Any, received_ns: int) -> Iterator[RangeReading]:
    if max(message.min_range, 0.01) <= message.range < (message.max_range or math.inf):
        yield RangeReading(*_header(message, received_ns), float(message.range))


def _transforms(static: bool, message: Any, received_ns: int) -> Iterator[Transform | Unreadable]:
    for stamped in message.transforms:
        stamp_ns, parent = _header(stamped, received_ns)
        child = stamped.child_frame_id.lstrip("/")
        t, q = stamped.transform.translation, stamped.transform.rotation
        if math.isfinite(t.x + t.y + t.z) and 0.9 < math.hypot(q.x, q.y, q.z, q.w) < 1.1:
            xyz, xyzw = (t.x, t.y, t.z), (q.x, q.y, q.z, q.w)
            yield Transform(parent, child, None if static else stamp_ns, xyz, xyzw)
        else:
            yield Unreadable(f"the transform from '{child}' to '{parent}' is invalid", False)


_READERS: dict[Role, Callable[[Any, int], Any]] = {
    Role.IMAGE: _image,
    Role.CAMERA_INFO: _lens,
    Role.CAMERA_PROFILE: lambda message, _: [load_shipped_profile(message.data)],
    Role.AIR_TEMPERATURE: lambda message, _: [AirTemperature(message.temperature)],
    Role.POINTS: _scan,
    Role.DEPTH: _depth,
    Role.DEPTH_INFO: lambda message, ns: map(DepthLens, _lens(message, ns)),
    Role.RANGE: _range,
    Role.TF: partial(_transforms, False),
    Role.TF_STATIC: partial(_transforms, True),
}
