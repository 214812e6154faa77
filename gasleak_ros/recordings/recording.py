"""What every kind of recording offers."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from gasleak_ros.camera.frame import Frame
from gasleak_ros.pipeline import Observation, Unreadable

READ_AHEAD_FRAMES = 6
MAX_BATCH = 50


class CutShortError(Exception):
    """Raised by `observations` where the rest of a recording cannot be read."""


@dataclass(frozen=True)
class Recording:
    observations: Iterator[Observation]
    frames: int | None  # expected, for a progress bar
    notices: list[str] = field(default_factory=list)
    topics: dict[str, str] = field(default_factory=dict)  # of a bag: what each is used as

    def read_ahead(self) -> Generator[Observation, None, None]:
        """The observations, read on a second thread while the caller works on the ones before."""
        with ThreadPoolExecutor(1) as reader:
            coming = deque(reader.submit(self._up_to_a_frame) for _ in range(READ_AHEAD_FRAMES))
            while batch := coming.popleft().result():
                coming.append(reader.submit(self._up_to_a_frame))
                yield from batch

    def _up_to_a_frame(self) -> list[Observation]:
        batch = []
        for observation in self.observations:
            batch.append(observation)
            if isinstance(observation, Frame | Unreadable) or len(batch) >= MAX_BATCH:
                break
        return batch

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
