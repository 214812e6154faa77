"""Keeps the seconds around each confirmation, for a clip to be made of them later."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from gasleak_ros.detect.view import View

BEFORE_S = 3.0
LENGTH_S = 10.0
CLIP_FPS = 7.5
# A standing camera looks about three times a second.
IN_VIEW_S = 0.5


@dataclass(frozen=True)
class Moment:
    time_s: float
    scene: np.ndarray  # on the fine grid
    flicker: np.ndarray  # on the search grid
    source: np.ndarray | None = None  # while it is in view, as shares of the width and height


class Footage:
    """Only holds references, so it costs detection nothing."""

    def __init__(self) -> None:
        self._recent: deque[Moment] = deque(maxlen=int(BEFORE_S * CLIP_FPS))
        self._rolling: dict[str, list[Moment]] = {}
        self._sights: dict[str, tuple[float, np.ndarray]] = {}

    def see(self, name: str, time_s: float, source: np.ndarray) -> None:
        """The first sight of a leak starts its clip."""
        if name not in self._sights:
            self._rolling[name] = [one for one in self._recent if time_s - one.time_s <= BEFORE_S]
        self._sights[name] = time_s, source

    def update(self, time_s: float, view: View) -> dict[str, list[Moment]]:
        """Returns the clips that are now whole."""
        if self._recent and time_s - self._recent[-1].time_s < 0.9 / CLIP_FPS:
            return {}
        self._recent.append(moment := Moment(time_s, view.fine, view.background.residual))
        for name, moments in self._rolling.items():
            seen_s, source = self._sights[name]
            moments.append(replace(moment, source=source if time_s - seen_s < IN_VIEW_S else None))
        whole = [name for name, one in self._rolling.items() if time_s - one[0].time_s >= LENGTH_S]
        return {name: self._rolling.pop(name) for name in whole}

    def finish(self) -> dict[str, list[Moment]]:
        rolling, self._rolling = self._rolling, {}
        return {name: moments for name, moments in rolling.items() if moments}
