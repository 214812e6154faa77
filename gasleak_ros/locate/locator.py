"""Places one source, from all the sights that its track has had of it."""

import math
from collections import deque

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.grade.judge import Reach
from gasleak_ros.locate.pose import OPTICAL_IN_BODY, Pose
from gasleak_ros.locate.position import Bearing, Position, from_ranges, triangulate
from gasleak_ros.locate.ranging import Depth
from gasleak_ros.locate.surroundings import Surroundings

# Transforms come after the images that they belong to; a sight waits this long for its own.
WAIT_S = 1.0
# Unless the picture shows that the camera stands: then a transform this old is as good.
STANDING_HOLD_NS = 250_000_000
SETTLED_LOOKS = 4
RECENT_BEARINGS = 10
PATH_BEARINGS = 60
PATH_SPACING_M = 0.02
# With no transforms the camera is taken to be level, which is enough for a scale.
_UPRIGHT = Pose(OPTICAL_IN_BODY)


class Locator:
    def __init__(self, surroundings: Surroundings, localisation_sigma_m: float) -> None:
        self._surroundings, self._localisation_sigma_m = surroundings, localisation_sigma_m
        self._waiting: deque[tuple[Frame, np.ndarray, float]] = deque()
        self._fixed_frame: str | None = None
        self._recent: deque[Bearing] = deque(maxlen=RECENT_BEARINGS)
        # Spaced along the way, so that a halt does not push the baseline out.
        self._path: deque[Bearing] = deque(maxlen=PATH_BEARINGS)
        self._unplaced: deque[Bearing] = deque(maxlen=RECENT_BEARINGS)
        self._looks = 0
        self._answer: tuple[Position | str, Reach | str] | None = None
        self._no_pose = self._no_depth = "waiting for transforms"

    def update(
        self, frame: Frame, pixel: np.ndarray, sigma_px: float, standing: bool
    ) -> tuple[Position | str, Reach | str]:
        """The position and the scale, or what each lacks."""
        # Standing still, one more sight adds little, and ranging is costly.
        self._looks = self._looks + 1 if standing and self._complete else 0
        if self._answer is None or self._looks <= SETTLED_LOOKS or self._looks % SETTLED_LOOKS == 0:
            self._answer = self._locate(frame, pixel, sigma_px, standing)
        return self._answer

    @property
    def _complete(self) -> bool:
        return self._answer is not None and not isinstance(self._answer[1], str)

    def _locate(
        self, frame: Frame, pixel: np.ndarray, sigma_px: float, standing: bool
    ) -> tuple[Position | str, Reach | str]:
        lens = self._surroundings.lens(frame)
        if isinstance(lens, str):
            return lens, lens
        if (fixed_frame := self._surroundings.fixed_frame(frame)) != self._fixed_frame:
            self._fixed_frame = fixed_frame
            self._recent.clear()
            self._path.clear()
        self._waiting.append((frame, lens.ray(pixel), sigma_px / lens.fx))
        self._take_bearings(lens, frame.time_s, STANDING_HOLD_NS * standing)

        if self._fixed_frame and self._recent:
            fix = from_ranges([*self._path, *self._recent]) or triangulate(list(self._path))
            if fix is None:
                return self._no_depth, self._no_depth
            covariance = fix[1] + (self._localisation_sigma_m**2 + 1e-6) * np.eye(3)
            camera = self._recent[-1].camera
            return Position(self._fixed_frame, fix[0], covariance), _reach(lens, camera, *fix)
        fix = from_ranges(list(self._unplaced))
        return self._no_pose, _reach(lens, _UPRIGHT, *fix) if fix else self._no_depth

    def _take_bearings(self, lens: Lens, now_s: float, hold_ns: int) -> None:
        while self._waiting:
            frame, ray, ray_sigma = self._waiting[0]
            camera = self._surroundings.camera_pose(frame, self._fixed_frame, hold_ns)
            if isinstance(camera, str):
                self._no_pose = camera
                if self._fixed_frame and abs(now_s - frame.time_s) < WAIT_S:
                    return
            self._waiting.popleft()
            measured = self._surroundings.depth(frame, lens, ray)
            depth = measured if isinstance(measured, Depth) else None
            if isinstance(measured, str):
                self._no_depth = measured
            if isinstance(camera, str):
                self._unplaced.append(Bearing(_UPRIGHT, ray, ray_sigma, depth))
                continue
            self._recent.append(bearing := Bearing(camera, ray, ray_sigma, depth))
            last_m = self._path[-1].camera.translation_m if self._path else np.inf
            if np.linalg.norm(camera.translation_m - last_m) > PATH_SPACING_M:
                self._path.append(bearing)


def _reach(lens: Lens, camera: Pose, xyz_m: np.ndarray, covariance_m2: np.ndarray) -> Reach:
    ahead = camera.rotation[:, 2]
    depth_m = max(float((xyz_m - camera.translation_m) @ ahead), 0.1)
    up_x, up_y, _ = camera.rotation[2]
    sigma_m = math.sqrt(ahead @ covariance_m2 @ ahead)
    return Reach(depth_m / lens.fx, sigma_m / depth_m, math.atan2(up_x, -up_y))
