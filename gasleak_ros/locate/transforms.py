"""A transform tree over time. Unlike tf2's, it needs no ROS, so bags and the node share it."""

from bisect import bisect_left
from collections import deque
from dataclasses import dataclass

import numpy as np

from gasleak_ros.locate.pose import Pose

HISTORY_NS = 10_000_000_000
MAX_HISTORY = 5000
# The first transform often comes a moment after the first image.
EARLY_NS = 100_000_000
CLOCK_JUMP_NS = 2_000_000_000


@dataclass(frozen=True)
class Transform:
    parent: str
    child: str
    stamp_ns: int | None  # None holds for all time
    translation_m: tuple[float, float, float]
    quaternion_xyzw: tuple[float, float, float, float]


def _stamp(transform: Transform) -> int:
    return transform.stamp_ns or 0


class TransformTree:
    def __init__(self) -> None:
        self._histories: dict[str, deque[Transform]] = {}

    def add(self, transform: Transform) -> None:
        history = self._histories.setdefault(transform.child, deque())
        if history and (
            transform.stamp_ns is None
            or transform.parent != history[-1].parent
            or _stamp(transform) < _stamp(history[-1]) - CLOCK_JUMP_NS
        ):
            history.clear()
        history.insert(bisect_left(history, _stamp(transform), key=_stamp), transform)
        while len(history) > MAX_HISTORY or (
            len(history) > 2 and _stamp(history[-1]) - _stamp(history[1]) > HISTORY_NS
        ):
            history.popleft()

    def connects(self, target: str, source: str) -> bool:
        return self._ancestry(target)[-1] == self._ancestry(source)[-1]

    def lookup(self, target: str, source: str, stamp_ns: int, hold_ns: int = 0) -> Pose | None:
        """The pose of `source` in `target`, or None if it is not (yet) known for that time.

        The newest transform stands for `hold_ns` after its stamp.
        """
        chains = self._ancestry(target), self._ancestry(source)
        common = next((frame for frame in chains[0] if frame in chains[1]), None)
        if common is None:
            return None
        poses = [Pose(), Pose()]
        for side, chain in enumerate(chains):
            for child in chain[: chain.index(common)]:
                step = _interpolate(self._histories[child], stamp_ns, hold_ns)
                if step is None:
                    return None
                poses[side] = step @ poses[side]
        return poses[0].inverse() @ poses[1]

    def _ancestry(self, frame: str) -> list[str]:
        chain = [frame]
        while (history := self._histories.get(chain[-1])) and history[-1].parent not in chain:
            chain.append(history[-1].parent)
        return chain


def _interpolate(history: deque[Transform], stamp_ns: int, hold_ns: int) -> Pose | None:
    before = after = history[-1]
    if after.stamp_ns is not None:
        if not _stamp(history[0]) - EARLY_NS <= stamp_ns <= after.stamp_ns + hold_ns:
            return None
        stamp_ns = min(stamp_ns, after.stamp_ns)
        index = bisect_left(history, stamp_ns, key=_stamp)
        before, after = history[max(index - 1, 0)], history[index]
    share = 0 if before is after else (stamp_ns - _stamp(before)) / (_stamp(after) - _stamp(before))
    start, end = np.array([before.quaternion_xyzw, after.quaternion_xyzw])
    # Samples are close in time, so a normalised blend is as good as slerp.
    quaternion = (1 - share) * start + share * np.copysign(1, start @ end) * end
    translation_m = np.array([1 - share, share]) @ [before.translation_m, after.translation_m]
    return Pose.from_quaternion(quaternion, translation_m)
