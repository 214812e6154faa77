"""Decides when each confirmed leak gets a still and a clip."""

from functools import partial

from gasleak_ros.detect.view import View
from gasleak_ros.networks import Network
from gasleak_ros.register.footage import Footage, Moment
from gasleak_ros.register.leak import Leak
from gasleak_ros.report import media
from gasleak_ros.report.evidence_writer import EvidenceWriter

STILL_PERIOD_S = 6.0


class Witness:
    """Leaks go by the pipeline's own ids, since their public ones can change."""

    def __init__(self, writer: EvidenceWriter, enhancer: Network, with_clips: bool) -> None:
        self.writer, self._enhancer, self._with_clips = writer, enhancer, with_clips
        self._footage = Footage()
        self._pictured_s: dict[str, float] = {}

    def watch(self, time_s: float, view: View) -> None:
        """Call on every frame."""
        if self._with_clips:
            self._make_clips(self._footage.update(time_s, view))

    def note(self, local_id: str, leak: Leak, time_s: float) -> None:
        if local_id not in self._pictured_s and self._with_clips:
            self._footage.start(local_id)
        if time_s - self._pictured_s.get(local_id, -STILL_PERIOD_S) >= STILL_PERIOD_S:
            self._pictured_s[local_id] = time_s
            self.writer.submit(local_id, partial(media.stills, leak))

    def forget(self, local_id: str) -> None:
        self._pictured_s.pop(local_id, None)

    def finish(self, leaks: dict[str, Leak]) -> None:
        """Takes each leak's last still, and waits for everything to be written."""
        for local_id in self._pictured_s:
            self.writer.submit(local_id, partial(media.stills, leaks[local_id]))
        self._make_clips(self._footage.finish())
        self.writer.finish()

    def _make_clips(self, whole: dict[str, list[Moment]]) -> None:
        for local_id, moments in whole.items():
            self.writer.submit(local_id, partial(media.clip, moments, self._enhancer))
