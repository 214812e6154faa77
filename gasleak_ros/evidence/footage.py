"""Keeps the seconds around each confirmation, for a clip to be made of them later."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gasleak_ros.camera.tones import median, to_8_bits, viewing_limits
from gasleak_ros.detect.view import View

BEFORE_S = 3.0
LENGTH_S = 10.0
CLIP_FPS = 7.5
# A standing camera looks about three times a second.
IN_VIEW_S = 0.5
TONE_SHARE = 0.2  # per shot, so that the brightness does not jump


@dataclass(frozen=True)
class Moment:
    time_s: float
    scene: np.ndarray  # on the fine grid
    flicker: np.ndarray  # on the search grid


@dataclass(frozen=True)
class Shot:
    """A moment in a clip, at a third of the memory."""

    time_s: float
    plain: np.ndarray  # uint8
    flicker_noises: np.ndarray  # float16
    source: np.ndarray | None  # while it is in view, as shares of the width and height


class Reel:
    """One leak's clip, as it is being filmed."""

    def __init__(self, before: Iterable[Moment]) -> None:
        self.shots: list[Shot] = []
        self.sight: tuple[float, np.ndarray] | None = None  # the latest: when, and where
        self._limits = np.zeros(2)
        for moment in before:
            self.add(moment)

    def add(self, moment: Moment) -> None:
        share = TONE_SHARE if self.shots else 1
        self._limits += share * (viewing_limits(moment.scene[::2, ::2]) - self._limits)
        low, high = self._limits.tolist()
        noise = median(np.abs(moment.flicker[::4, ::4])) + 1e-4 * (high - low)
        flicker = (moment.flicker / noise).clip(-1000, 1000).astype(np.float16)
        source = self.sight[1] if self.sight and moment.time_s - self.sight[0] < IN_VIEW_S else None
        plain = to_8_bits(moment.scene, (low, high))
        self.shots.append(Shot(moment.time_s, plain, flicker, source))


class Footage:
    """Until a leak is confirmed it only holds references, so it costs detection nothing."""

    def __init__(self) -> None:
        self._recent: deque[Moment] = deque(maxlen=int(BEFORE_S * CLIP_FPS))
        self._rolling: dict[str, Reel] = {}
        self._started: set[str] = set()

    def see(self, name: str, time_s: float, source: np.ndarray) -> None:
        """The first sight of a leak starts its clip."""
        if name not in self._started:
            self._started.add(name)
            before = (one for one in self._recent if time_s - one.time_s <= BEFORE_S)
            self._rolling[name] = Reel(before)
        if reel := self._rolling.get(name):
            reel.sight = time_s, source

    def update(self, time_s: float, view: View) -> dict[str, list[Shot]]:
        """Returns the clips that are now whole."""
        if self._recent and time_s - self._recent[-1].time_s < 0.9 / CLIP_FPS:
            return {}
        self._recent.append(moment := Moment(time_s, view.fine, view.background.residual))
        whole = []
        for name, reel in self._rolling.items():
            reel.add(moment)
            if time_s - reel.shots[0].time_s >= LENGTH_S:
                whole.append(name)
        return {name: self._rolling.pop(name).shots for name in whole}

    def finish(self) -> dict[str, list[Shot]]:
        rolling, self._rolling = self._rolling, {}
        return {name: reel.shots for name, reel in rolling.items() if reel.shots}
