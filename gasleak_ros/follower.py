"""Takes one track through the later stages: range, grade and position."""

import math

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.detect.finder import Findings
from gasleak_ros.detect.track import Track
from gasleak_ros.detect.view import View
from gasleak_ros.grade.crop import Scale
from gasleak_ros.grade.grader import Grader
from gasleak_ros.grade.judge import ShippedJudge
from gasleak_ros.locate.locator import Locator
from gasleak_ros.locate.surroundings import Surroundings
from gasleak_ros.networks import Networks
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.register.picture import take_picture
from gasleak_ros.settings import Settings

PICTURE_PERIOD_S = 2.0


class Follower:
    def __init__(
        self,
        track: Track,
        settings: Settings,
        networks: Networks,
        judge: ShippedJudge,
        surroundings: Surroundings,
    ) -> None:
        self._track, self._judge = track, judge
        self._locator = Locator(surroundings, settings.localisation_sigma_m)
        self.grader = Grader(networks, judge)
        self._scale: Scale | None = None
        self._pictured_s = self._merit = -math.inf

    def grade(self, view: View) -> None:
        """Call on every frame."""
        if self._scale and self._track.in_view:
            self.grader.update(view, self._track.cell, self._scale)
        else:
            self.grader.interrupt()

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
        pixel = view.grid.to_pixel(track.cell)
        sigma_px = track.sighting.sigma_cells * view.grid.px_per_cell[0]
        # Triangulation needs each sight as it was, not smoothed by those before it.
        sighted = pixel if view.standing else view.grid.to_pixel(track.sighting.cell)
        position, reach = self._locator.update(frame, sighted, sigma_px, view.standing)
        scale = self._judge.scale(frame, view, calibration, reach)
        self._scale, lack = (None, scale) if isinstance(scale, str) else (scale, None)

        picture = None
        # The best picture is a sure one, from a halt, with the source near the middle.
        off_centre = float(np.abs(2 * track.cell / view.grid.size - 1).max())
        merit = track.sighting.score + view.standing - 0.3 * off_centre
        merit += 0.2 * (self.grader.enhanced is not None)
        stale = time_s - self._pictured_s >= PICTURE_PERIOD_S and merit > self._merit - 0.02
        if track.confirmed and (stale or merit > self._merit + 0.1):
            picture = take_picture(view, findings, track.cell, self.grader.enhanced)
            self._pictured_s, self._merit = time_s, merit
        corners = view.grid.to_pixel(track.sighting.region.reshape(2, 2))
        (left, top), (right, bottom) = np.clip(corners, 0, frame.size).astype(int).tolist()
        grade = self.grader.grade
        return Leak(
            id="",
            state=State.CONFIRMED if track.confirmed else State.SUSPECTED,
            confidence=track.confidence,
            confirmed_s=time_s if track.confirmed else None,
            seen_s=((time_s, time_s),),
            stamp_ns=frame.stamp_ns,
            camera_frame=frame.frame_id,
            source_pixel=(float(pixel[0]), float(pixel[1]) + frame.top_px),
            region=(left, top + frame.top_px, right - left, bottom - top),
            grade=grade,
            ungraded_because=None if grade else lack or self.grader.waiting_for,
            position=None if isinstance(position, str) else position,
            unlocated_because=position if isinstance(position, str) else None,
            picture=picture,
            image_size=frame.size,
        )
