"""Detection from images alone: keeps the view, looks at it a few times a second, and tracks."""

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.detect.finder import Findings, find_sources
from gasleak_ros.detect.tracks import Track, Tracker
from gasleak_ros.detect.view import View
from gasleak_ros.networks import Network
from gasleak_ros.settings import Settings

LOOK_PERIOD_S = 0.16
# Once the camera has moved, a track that is not seen again soon no longer marks its hole.
ADRIFT_S = 3.0
ADRIFT_FRAMES = 20


class Detector:
    def __init__(self, finder: Network, settings: Settings, first: Frame) -> None:
        self.view = View(first)
        self.frames_examined = 0
        self.moving = False
        self._finder, self._settings = finder, settings
        self._tracker = Tracker(settings)
        self._frames = self._unexamined = 1
        self._looked_s = -np.inf
        self._adrift_since: dict[Track, tuple[float, int]] = {}

    @property
    def tracks(self) -> list[Track]:
        return self._tracker.tracks

    def update(self, frame: Frame, interrupted: bool = False) -> Findings | None:
        """Every frame feeds the background. Those on which the network looks return findings."""
        self._frames += 1
        if interrupted:
            self._restart(frame)
        elif not self.view.update(frame):
            self.camera_moved()
            self._restart(frame)
        self._unexamined += 1
        self._drop_lost_tracks(frame.time_s)
        if not self.view.ready:
            return None
        self.moving = False
        self.frames_examined += self._unexamined
        self._unexamined = 0
        if frame.time_s - self._looked_s < LOOK_PERIOD_S:
            return None
        self._looked_s = frame.time_s
        features = self.view.background.features()
        findings = find_sources(self._finder, features, self._settings.max_plumes)
        self._tracker.update(findings.sightings)
        self._adrift_since = {t: since for t, since in self._adrift_since.items() if not t.in_view}
        return findings

    def camera_moved(self) -> None:
        self.moving = True
        for track in self.tracks:
            self._adrift_since.setdefault(track, (self.view.time_s, self._frames))

    def _restart(self, frame: Frame) -> None:
        for track in self.tracks:
            track.cell = self.view.grid.to_cell(self.view.to_pixel(track.cell))
            track.in_view = False
        self.view.restart(frame)
        self._unexamined, self._looked_s = 0, -np.inf

    def _drop_lost_tracks(self, time_s: float) -> None:
        for track, (since_s, since_frame) in list(self._adrift_since.items()):
            late = abs(time_s - since_s) > ADRIFT_S and self._frames - since_frame > ADRIFT_FRAMES
            if late or (track.cell < -2).any() or (track.cell > self.view.grid.size).any():
                del self._adrift_since[track]
                self._tracker.tracks = [other for other in self.tracks if other is not track]
