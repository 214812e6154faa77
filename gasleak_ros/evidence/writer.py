"""Encodes and stores evidence on a thread of its own, so that detection never waits for it."""

import queue
import threading
from collections.abc import Callable

Files = dict[str, bytes]
MAX_WAITING = 24


class EvidenceWriter:
    def __init__(self, keep: Callable[[str, Files], None], may_drop: bool) -> None:
        """A live robot `may_drop` evidence that piles up; a replay waits for it instead."""
        self.fault: str | None = None
        self._keep, self._may_drop = keep, may_drop
        self._jobs: queue.Queue[tuple[str, Callable[[], Files]] | None] = queue.Queue(MAX_WAITING)
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, name: str, encode: Callable[[], Files]) -> None:
        try:
            self._jobs.put((name, encode), block=not self._may_drop)
        except queue.Full:
            self.fault = "evidence is being dropped, as it cannot be written fast enough"

    def finish(self) -> None:
        self._jobs.put(None)
        self._thread.join()

    def _work(self) -> None:
        while job := self._jobs.get():
            name, encode = job
            try:
                self._keep(name, encode())
                self.fault = None
            except Exception as error:  # Whatever it was, detection and later evidence go on.
                self.fault = f"evidence could not be stored: {error}"
