"""Takes one track through the later stages: range, grade and position."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.detect.finder import Findings
from gasleak_ros.detect.tracks import Track
from gasleak_ros.detect.view import View
from gasleak_ros.grade.crop import Scale
from gasleak_ros.grade.grader import Grader
from gasleak_ros.locate.position import Position, place
from gasleak_ros.locate.ranging import Depth
from gasleak_ros.locate.surroundings import Surroundings
from gasleak_ros.networks import Networks
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.register.picture import take_picture
from gasleak_ros.settings import Settings

# Transforms come after the images they belong to; a bearing waits this many looks for its own.
WAITING_LOOKS = 12
RANGE_MEMORY_LOOKS = 15
PICTURE_PERIOD_S = 2.0


@dataclass(frozen=True)
class _Bearing:
    frame: Frame
    ray: np.ndarray
    ray_sigma: float


class Follower:
    def __init__(
        self, track: Track, settings: Settings, networks: Networks, surroundings: Surroundings
    ) -> None:
        self._track, self._settings, self._surroundings = track, settings, surroundings
        self._grader = Grader(networks)
        self._scale: Scale | None = None
        self._depths: deque[Depth] = deque(maxlen=RANGE_MEMORY_LOOKS)
        self._bearings: deque[_Bearing] = deque(maxlen=WAITING_LOOKS)
        self._roll_rad = 0.0
        self._pictured_s, self._pictured_score = -math.inf, 0.0

    def grade(self, view: View) -> None:
        """Call on every frame."""
        if self._scale and self._track.in_view:
            self._grader.update(view, self._track.cell, self._scale)
        else:
            self._grader.interrupt()

    def describe(
        self,
        frame: Frame,
        time_s: float,
        view: View,
        findings: Findings,
        calibration: Calibration | str,
    ) -> Leak:
        """Call on each look that sees the track."""
        track = self._track
        pixel = view.to_pixel(track.cell)
        position = self._locate(frame, view, pixel, calibration)
        lacks = [calibration] if isinstance(calibration, str) else []
        if isinstance(position, str) and not self._depths:
            lacks.append(position)

        picture = None
        clear_enough = track.sighting.score >= 0.9 * self._pictured_score
        if track.confirmed and clear_enough and time_s - self._pictured_s >= PICTURE_PERIOD_S:
            picture = take_picture(view, findings, track.cell, self._grader.enhanced)
            self._pictured_s, self._pictured_score = time_s, track.sighting.score
        corners = [view.to_pixel(corner) for corner in track.sighting.region.reshape(2, 2)]
        (left, top), (right, bottom) = np.clip(corners, 0, frame.size).astype(int).tolist()
        grade = self._grader.grade
        return Leak(
            id="",
            state=State.CONFIRMED if track.confirmed else State.SUSPECTED,
            confidence=track.confidence,
            confirmed_s=time_s if track.confirmed else None,
            seen_s=((time_s, time_s),),
            stamp_ns=frame.stamp_ns,
            camera_frame=frame.frame_id,
            source_pixel=(float(pixel[0]), float(pixel[1])),
            region=(left, top, right - left, bottom - top),
            grade=grade,
            ungraded_because=None if grade else "; ".join(lacks) or self._grader.waiting_for,
            position=None if isinstance(position, str) else position,
            unlocated_because=position if isinstance(position, str) else None,
            picture=picture,
        )

    def _locate(
        self, frame: Frame, view: View, pixel: np.ndarray, calibration: Calibration | str
    ) -> Position | str:
        """Also sets the scale that grading works at."""
        self._scale = None
        lens = self._surroundings.lens(frame)
        if isinstance(lens, str):
            return lens
        ray = lens.ray(pixel)
        measured = self._surroundings.depth(frame, lens, ray)
        if isinstance(measured, Depth):
            self._depths.append(measured)
        elif not self._depths:
            return measured
        # The median outlasts someone walking through the lidar's beams.
        depth = sorted(self._depths, key=lambda one: one.metres)[(len(self._depths) - 1) // 2]

        sigma_px = self._track.sighting.sigma_cells * view.grid.px_per_cell[0]
        self._bearings.appendleft(_Bearing(frame, ray, sigma_px / lens.fx))
        position = self._place(depth)
        if isinstance(calibration, Calibration):
            share_sigma = depth.sigma_m / depth.metres
            self._scale = Scale(calibration, depth.metres / lens.fx, self._roll_rad, share_sigma)
        return position

    def _place(self, depth: Depth) -> Position | str:
        """From the newest bearing whose transforms have arrived."""
        fixed_frame = self._surroundings.fixed_frame(self._bearings[0].frame)
        for bearing in self._bearings:
            camera = self._surroundings.camera_pose(bearing.frame, fixed_frame)
            if fixed_frame and not isinstance(camera, str):
                up_x, up_y, _ = camera.rotation[2]
                self._roll_rad = math.atan2(up_x, -up_y)
                sigma_m = self._settings.localisation_sigma_m
                return place(fixed_frame, camera, bearing.ray, bearing.ray_sigma, depth, sigma_m)
        return str(camera)
