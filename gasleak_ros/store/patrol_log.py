"""One patrol in the register: when and where it went, and what it saw to be gone."""

import json
import time
from collections.abc import Collection
from typing import Any

import numpy as np

from gasleak_ros.register.route import Waypoint
from gasleak_ros.settings import Settings
from gasleak_ros.store.register import ACTIVE, Register, Review

# Stamps before the year 2000 count from a boot or a recording's start, and are no dates.
FIRST_DATE_NS = 946_684_800 * 10**9
# A recording this much older than a leak's last sighting says nothing of its present state.
STALE_NS = 3600 * 10**9
WATCHED_S = 1.0
SURELY_VISIBLE_LPM = 1.5


class PatrolLog:
    """A recording that is analysed again is `repeated`, and updates its own patrol."""

    def __init__(
        self, register: Register, settings: Settings, key: str, first_stamp_ns: int
    ) -> None:
        self.register, self._settings, self._key = register, settings, key
        with register.writing() as database:
            started_ns = first_stamp_ns if first_stamp_ns > FIRST_DATE_NS else time.time_ns()
            added = database.execute(
                "INSERT OR IGNORE INTO patrols (key, started_ns) VALUES (?, ?)", (key, started_ns)
            )
            self.repeated = not added.rowcount
            (row,) = register.rows("SELECT id, started_ns FROM patrols WHERE key = ?", key)
        self.id, self._started_ns = row
        self._watched_s: dict[str, float] = {}

    def record_route(
        self, waypoints: list[Waypoint], summary: dict[str, Any], found: Collection[str]
    ) -> None:
        """Each waypoint once. A leak not `found` in a clear view of its place is not seen again."""
        with self.register.writing() as database:
            database.execute(
                "UPDATE patrols SET summary = ? WHERE id = ?", (json.dumps(summary), self.id)
            )
            database.executemany(
                "INSERT OR REPLACE INTO waypoints VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    (
                        self.id,
                        w.time_s,
                        w.distance_m,
                        w.frame,
                        *w.camera.translation_m[:2],
                        w.clear,
                    )
                    for w in waypoints
                ],
            )
            mapped = [one for one in waypoints if one.frame == self._settings.map_frame]
            if mapped and not self.repeated:
                self._close_unseen(mapped, found)

    def _close_unseen(self, waypoints: list[Waypoint], found: Collection[str]) -> None:
        now_ns = self.time_ns(waypoints[-1].time_s)
        rows = self.register.rows(
            "SELECT id, x, y, z FROM leaks WHERE place = ? AND state IN (?, ?) AND last_patrol < ? "
            "AND last_seen_ns < ? AND coalesce(rate_lpm >= ?, 1)",
            *(self.place(waypoints[0].frame), *ACTIVE, self.id),
            *(now_ns + STALE_NS, SURELY_VISIBLE_LPM),
        )
        xyz_m = np.array([row[1:] for row in rows]).reshape(-1, 3)
        watched_s = np.sum([waypoint.watched_s(xyz_m) for waypoint in waypoints], axis=0)
        for row, seconds in zip(rows, watched_s, strict=True):
            total_s = self._watched_s[row["id"]] = self._watched_s.get(row["id"], 0) + seconds
            if total_s >= WATCHED_S and row["id"] not in found:
                note = f"its place was in clear view for {total_s:.1f} s"
                self.register.set_state(row["id"], Review.NOT_SEEN_AGAIN, note, now_ns, self.id)

    def time_ns(self, time_s: float) -> int:
        return self._started_ns + round(time_s * 1e9)

    def place(self, frame: str) -> str:
        """Odometry starts afresh on each patrol, so only the map is shared between them."""
        settings = self._settings
        return (
            f"{frame} {settings.map_name}"
            if frame == settings.map_frame
            else f"{frame} of {self._key}"
        )
