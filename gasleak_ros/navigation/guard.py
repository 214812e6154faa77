"""Decides, from leaks and the detectors' health, whether to slow, hold or raise the alarm."""

import math
from dataclasses import dataclass, field
from typing import get_args

from pydantic import BaseModel

from gasleak_ros.settings import Action, GuardSettings

WORST_LEVEL = 6
# A suspicion or a leak with no news for this long has left the view.
OUT_OF_VIEW_S = 1.0
FORGOTTEN_S = 3.0
# A robot does not stop dead, so a hold must begin this far outside the stand-off.
BRAKING_M = 0.15
# It creeps on until the source is this central, for at most this long.
CENTRAL = 0.55
APPROACH_S = 6.0
# Separate times to trigger and to release, so that the limit does not chatter.
BLIND_TRIGGER_S = 1.0
BLIND_RELEASE_S = 2.0
# A leak is inspected once per patrol, whatever id it comes back under.
INSPECTED_M = 0.4
INSPECTED_S = 1800.0

Point = tuple[float, float, float]


class Leak(BaseModel):
    """What the guard knows of one leak. Confirmed ones are what it keeps across a restart."""

    id: str
    raised: int = 0  # changes when a known id is raised anew
    confirmed: bool = False
    level: int = 0
    frame: str = ""
    xyz_m: Point | None = None
    off_centre: float = 0.0  # of the source in the image: 0 in the middle, 1 at the edge
    reviewed: bool = False  # an operator has answered it in the register
    dismissed: bool = False
    acknowledged: bool = False
    released: bool = False
    inspected_s: float | None = None


@dataclass(frozen=True)
class Command:
    limit_m_s: float | None
    hold: bool
    alarm: bool
    inspect: Leak | None = None
    keep_out: list[Leak] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)


@dataclass
class _Detector:
    heard_s: float
    blind: bool
    since_s: float
    slows: bool


