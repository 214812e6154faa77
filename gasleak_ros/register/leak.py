"""All that is known of one leak."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from gasleak_ros.grade.levels import Grade
from gasleak_ros.locate.position import Position


class State(IntEnum):
    """The values are those of LeakDetection's constants."""

    SUSPECTED = 0
    CONFIRMED = 1
    WITHDRAWN = 2


@dataclass(frozen=True)
class Picture:
    scene: np.ndarray  # uint8
    plume: np.ndarray  # uint8 strength, of any resolution, covering the same view
    source: tuple[float, float]  # as shares of the width and height
    enhanced: np.ndarray | None  # the super-resolved flicker, where the leak was graded


@dataclass(frozen=True)
class Leak:
    """Times are seconds from the first frame, and pixels those of the input."""

    id: str
    state: State
    confidence: float
    confirmed_s: float | None
    seen_s: tuple[tuple[float, float], ...]
    stamp_ns: int  # of the image that `source_pixel` and `region` refer to
    camera_frame: str
    source_pixel: tuple[float, float]
    region: tuple[int, int, int, int]  # left, top, width, height
    grade: Grade | None
    ungraded_because: str | None
    position: Position | None
    unlocated_because: str | None
    picture: Picture | None

    @property
    def last_seen_s(self) -> float:
        return self.seen_s[-1][1]
