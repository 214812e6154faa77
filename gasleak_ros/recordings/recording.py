"""What every kind of recording offers."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gasleak_ros.camera.frame import Frame
from gasleak_ros.pipeline import Observation, Unreadable


class CutShortError(Exception):
    """Raised by `observations` where the rest of a recording cannot be read."""


@dataclass(frozen=True)
class Recording:
    observations: Iterator[Observation]
    frames: int | None  # expected, for a progress bar
    notices: list[str] = field(default_factory=list)

    def frames_only(self) -> Iterator[Frame]:
        """What cannot be read is passed over, and added to `notices`."""
        skipped = []
        try:
            for observation in self.observations:
                if isinstance(observation, Frame):
                    yield observation
                elif isinstance(observation, Unreadable) and observation.is_image:
                    skipped.append(observation.reason)
        except CutShortError as error:
            self.notices.append(str(error))
        if skipped:
            self.notices.append(f"{len(skipped)} frames could not be read: {skipped[0]}")
