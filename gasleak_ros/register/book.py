"""Keeps one entry per hole, however many tracks have followed it."""

import itertools
from collections import deque
from collections.abc import Callable, Collection, Hashable
from dataclasses import replace
from typing import Any

from gasleak_ros.register.leak import Leak, State

MAX_LOST = 40


class LeakBook:
    def __init__(self) -> None:
        self._leaks: dict[str, Leak] = {}
        self._ids: dict[Hashable, str] = {}
        self._lost: deque[Leak] = deque(maxlen=MAX_LOST)
        self._numbers = itertools.count(1)

    @property
    def leaks(self) -> list[Leak]:
        """Suspected and confirmed, oldest first."""
        return list(self._leaks.values())

    @property
    def undecided(self) -> list[Leak]:
        """Suspicions that still stand, or did when they went out of sight."""
        sure = [one.position for one in self.leaks if one.state is State.CONFIRMED and one.position]
        return [
            leak
            for leak in (*self._lost, *self.leaks)
            if leak.state is State.SUSPECTED
            and not (leak.position and any(map(leak.position.is_same_hole, sure)))
        ]

    def enter(self, track: Hashable, sighting: Leak, bridge_s: float) -> list[Leak]:
        """Add a track's latest sighting, whose id is ignored. Returns the entries that changed.

        A pause of up to `bridge_s` since the last sighting counts as seen.
        """
        changed = []
        known = self._leaks.get(self._ids.get(track, ""))
        if twin := self._same_hole(sighting):
            if known:
                # The one that others have been told is a leak keeps its id.
                spare, twin = sorted((known, twin), key=lambda one: (one.state, -one.seen_s[0][0]))
                changed.append(replace(self._leaks.pop(spare.id), state=State.WITHDRAWN))
                twin = replace(twin, seen_s=_union(spare.seen_s + twin.seen_s))
            known = twin
        if known:
            leak = _continued(known, sighting, bridge_s)
        else:
            leak = replace(sighting, id=f"L-{next(self._numbers):04d}")
        self._ids[track], self._leaks[leak.id] = leak.id, leak
        return [*changed, leak]

    def close_all_but(
        self, tracks: Collection[Hashable], unrefuted: Callable[[Any], bool] = lambda _track: False
    ) -> list[Leak]:
        """Let go of ended tracks. Their suspicions are withdrawn; confirmed leaks stay."""
        withdrawn = []
        for track in [one for one in self._ids if one not in tracks]:
            leak = self._leaks[self._ids.pop(track)]
            if leak.state is State.SUSPECTED:
                withdrawn.append(replace(self._leaks.pop(leak.id), state=State.WITHDRAWN))
                if unrefuted(track):
                    self._lost.append(leak)
        return withdrawn

    def _same_hole(self, sighting: Leak) -> Leak | None:
        """The nearest leak at this place that no track is following."""
        place, followed = sighting.position, set(self._ids.values())
        matches = [
            (place.sigmas_from(leak.position), leak.id)
            for leak in self._leaks.values()
            if place and leak.position and leak.id not in followed
            if place.is_same_hole(leak.position)
        ]
        return self._leaks[min(matches)[1]] if matches else None


def _union(spans: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    joined: list[tuple[float, float]] = []
    for start_s, end_s in sorted(spans):
        if joined and start_s <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end_s)
        else:
            joined.append((start_s, end_s))
    return tuple(joined)


def _continued(known: Leak, sighting: Leak, bridge_s: float) -> Leak:
    """The newer word wins, but nothing once known is forgotten."""
    now_s = sighting.last_seen_s
    seen_s = known.seen_s + sighting.seen_s
    if now_s - known.last_seen_s <= bridge_s:
        seen_s = (*known.seen_s[:-1], (known.seen_s[-1][0], now_s))
    grade, position = sighting.grade or known.grade, sighting.position or known.position
    return replace(
        sighting,
        id=known.id,
        state=max(known.state, sighting.state),
        confirmed_s=sighting.confirmed_s if known.confirmed_s is None else known.confirmed_s,
        seen_s=seen_s,
        grade=grade,
        ungraded_because=None if grade else sighting.ungraded_because,
        position=position,
        unlocated_because=None if position else sighting.unlocated_because,
        picture=sighting.picture or known.picture,
    )
