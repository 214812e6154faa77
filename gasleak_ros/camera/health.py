"""Judges each frame before it is examined: is it new, in order, and a picture at all?"""

from collections import deque
from enum import Enum
from statistics import median

import numpy as np

from gasleak_ros.camera.frame import Frame

# Some cameras send each frame three times; a shutter holds it for longer.
FREEZE_REPEATS = 3
FREEZE_S = 0.3
GAP_S = 1.5
GAP_PERIODS = 5
CLOCK_JUMP_S = 1.0
MAX_RATE_HZ = 250


class Verdict(Enum):
    FRESH = "fresh"
    RESUMED = "resumed"  # fresh, but what came before it is no guide to the background
    AFTER_GAP = "after a gap"  # likewise
    REPEAT = "repeat"
    FROZEN = "frozen"
    FLAT = "flat"
    OUT_OF_ORDER = "an image was stamped no later than the one before it"
    TOO_FAST = f"images are stamped at more than the limit of {MAX_RATE_HZ} a second"


class Health:
    def __init__(self) -> None:
        self.elapsed_s = 0.0  # since the first frame; goes on when the clock jumps back
        self.changed_s = 0.0  # when the picture last changed
        self.missing_frames = 0  # judged from gaps between stamps
        self._last: Frame | None = None
        self._steps_s: deque[float] = deque(maxlen=15)
        self._repeats = 0
        self._interrupted = False

    @property
    def period_s(self) -> float | None:
        return median(self._steps_s) if self._steps_s else None

    def judge(self, frame: Frame) -> Verdict:
        last, gap = self._last, False
        if last is not None:
            step_s = (frame.stamp_ns - last.stamp_ns) / 1e9
            if -CLOCK_JUMP_S < step_s <= 0:
                return Verdict.OUT_OF_ORDER
            gap = self._advance(step_s)
        self._last = frame
        if len(self._steps_s) > 4 and (self.period_s or 0) < 1 / MAX_RATE_HZ:
            self._interrupted = True
            return Verdict.TOO_FAST

        if np.ptp(frame.pixels[::7, ::7]) == 0:
            self._interrupted = True
            return Verdict.FLAT
        if last is not None and not gap and _same_picture(frame.pixels, last.pixels):
            self._repeats += 1
            if self._repeats < FREEZE_REPEATS or self.elapsed_s - self.changed_s < FREEZE_S:
                return Verdict.REPEAT
            self._interrupted = True
            return Verdict.FROZEN
        verdict = Verdict.RESUMED if self._interrupted else Verdict.FRESH
        self._repeats, self._interrupted, self.changed_s = 0, False, self.elapsed_s
        return Verdict.AFTER_GAP if gap else verdict

    def _advance(self, step_s: float) -> bool:
        """Move the clock on. True if the step is a gap or a jump."""
        period_s = self.period_s
        if step_s < 0:
            self.elapsed_s += period_s or 0
            return True
        self.elapsed_s += step_s
        self._steps_s.append(step_s)
        if period_s is None:
            return False
        # The shortest usual step, since a link that loses every other frame doubles the median.
        camera_period_s = sorted(self._steps_s)[len(self._steps_s) // 4]
        self.missing_frames += max(int(step_s / camera_period_s - 0.7), 0)
        return step_s > max(GAP_S, GAP_PERIODS * period_s)


def _same_picture(one: np.ndarray, other: np.ndarray) -> bool:
    return np.array_equal(one[::16, ::16], other[::16, ::16]) and np.array_equal(one, other)