class Guard:
    """Times are seconds on any one clock. The strictest action wins."""

    def __init__(self, settings: GuardSettings, remembered: list[Leak] | None = None) -> None:
        self.leaks = {leak.id: leak for leak in remembered or []}
        self._settings = settings
        self._detectors: dict[str, _Detector] = {}
        self._seen_s: dict[str, tuple[float, float]] = {}  # first and last, of this sight
        self._holding_since_s: dict[str, float] = {}

    def hear_leak(self, leak: Leak, now_s: float, in_view: bool = True) -> None:
        known = self.leaks.get(leak.id)
        if known and _alarms(known) and not leak.confirmed and known.raised != leak.raised:
            # A restarted detector has reused the id. The old alarm must not be lost with it.
            known.id = f"{known.id}@{known.raised}"
            self.leaks[known.id] = known
        elif known and (known.raised == leak.raised or not known.confirmed):
            kept = known.model_dump(include={"acknowledged", "released", "inspected_s"})
            leak = leak.model_copy(update=kept | {"confirmed": known.confirmed or leak.confirmed})
        self.leaks[leak.id] = leak
        if in_view:
            first_s, last_s = self._seen_s.get(leak.id, (now_s, now_s))
            self._seen_s[leak.id] = now_s if abs(now_s - last_s) > FORGOTTEN_S else first_s, now_s

    def withdraw(self, leak_id: str, raised: int = 0) -> None:
        known = self.leaks.get(leak_id)
        if known and (not known.confirmed or known.raised == raised):
            del self.leaks[leak_id]
            self._seen_s.pop(leak_id, None)
            self._holding_since_s.pop(leak_id, None)

    def hear_detector(self, name: str, blind: bool, now_s: float) -> None:
        detector = self._detectors.setdefault(name, _Detector(now_s, blind, now_s, blind))
        if blind != detector.blind:
            detector.blind, detector.since_s = blind, now_s
        if abs(now_s - detector.since_s) >= (BLIND_TRIGGER_S if blind else BLIND_RELEASE_S):
            detector.slows = blind
        detector.heard_s = now_s

    def acknowledge(self) -> list[str]:
        alarming = [leak for leak in self.leaks.values() if _alarms(leak)]
        for leak in alarming:
            leak.acknowledged = True
        return [leak.id for leak in alarming]

    def release(self) -> list[str]:
        held = [leak for leak in self.leaks.values() if self._action(leak) == "hold"]
        for leak in held:
            leak.released = True
        return [leak.id for leak in held]

    def step(self, now_s: float, robot_m: dict[str, Point]) -> Command:
        """`robot_m` is the robot's position in each frame where it is known."""
        self._forget(now_s)
        settings = self._settings
        leaks = [leak for leak in self.leaks.values() if not leak.dismissed]
        distances_m = {leak.id: _distance_m(leak, robot_m) for leak in leaks}
        known_m = [distance for distance in distances_m.values() if distance is not None]
        reasons, hold, inspect = self._detector_faults(now_s), False, None

        for leak in leaks:
            distance_m = distances_m[leak.id]
            if distance_m is not None and distance_m > settings.attention_m:
                continue
            # Unless it knows that it stands clear of every source, the robot keeps moving.
            room_m = -math.inf if distance_m is None else min(known_m) - settings.stand_off_m
            wish = self._inspect(leak, now_s, room_m)
            inspect = inspect or (leak if wish else None)
            action = self._action(leak)
            if distance_m is None and not self._in_view(leak, now_s, FORGOTTEN_S):
                action = "carry_on"  # there is no telling when such a leak has been left behind
            if wish == "hold" or (action == "hold" and room_m > 0):
                hold = True
                reasons.append(f"holding for {leak.id}")
            elif wish or action in ("slow", "hold"):
                reasons.append(f"slow near {leak.id}")

        keep_out = [leak for leak in leaks if leak.xyz_m and self._action(leak) == "keep_out"]
        limit_m_s = settings.slow_m_s if reasons else None
        return Command(limit_m_s, hold, any(map(_alarms, leaks)), inspect, keep_out, reasons)

    def _inspect(self, leak: Leak, now_s: float, room_m: float) -> Action | None:
        """What it takes just now to get a firm grade of this leak."""
        if self._inspected(leak, now_s):
            return None
        if (since_s := self._holding_since_s.get(leak.id)) is not None:
            if abs(now_s - since_s) < self._settings.hold_s and room_m > 0:
                return "hold"
            del self._holding_since_s[leak.id]
            leak.inspected_s = now_s
            return None
        if not self._in_view(leak, now_s, FORGOTTEN_S):
            return None
        waited_s = now_s - self._seen_s[leak.id][0]
        last_chance = waited_s > APPROACH_S or room_m < 3 * BRAKING_M
        framed = self._in_view(leak, now_s, OUT_OF_VIEW_S) and (
            leak.off_centre < CENTRAL or last_chance
        )
        if leak.confirmed and framed and room_m > BRAKING_M and self._settings.hold_s:
            self._holding_since_s[leak.id] = now_s
            return "hold"
        return "slow"

    def _inspected(self, leak: Leak, now_s: float) -> bool:
        for other in self.leaks.values():
            if other.inspected_s is not None and abs(now_s - other.inspected_s) < INSPECTED_S:
                apart_m = _distance_m(other, {leak.frame: leak.xyz_m} if leak.xyz_m else {})
                if other is leak or (apart_m is not None and apart_m < INSPECTED_M):
                    return True
        return False

    def _in_view(self, leak: Leak, now_s: float, within_s: float) -> bool:
        return leak.id in self._seen_s and abs(now_s - self._seen_s[leak.id][1]) < within_s

    def _action(self, leak: Leak) -> Action:
        actions = self._settings.level_actions
        if not leak.confirmed or leak.dismissed:
            return "carry_on"
        strictest = max(actions, key=get_args(Action).index)
        action = actions[min(leak.level, WORST_LEVEL) - 1] if leak.level else strictest
        return "slow" if action == "hold" and leak.released else action

    def _detector_faults(self, now_s: float) -> list[str]:
        faults = [] if self._detectors else ["no detector has been heard"]
        for name, detector in self._detectors.items():
            if abs(now_s - detector.heard_s) > self._settings.detector_timeout_s:
                faults.append(f"{name} is silent")
            elif detector.slows:
                faults.append(f"{name} is blind")
        return faults

    def _forget(self, now_s: float) -> None:
        for leak in list(self.leaks.values()):
            if not leak.confirmed and not self._in_view(leak, now_s, FORGOTTEN_S):
                self.withdraw(leak.id)


def _alarms(leak: Leak) -> bool:
    return leak.confirmed and not (leak.acknowledged or leak.reviewed)


def _distance_m(leak: Leak, robot_m: dict[str, Point]) -> float | None:
    """On the floor plan, which is never more than the true distance."""
    if leak.xyz_m is None or leak.frame not in robot_m:
        return None
    return math.dist(leak.xyz_m[:2], robot_m[leak.frame][:2])
