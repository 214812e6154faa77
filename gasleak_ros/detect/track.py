"""One source, followed across the picture."""

from dataclasses import dataclass, field

import numpy as np

from gasleak_ros.detect.finder import Sighting
from gasleak_ros.detect.grid import carry
from gasleak_ros.detect.view import View

SOURCE_MEMORY = 0.97  # per look
MOVING_SOURCE_MEMORY = 0.85  # per frame
PARALLAX_GAIN = 0.3


@dataclass(eq=False)
class Track:
    cell: np.ndarray  # in the latest frame
    sighting: Sighting  # the latest
    confidence: float
    sighted: bool = False  # by the latest look
    in_view: bool = True  # sighted, or hidden only by its own plume
    plumes: set[int] = field(default_factory=set)  # that come close to it, in the latest look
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
        self.looks, self.sighted = self.looks + 1, True
        self.confidence += max(1 / self.looks, 0.005) * (sighting.score - self.confidence)
        self.sighting, self.adrift_s, self._frames_unseen = sighting, 0.0, 0
