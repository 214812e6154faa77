"""Decides when each confirmed leak gets a still and a clip."""

import math
from functools import partial

import numpy as np

from gasleak_ros.detect.view import View
from gasleak_ros.evidence.clip import encode_clip
from gasleak_ros.evidence.drawing import label
from gasleak_ros.evidence.footage import Footage, Shot
from gasleak_ros.evidence.stills import encode_stills
from gasleak_ros.evidence.writer import EvidenceWriter
from gasleak_ros.networks import Network
from gasleak_ros.register.leak import Leak

STILL_PERIOD_S = 6.0


class Witness:
    """Leaks go by the pipeline's own ids, since their public ones can change."""

    def __init__(self, writer: EvidenceWriter, enhancer: Network, with_clips: bool) -> None:
        self.writer, self._enhancer, self._with_clips = writer, enhancer, with_clips
        self._footage = Footage()
        self._pictured_s: dict[str, float] = {}
        self._unpictured: dict[str, Leak] = {}  # with news since their last still

    def watch(self, time_s: float, view: View) -> None:
        """Call after every frame. The work is done here, as `note` delays a leak's message."""
        for local_id, leak in list(self._unpictured.items()):
            if self._with_clips:
                source = np.divide(leak.source_pixel, leak.image_size)
                self._footage.see(local_id, leak.last_seen_s, source)
            if time_s - self._pictured_s.get(local_id, -math.inf) >= STILL_PERIOD_S:
                self._pictured_s[local_id] = time_s
                self._make_stills(local_id)
        if self._with_clips:
            self._make_clips(self._footage.update(time_s, view))

    def note(self, local_id: str, leak: Leak) -> None:
        self._unpictured[local_id] = leak

    def forget(self, local_id: str) -> None:
        self._unpictured.pop(local_id, None)

    def finish(self) -> None:
        """Takes each leak's last still, and waits for everything to be written."""
        for local_id in list(self._unpictured):
            self._make_stills(local_id)
        self._make_clips(self._footage.finish())
        self.writer.finish()

    def _make_stills(self, local_id: str) -> None:
        leak = self._unpictured.pop(local_id)
        if leak.picture:
            text = label(leak.id, leak.grade.level if leak.grade else 0)
            self.writer.submit(local_id, partial(encode_stills, leak.picture, text))

    def _make_clips(self, whole: dict[str, list[Shot]]) -> None:
        for local_id, shots in whole.items():
            self.writer.submit(local_id, partial(encode_clip, shots, self._enhancer))
