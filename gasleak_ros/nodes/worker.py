"""Runs the pipeline off the executor's thread, so that slow frames never stall ROS callbacks."""

import threading
import time
from collections import deque
from collections.abc import Callable

from gasleak_ros.camera.frame import Frame
from gasleak_ros.pipeline import Observation


class Worker:
    """Observations keep their order. When too many frames wait, the oldest is dropped."""

    def __init__(self, handle: Callable[[Observation], None], max_frames: int) -> None:
        self.dropped_frames = 0
        self.latency_s = 0.0  # from the last frame's arrival until all work on it was done
        self._handle, self._max_frames = handle, max_frames
        self._waiting: deque[tuple[Observation, float]] = deque()
        self._chore: Callable[[], None] | None = None
        self._frames = 0
        self._changed = threading.Condition()
        self._stopping = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def put(self, observation: Observation) -> None:
        with self._changed:
            self._waiting.append((observation, time.monotonic()))
            self._frames += isinstance(observation, Frame)
            if self._frames > self._max_frames:
                del self._waiting[[isinstance(one, Frame) for one, _ in self._waiting].index(True)]
                self._frames -= 1
                self.dropped_frames += 1
            # Only frames give results, so the rest waits for one, within reason.
            if self._frames or len(self._waiting) > 100:
                self._changed.notify()

    def call_soon(self, chore: Callable[[], None]) -> None:
        """Run `chore` between observations, on the pipeline's thread."""
        with self._changed:
            self._chore = chore
            self._changed.notify()

    def stop(self) -> None:
        """Finishes what is waiting."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._chore or self._stopping)
                chore, self._chore = self._chore, None
                if not chore:
                    if not self._waiting:
                        return
                    observation, arrived_s = self._waiting.popleft()
                    self._frames -= isinstance(observation, Frame)
            if chore:
                chore()
                continue
            self._handle(observation)
            if isinstance(observation, Frame):
                self.latency_s = time.monotonic() - arrived_s
