"""Turns sightings into one track per hole, and decides when a suspicion is a leak."""

import math
from collections.abc import Callable

import numpy as np

from gasleak_ros.detect.finder import Findings, Sighting
from gasleak_ros.detect.support import STANDING, Looks, log_odds, support
from gasleak_ros.detect.track import Track
from gasleak_ros.detect.view import View
from gasleak_ros.settings import Settings

# A known leak is held in view on far less than it takes to suspect a new one.
HOLD_SCORE = 0.15
# More than any one look can give, so that a single glitch never slows the robot.
SUSPECT_EVIDENCE = 2.5
# Looks share most of their frames, so each counts for a part of an independent one.
LOOK_WEIGHT = 0.5
WITHDRAW_EVIDENCE = -2.0
# While the camera moves, a track that is not seen again this soon no longer marks its hole.
ADRIFT_S = 2.0
ADRIFT_FRAMES = 20
EDGE_CELLS = 4.0


def unrefuted(track: Track) -> bool:
    return track.evidence >= SUSPECT_EVIDENCE


class Tracker:
    def __init__(self, settings: Settings) -> None:
        self.tracks: list[Track] = []
        self._settings = settings

    def interrupt(self, moved_on: bool) -> None:
        """Frames were lost. Tracks outlast that unless the picture has `moved_on`, unseen."""
        self.tracks = [] if moved_on else self.tracks
        for track in self.tracks:
            track.in_view = False

    def carry_on(self, view: View) -> None:
        """Call on every frame. Ends the tracks that the camera has left behind."""
        for track in self.tracks:
            track.carry_on(view)
        patience_s = max(ADRIFT_S, ADRIFT_FRAMES * view.step_s)
        self.tracks = [
            track
            for track in self.tracks
            if view.grid.holds(track.cell, margin=EDGE_CELLS * view.standing)
            and track.adrift_s < patience_s
        ]

    def update(
        self, findings: Findings, looks: Looks, restless: Callable[[np.ndarray], bool]
    ) -> None:
        settings = self._settings
        for track in self.tracks:
            track.sighted = False
        for sighting in findings.sightings:
            known = self._nearest(sighting, looks)
            if known is None and looks.belief(sighting) >= log_odds(settings.suspect_score):
                self.tracks.append(known := Track(sighting.cell, sighting, sighting.score))
            if known and not known.sighted and sighting.score >= HOLD_SCORE:
                known.see(sighting)

        for track in self.tracks:
            track.plumes = findings.plumes_near(track.cell)
            # A plume that billows over its own source hides it, but is still that leak.
            held = looks is STANDING and track.confirmed and track.in_view
            track.in_view = track.sighted or (held and (bool(track.plumes) or restless(track.cell)))
        for track in self.tracks:
            if not track.confirmed:
                gained = support(track, self.tracks, looks, settings.suspect_score)
                track.evidence += LOOK_WEIGHT * gained
            track.confirmed |= track.evidence >= settings.confirm_evidence
            track.suspected |= track.confirmed or unrefuted(track)
        self.tracks = [t for t in self.tracks if t.confirmed or t.evidence > WITHDRAW_EVIDENCE]

    def _nearest(self, sighting: Sighting, looks: Looks) -> Track | None:
        # A track that this look has already placed needs no allowance for having drifted.
        near = {
            track: distance
            for track in self.tracks
            if (distance := math.dist(track.cell, sighting.cell))
            < (STANDING if track.sighted else looks).match_cells
        }
        return min(near, key=near.__getitem__, default=None)
