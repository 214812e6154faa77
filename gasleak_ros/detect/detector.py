"""Detection from images alone: keeps the view, looks at it a few times a second, and tracks."""

import math

from gasleak_ros.camera.frame import Frame
from gasleak_ros.detect.egomotion import Motion
from gasleak_ros.detect.finder import Findings, find_sources
from gasleak_ros.detect.support import MOVING, STANDING
from gasleak_ros.detect.track import Track
from gasleak_ros.detect.tracker import Tracker
from gasleak_ros.detect.view import View
from gasleak_ros.networks import Networks
from gasleak_ros.settings import Settings

STILL_LOOK_PERIOD_S = 0.29
DECIDING_LOOK_PERIOD_S = 0.16
MOVING_LOOK_PERIOD_S = 0.095
# At 1 m/s a near hole crosses the view in half a second.
HURRIED_LOOK_PERIOD_S = 0.06
HURRIED_PASSING_PER_S = 0.85


class Detector:
    def __init__(self, networks: Networks, settings: Settings, first: Frame) -> None:
        self.view = View(first)
        self.frames_examined = 0
        self._networks, self._settings = networks, settings
        self._tracker = Tracker(settings)
        self._unexamined = 1
        self._looked_s = -math.inf

    @property
    def tracks(self) -> list[Track]:
        """Those that are at least suspected."""
        return [track for track in self._tracker.tracks if track.suspected]

    def update(self, frame: Frame, interrupted: bool, motion: Motion | None) -> Findings | None:
        """Every frame feeds the view. Those on which the network looks return findings."""
        view = self.view
        if interrupted:
            self._tracker.interrupt(moved_on=bool(motion and motion.under_way) or not view.standing)
            view.restart(frame)
            self._unexamined, self._looked_s = 0, -math.inf
        else:
            view.update(frame, motion)
            self._tracker.carry_on(view)
        self._unexamined += 1
        if not view.ready:
            return None
        self.frames_examined += self._unexamined
        self._unexamined = 0
        if frame.time_s - self._looked_s < self._look_period_s():
            return None
        self._looked_s = frame.time_s
        finder = self._networks.finder if view.standing else self._networks.finder_moving
        looks = STANDING if view.standing else MOVING
        findings = find_sources(finder, view, self._settings.max_plumes)
        self._tracker.update(findings, looks, view.background.restless)
        return findings

    def _look_period_s(self) -> float:
        if not self.view.standing:
            hurried = self.view.passing_per_s > HURRIED_PASSING_PER_S
            return HURRIED_LOOK_PERIOD_S if hurried else MOVING_LOOK_PERIOD_S
        undecided = any(not track.confirmed for track in self._tracker.tracks)
        return DECIDING_LOOK_PERIOD_S if undecided else STILL_LOOK_PERIOD_S
