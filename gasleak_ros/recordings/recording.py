"""What every kind of recording offers."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gasleak_ros.pipeline import Observation


class CutShortError(Exception):
    """Raised by `observations` where the rest of a recording cannot be read."""


@dataclass(frozen=True)
class Recording:
    observations: Iterator[Observation]
    frames: int | None  # expected, for a progress bar
    notices: list[str] = field(default_factory=list)
