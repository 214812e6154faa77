"""What the robot's other sensors say about the geometry around the camera."""

from collections import deque
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.locate.pose import Pose
from gasleak_ros.locate.ranging import Depth, DepthImage, RangeReading, Scan, depth_along
from gasleak_ros.locate.transforms import Transform, TransformTree
from gasleak_ros.settings import Settings

MAX_AGE_S = 2.0
MAX_TELEMETRY_ROWS = 8
GIVEN_RANGE_SHARE_SIGMA = 0.05
# A single beam may have hit the wall and not the pipe.
BEAM_SIGMA_M = 0.25
DEPTH_IMAGE_POINTS = 20_000


@dataclass(frozen=True)
class DepthLens:
    lens: Lens


Measurement = Lens | DepthLens | Transform | Scan | DepthImage | RangeReading


class Surroundings:
    """Its questions are answered with a value, or with a phrase that says what is missing."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tree = TransformTree()
        self._lens: Lens | None = None
        self._depth_lens: Lens | None = None
        self._ranges: dict[type, deque[Scan | DepthImage | RangeReading]] = {
            kind: deque(maxlen=3) for kind in (Scan, DepthImage, RangeReading)
        }

    def add(self, measurement: Measurement) -> None:
        match measurement:
            case Lens():
                self._lens = measurement
            case DepthLens():
                self._depth_lens = measurement.lens
            case Transform():
                self._tree.add(measurement)
            case _:
                self._ranges[type(measurement)].appendleft(measurement)

    def without_telemetry(self, frame: Frame) -> Frame:
        """Some cameras append a few rows of data, which their camera info leaves out."""
        width, height = frame.size
        lens = self._lens
        if lens and lens.width == width and 0 < height - lens.height <= MAX_TELEMETRY_ROWS:
            return frame.rows(0, lens.height)
        return frame

    def lens(self, frame: Frame) -> Lens | str:
        if self._settings.hfov_deg:
            return Lens.from_hfov(*frame.size, self._settings.hfov_deg)
        if self._lens is None:
            return "no focal length (give camera info or hfov_deg)"
        if frame.top_px and self._lens.height >= frame.top_px + frame.size[1]:
            return replace(self._lens, height=frame.size[1], cy=self._lens.cy - frame.top_px)
        return self._lens.resized(*frame.size) or (
            f"the camera info is for {self._lens.width}x{self._lens.height} images"
        )

    def fixed_frame(self, frame: Frame, prefer_odom: bool = False) -> str | None:
        """The map if transforms lead there from the camera, else odom."""
        frames = [self._settings.map_frame, self._settings.odom_frame][:: -1 if prefer_odom else 1]
        return next((f for f in frames if self._tree.connects(f, self.optical(frame))), None)

    def camera_pose(self, frame: Frame, fixed_frame: str | None, hold_ns: int = 0) -> Pose | str:
        optical = self.optical(frame)
        if not optical:
            return "the images name no frame (give camera_frame)"
        if fixed_frame is None:
            return f"no transform from '{optical}' to '{self._settings.map_frame}'"
        return self._tree.lookup(fixed_frame, optical, frame.stamp_ns, hold_ns) or (
            f"no transform from '{optical}' to '{fixed_frame}' at the image's stamp"
        )

    def depth(self, frame: Frame, lens: Lens, ray: np.ndarray) -> Depth | str:
        if range_m := self._settings.range_m:
            return Depth(range_m, GIVEN_RANGE_SHARE_SIGMA * range_m)
        faults = []
        for readings in self._ranges.values():
            for reading in sorted(readings, key=lambda one: abs(one.stamp_ns - frame.stamp_ns)):
                depth = self._depth_from(reading, frame, lens, ray)
                if isinstance(depth, Depth):
                    return depth
                faults.append(depth)
        return f"no range ({faults[0] if faults else 'give lidar, depth, a Range or range_m'})"

    def _depth_from(
        self, reading: Scan | DepthImage | RangeReading, frame: Frame, lens: Lens, ray: np.ndarray
    ) -> Depth | str:
        offset_s = (reading.stamp_ns - frame.stamp_ns) / 1e9
        if abs(offset_s) > MAX_AGE_S:
            return f"range data is stamped {offset_s:+.0f} s from the images"
        optical = self.optical(frame)
        sensor = self._sensor_pose(frame, reading.frame_id or optical, reading.stamp_ns)
        if isinstance(reading, RangeReading):
            spot_m = sensor.apply(np.array([reading.range_m, 0, 0])) if sensor else None
            if spot_m is None or reading.frame_id in ("", optical):
                return Depth(reading.range_m, BEAM_SIGMA_M)  # taken to point as the camera does
            if np.hypot(*spot_m[:2]) > spot_m[2]:
                return "the range sensor points away from the camera's view"
            return Depth(float(spot_m[2]), BEAM_SIGMA_M)
        if sensor is None:
            return f"no transform from '{reading.frame_id}' to '{optical}'"
        if isinstance(reading, Scan):
            points_m = reading.points_m
        else:
            # Without camera info of its own, a depth image must be registered to the thermal one.
            own = self._depth_lens or (lens if reading.frame_id in ("", optical) else None)
            depth_lens = own and own.resized(*reading.depth.shape[::-1])
            if depth_lens is None:
                return "the depth image has no camera info"
            points_m = partial(_depth_points_m, reading.depth, depth_lens)
        return depth_along(ray, sensor.apply(points_m())) or "no range data near the source"

    def _sensor_pose(self, frame: Frame, sensor_frame: str, stamp_ns: int) -> Pose | None:
        """Where a sensor was at its own stamp, in the camera's frame at the image's."""
        if fixed_frame := self.fixed_frame(frame, prefer_odom=True):
            camera = self.camera_pose(frame, fixed_frame)
            sensor = self._tree.lookup(fixed_frame, sensor_frame, stamp_ns)
            if sensor and isinstance(camera, Pose):
                return camera.inverse() @ sensor
        return self._tree.lookup(self.optical(frame), sensor_frame, stamp_ns)

    def optical(self, frame: Frame) -> str:
        return self._settings.camera_frame.lstrip("/") or frame.frame_id


def _depth_points_m(depth: np.ndarray, lens: Lens) -> np.ndarray:
    step = max(round((depth.size / DEPTH_IMAGE_POINTS) ** 0.5), 1)
    depth_m = depth[::step, ::step] * (0.001 if depth.dtype == np.uint16 else 1.0)
    rows, columns = np.nonzero(np.isfinite(depth_m) & (depth_m > 0))
    x, y = (columns * step - lens.cx) / lens.fx, (rows * step - lens.cy) / lens.fy
    return np.column_stack([x, y, np.ones_like(x)]) * depth_m[rows, columns, None]
