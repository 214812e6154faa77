"""Keeps the seconds around each confirmation, for a clip to be made of them later."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from gasleak_ros.detect.view import View

BEFORE_S = 3.0
LENGTH_S = 10.0
CLIP_FPS = 7.5


@dataclass(frozen=True)
class Moment:
    time_s: float
    scene: np.ndarray  # on the fine grid
    flicker: np.ndarray  # on the search grid


class Footage:
    """Only holds references, so it costs detection nothing."""

    def __init__(self) -> None:
        self._recent: deque[Moment] = deque(maxlen=int(BEFORE_S * CLIP_FPS))
        self._rolling: dict[str, list[Moment]] = {}

    def start(self, name: str) -> None:
        now_s = self._recent[-1].time_s if self._recent else 0
        self._rolling[name] = [one for one in self._recent if now_s - one.time_s <= BEFORE_S]

    def update(self, time_s: float, view: View) -> dict[str, list[Moment]]:
        """Returns the clips that are now whole."""
        if self._recent and time_s - self._recent[-1].time_s < 0.9 / CLIP_FPS:
            return {}
        self._recent.append(moment := Moment(time_s, view.fine, view.background.residual))
        for moments in self._rolling.values():
            moments.append(moment)
        whole = [name for name, one in self._rolling.items() if time_s - one[0].time_s >= LENGTH_S]
        return {name: self._rolling.pop(name) for name in whole}

    def finish(self) -> dict[str, list[Moment]]:
        rolling, self._rolling = self._rolling, {}
        return rolling
