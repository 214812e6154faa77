"""Accounts for the time in which a leak could not have been seen."""

from dataclasses import dataclass
from enum import Enum

MAX_SPELLS = 40


class Blindness(Enum):
    """The values are what users read."""

    STARTING = "the background was being learnt"
    FROZEN = "shutter froze the image"
    FLAT = "the camera gave a blank image"
    GAP = "no usable images came"
    TOO_FAST = "the scene passed too quickly"
    NO_CONTRAST = "a small leak would have been too faint (low contrast, noise or range)"
    COARSE = "the image had too few grey levels to show a plume"
    TOO_MANY = "there were more plumes in view than max_plumes allows"
    SOURCE_UNSEEN = "something like gas moved with no source in view"


@dataclass
class Spell:
    cause: Blindness
    start_s: float
    end_s: float


class Coverage:
    def __init__(self) -> None:
        self.blindness: Blindness | None = Blindness.STARTING  # now
        self.clear = False
        self.spells: list[Spell] = []
        self._unlisted_s = self._until_s = self._clear_s = 0.0
        self._calibrated = False

    def extend(self, until_s: float, blindness: Blindness | None, calibrated: bool = False) -> None:
        """Account for the time since the last call. Only a calibrated view counts as clear."""
        start_s, self._until_s = self._until_s, until_s
        self._calibrated |= calibrated
        self.blindness, self.clear = blindness, calibrated and blindness is None
        if blindness is None:
            self._clear_s += (until_s - start_s) * calibrated
        elif blindness is not Blindness.STARTING:
            last = self.spells[-1] if self.spells else None
            if last and last.cause is blindness and start_s - last.end_s < 1:
                last.end_s = until_s
            elif len(self.spells) < MAX_SPELLS:
                self.spells.append(Spell(blindness, start_s, until_s))
            else:
                self._unlisted_s += until_s - start_s

    @property
    def clear_share(self) -> float | None:
        """Of the time so far. None if the camera's sensitivity to gas was never known."""
        return self._clear_s / self._until_s if self._calibrated and self._until_s else None

    def notices(self) -> list[str]:
        notices = [
            f"{spell.cause.value} from {spell.start_s:.1f} s to {spell.end_s:.1f} s"
            for spell in self.spells
        ]
        if self._unlisted_s:
            notices.append(f"later blind spells add up to {self._unlisted_s:.1f} s")
        return notices
