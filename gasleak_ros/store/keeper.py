"""One patrol's hold on the register, shared by detection, evidence and operators."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from gasleak_ros.camera.frame import Frame
from gasleak_ros.errors import InputError
from gasleak_ros.settings import Settings
from gasleak_ros.store import evidence
from gasleak_ros.store.register import Register
from gasleak_ros.store.registrar import Registrar

RETRY_S = 5.0
Result = TypeVar("Result")


def _fingerprint(frame: Frame) -> str:
    return hashlib.sha1(str(frame.stamp_ns).encode() + frame.pixels.tobytes()).hexdigest()


class Keeper:
    """On a live robot a failing register never stops detection: `fault` says why it is unused."""

    def __init__(self, path: Path | None, live_as: str | None) -> None:
        self.register: Register | None = None
        self.registrar: Registrar | None = None
        self.fault: str | None = None
        self._path, self._live_as = path, live_as
        self._first: tuple[str, int] | None = None
        self._lock = threading.RLock()
        self._retry_s = 0.0
        with self._guarded():
            self.register = Register(path)

    def begin(self, frame: Frame) -> None:
        """The first frame tells a recording from all others. A live run is never a repeat."""
        if self._first is None:
            key = f"{self._live_as} {time.time_ns()}" if self._live_as else _fingerprint(frame)
            self._first = key, frame.stamp_ns

    def write(self, settings: Settings, work: Callable[[Registrar], Result]) -> Result | None:
        """None if the register is out of use."""
        if self._first is None or time.monotonic() < self._retry_s:
            return None
        with self._guarded():
            self.register = self.register or Register(self._path)
            if self._live_as:  # someone else's lock must not hold detection up
                self.register.database.execute("PRAGMA busy_timeout = 200")
            self.registrar = self.registrar or Registrar(self.register, settings, *self._first)
            result, self.fault = work(self.registrar), None
            return result
        return None

    def retry_now(self) -> None:
        self._retry_s = 0.0

    def review_of(self, leak_id: str) -> tuple[str, int] | None:
        """The leak's state, and when it was last raised."""
        with self._guarded():
            if self.register and (row := self.register.row(leak_id)):
                return row["state"], row["raised_ns"]
        return None

    def act(self, leak_id: str, action: str, note: str, days: float) -> str:
        with self._lock:
            if self.register is None:
                raise InputError(self.fault or "there is no register")
            return self.register.act(leak_id, action, note, days)

    def keep_evidence(self, local_id: str, files: dict[str, bytes], quota_mb: float) -> None:
        with self._lock:
            if (registrar := self.registrar) and (leak_id := registrar.ids.get(local_id)):
                evidence.keep(registrar.register, leak_id, registrar.patrol, files, quota_mb)

    def close(self) -> None:
        if self.register:
            self.register.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except InputError as error:
                if not self._live_as:
                    raise
                self.fault, self._retry_s = str(error), time.monotonic() + RETRY_S
