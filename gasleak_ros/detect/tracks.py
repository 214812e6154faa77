"""Turns sightings into one track per hole, and decides when a suspicion is a leak."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gasleak_ros.detect.finder import APART_CELLS, Findings, Sighting
from gasleak_ros.detect.grid import carry
from gasleak_ros.detect.view import View
from gasleak_ros.settings import Settings

# A known leak is held in view on far less than it takes to suspect a new one.
HOLD_SCORE = 0.15
# More than any one look can give, so that a single glitch never slows the robot.
SUSPECT_EVIDENCE = 2.5
# Looks share most of their frames, so each counts for a part of an independent one.
LOOK_WEIGHT = 0.5
WITHDRAW_EVIDENCE = -2.0
# Gas that comes out from behind a pipe looks much like a second source.
DOWNSTREAM_SCORE = 0.95
# So does a stray wisp of a known leak, drifting past the end of a pipe.
BESIDE_A_LEAK_SCORE = 0.9
RIVAL_SHARE = 0.15
LONG_KNOWN_LOOKS = 100
SOURCE_MEMORY = 0.97  # per look
MOVING_SOURCE_MEMORY = 0.85  # per frame
PARALLAX_GAIN = 0.3
# While the camera moves, a track that is not seen again this soon no longer marks its hole.
ADRIFT_S = 2.0
ADRIFT_FRAMES = 20
EDGE_CELLS = 4.0


def _log_odds(score: float) -> float:
    score = min(max(score, 1e-4), 1 - 1e-4)
    return math.log(score / (1 - score))


@dataclass(frozen=True)
class Looks:
    """How one kind of view is read. Support and doubt are in log odds."""

    match_cells: float
    source_weight: float
    gas_weight: float
    max_support: float
    max_doubt: float

    def belief(self, sighting: Sighting) -> float:
        source, gas = _log_odds(sighting.score), _log_odds(sighting.gas_score)
        return self.source_weight * source + self.gas_weight * gas


STANDING = Looks(APART_CELLS + 4, source_weight=1, gas_weight=0, max_support=4, max_doubt=3)
# While driving, gas is often plain when the very place of its source is not, and any post that
# slides past hides it for a look or two.
MOVING = Looks(APART_CELLS + 12, source_weight=0.3, gas_weight=1.0, max_support=2.6, max_doubt=1.2)


@dataclass(eq=False)
class Track:
    cell: np.ndarray  # in the latest frame
    sighting: Sighting  # the latest
    confidence: float
    in_view: bool = True
    suspected: bool = False
    confirmed: bool = False
    evidence: float = 0.0
    looks: int = 0
    adrift_s: float = 0.0  # that the camera has moved since the track was last seen
    # Per frame. A pipe stands before the wall, and so slides across it as the robot drives.
    _parallax: np.ndarray = field(default_factory=lambda: np.zeros(2))
    _frames_unseen: int = 0
    _weight: float = 0.0

    def carry_on(self, view: View) -> None:
        self.cell = carry(view.step, self.cell)
        self._frames_unseen += 1
        if view.standing:
            self._parallax = np.zeros(2)
        else:
            self.cell += self._parallax
            self.adrift_s += view.step_s
            self._weight *= MOVING_SOURCE_MEMORY

    def see(self, sighting: Sighting) -> None:
        weight = (sighting.score / sighting.sigma_cells) ** 2
        self._weight = SOURCE_MEMORY * self._weight + weight
        correction = weight / self._weight * (sighting.cell - self.cell)
        self.cell = self.cell + correction
        self._parallax = self._parallax + PARALLAX_GAIN * correction / max(self._frames_unseen, 1)
        self.looks += 1
        self.confidence += max(1 / self.looks, 0.005) * (sighting.score - self.confidence)
        self.sighting, self.adrift_s, self._frames_unseen = sighting, 0.0, 0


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
        self, findings: Findings, standing: bool, restless: Callable[[np.ndarray], bool]
    ) -> None:
        settings, looks = self._settings, STANDING if standing else MOVING
        scores: dict[Track, float] = {}
        for sighting in findings.sightings:
            # A track that this look has already placed needs no allowance for having drifted.
            near = {
                track: distance
                for track in self.tracks
                if (distance := math.dist(track.cell, sighting.cell))
                < (STANDING if track in scores else looks).match_cells
            }
            if near:
                track = min(near, key=near.__getitem__)
            elif looks.belief(sighting) >= _log_odds(settings.suspect_score):
                self.tracks.append(track := Track(sighting.cell, sighting, sighting.score))
            else:
                continue
            if track not in scores and sighting.score >= HOLD_SCORE:
                scores[track] = sighting.score
                track.see(sighting)

        plumes = {track: findings.plumes_near(track.cell) for track in self.tracks}
        for track in self.tracks:
            # A plume that billows over its own source hides it, but is still that leak.
            billows = standing and track.confirmed and track.in_view and track not in scores
            billows = billows and (bool(plumes[track]) or restless(track.cell))
            track.in_view = track in scores or billows
            track.evidence += LOOK_WEIGHT * self._support(track, plumes, scores, standing)
            track.confirmed |= track.evidence >= settings.confirm_evidence
            track.suspected |= track.confirmed or track.evidence >= SUSPECT_EVIDENCE
        self.tracks = [t for t in self.tracks if t.confirmed or t.evidence > WITHDRAW_EVIDENCE]

    def _support(
        self,
        track: Track,
        plumes: dict[Track, set[int]],
        scores: dict[Track, float],
        standing: bool,
    ) -> float:
        """What this look says of a track, in log odds."""
        looks = STANDING if standing else MOVING
        if track.confirmed or track not in scores or not track.sighting.lively:
            return 0.0 if track.confirmed else -looks.max_doubt
        likelier = [other for other in self.tracks if other.evidence > track.evidence]
        upstream = [other for other in likelier if plumes[track] & plumes[other]]
        bar = max(
            self._settings.suspect_score,
            DOWNSTREAM_SCORE * bool(upstream),
            BESIDE_A_LEAK_SCORE * any(other.confirmed for other in likelier),
        )
        # Gas that another source accounts for says nothing of this one.
        belief = _log_odds(scores[track]) if upstream else looks.belief(track.sighting)
        support = min(max(belief - _log_odds(bar), -looks.max_doubt), looks.max_support)
        # Two holes show at once, so if a known one fades as this appears, it is one plume. And
        # a hole that was there all along would have shown before now.
        rival = any(scores.get(other, 0) < BESIDE_A_LEAK_SCORE for other in upstream)
        late = any(other.looks > LONG_KNOWN_LOOKS for other in likelier) and standing
        return RIVAL_SHARE * support if support > 0 and (rival or late) else support
