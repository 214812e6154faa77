"""All that is known of one leak."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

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
    image_size: tuple[int, int] = (0, 0)
    # From the register: what operators have said, and when the leak was last raised.
    review: str = "open"
    raised_ns: int = 0

    @property
    def last_seen_s(self) -> float:
        return self.seen_s[-1][1]

    @property
    def where(self) -> str:
        if position := self.position:
            return "({:.2f}, {:.2f}, {:.2f})".format(*position.xyz_m) + f" in {position.frame}"
        return "pixel ({:.0f}, {:.0f})".format(*self.source_pixel)

    def to_json(self) -> dict[str, Any]:
        """As in leaks.json."""
        grade, position = self.grade, self.position
        return {
            "id": self.id,
            "confidence": round(self.confidence, 3),
            "confirmed_s": self.confirmed_s and round(self.confirmed_s, 3),
            "seen_s": _rounded(self.seen_s, 3),
            "source": {
                "time_s": round(self.last_seen_s, 3),
                "pixel": list(map(round, self.source_pixel)),
            },
            "level": grade and grade.level,
            "category": grade and grade.category,
            "rate_lpm": grade and round(grade.rate_lpm, 2),
            "rate_interval_lpm": grade and _rounded(grade.interval_lpm, 2),
            "rate_g_h": grade and round(grade.rate_g_h),
            "ungraded_because": self.ungraded_because,
            "position": position
            and {
                "frame": position.frame,
                "xyz": _rounded(position.xyz_m, 3),
                "sigma_m": round(position.sigma_m, 3),
            },
            "unlocated_because": self.unlocated_because,
        }


def _rounded(values: Any, digits: int) -> Any:
    return np.round(values, digits).tolist()
