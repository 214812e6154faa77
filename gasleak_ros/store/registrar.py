"""Enters one patrol's leaks in the register, and gives them the register's ids."""

import json
import sqlite3
import time
from dataclasses import replace
from typing import Any

import numpy as np

from gasleak_ros.locate.position import Position
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.register.route import Waypoint
from gasleak_ros.settings import Settings
from gasleak_ros.store.register import ACTIVE, Register, Review

# Stamps before the year 2000 count from a boot or a recording's start, and are no dates.
FIRST_DATE_NS = 946_684_800 * 10**9
# A recording this much older than a leak's last sighting says nothing of its present state.
STALE_NS = 3600 * 10**9
WATCHED_S = 1.0
SURELY_VISIBLE_LPM = 1.5
CHILD_TABLES = ("visits", "sightings", "evidence")


class Registrar:
    """A recording that is analysed again updates its own patrol, and adds nothing."""

    def __init__(
        self, register: Register, settings: Settings, key: str, first_stamp_ns: int
    ) -> None:
        self.register, self._settings, self._key = register, settings, key
        self.ids: dict[str, str] = {}  # by the pipeline's own id
        with register.writing() as database:
            started_ns = first_stamp_ns if first_stamp_ns > FIRST_DATE_NS else time.time_ns()
            added = database.execute(
                "INSERT OR IGNORE INTO patrols (key, started_ns) VALUES (?, ?)", (key, started_ns)
            )
            self._repeated = not added.rowcount
            (row,) = register.rows("SELECT id, started_ns FROM patrols WHERE key = ?", key)
        self.patrol, self._started_ns = row
        self._watched_s: dict[str, float] = {}

    def enter(self, leak: Leak, extras: dict[str, Any], late: bool = False) -> list[Leak]:
        """The leak under its register id, after a withdrawal if it turns out to be a known one.

        A `late` sighting may be older than what an operator has since said, and does not undo it.
        """
        if leak.state is State.WITHDRAWN:
            leak_id = self.ids.get(leak.id, leak.id)
            with self.register.writing():
                self._absorb(leak_id, None)
            self.ids.pop(leak.id, None)
            return [replace(leak, id=leak_id)]

        old_id = self.ids.get(leak.id)
        with self.register.writing():
            leak_id = self._identify(leak, old_id)
            if old_id and leak_id != old_id:
                self._absorb(old_id, leak_id)
            if leak.state is State.CONFIRMED:
                self._store(leak_id, leak, extras, late)
        self.ids[leak.id] = leak_id
        withdrawn = (
            [replace(leak, id=old_id, state=State.WITHDRAWN)]
            if old_id and leak_id != old_id
            else []
        )
        return [*withdrawn, self._reviewed(leak)]

    def _reviewed(self, leak: Leak) -> Leak:
        """With the register's id, and what operators have said."""
        leak = replace(leak, id=self.ids.get(leak.id, leak.id))
        row = self.register.row(leak.id)
        return replace(leak, review=row["state"], raised_ns=row["raised_ns"]) if row else leak

    def record_route(self, waypoints: list[Waypoint], summary: dict[str, Any]) -> None:
        """Each waypoint once. Leaks whose place they had in clear view are "not seen again"."""
        with self.register.writing() as database:
            database.execute(
                "UPDATE patrols SET summary = ? WHERE id = ?", (json.dumps(summary), self.patrol)
            )
            database.executemany(
                "INSERT OR REPLACE INTO waypoints VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    (
                        self.patrol,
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
            if mapped and not self._repeated:
                self._close_unseen(mapped)

    def _close_unseen(self, waypoints: list[Waypoint]) -> None:
        now_ns = self._time_ns(waypoints[-1].time_s)
        rows = self.register.rows(
            "SELECT id, x, y, z FROM leaks WHERE place = ? AND state IN (?, ?) AND last_patrol < ? "
            "AND last_seen_ns < ? AND coalesce(rate_lpm >= ?, 1)",
            *(self._place(waypoints[0].frame), *ACTIVE, self.patrol),
            *(now_ns + STALE_NS, SURELY_VISIBLE_LPM),
        )
        xyz_m = np.array([row[1:] for row in rows]).reshape(-1, 3)
        watched_s = np.sum([waypoint.watched_s(xyz_m) for waypoint in waypoints], axis=0)
        for row, seconds in zip(rows, watched_s, strict=True):
            total_s = self._watched_s[row["id"]] = self._watched_s.get(row["id"], 0) + seconds
            if total_s >= WATCHED_S and row["id"] not in self.ids.values():
                note = f"its place was in clear view for {total_s:.1f} s"
                self.register.set_state(row["id"], Review.NOT_SEEN_AGAIN, note, now_ns, self.patrol)

    def _time_ns(self, time_s: float) -> int:
        return self._started_ns + round(time_s * 1e9)

    def _place(self, frame: str) -> str:
        """Odometry starts afresh on each patrol, so only the map is shared between them."""
        settings = self._settings
        return (
            f"{frame} {settings.map_name}"
            if frame == settings.map_frame
            else f"{frame} of {self._key}"
        )

    def _seen_elsewhere(self, leak_id: str) -> bool:
        query = "SELECT 1 FROM visits WHERE leak = ? AND patrol != ? LIMIT 1"
        return bool(self.register.rows(query, leak_id, self.patrol))

    def _identify(self, leak: Leak, old_id: str | None) -> str:
        register = self.register
        if leak.position:
            taken = {public for local, public in self.ids.items() if local != leak.id}
            matches = register.matches(self._place(leak.position.frame), leak.position)
            older = [one for one in matches if one not in taken and self._seen_elsewhere(one)]
            # A first, rough position may have matched a neighbour; a confirmed match stands.
            settled = old_id and register.rows(
                "SELECT 1 FROM visits WHERE leak = ? AND patrol = ?", old_id, self.patrol
            )
            if older and not (settled and old_id and self._seen_elsewhere(old_id)):
                return older[0]
            if old_id and not settled and self._seen_elsewhere(old_id):
                old_id = None
        if old_id:
            return old_id
        query = "SELECT leak FROM visits WHERE patrol = ? AND local_id = ?"
        if again := register.rows(query, self.patrol, leak.id):
            return str(again[0][0])
        register.database.execute("UPDATE counter SET last_id = last_id + 1")
        return f"L-{register.rows('SELECT last_id FROM counter')[0][0]:04d}"

    def _absorb(self, spare_id: str, into_id: str | None) -> None:
        """Fold away an entry that this patrol made, and that proved to be another leak's twin."""
        database = self.register.database
        noted = self.register.rows(
            "SELECT 1 FROM events WHERE leak = ? AND patrol IS NULL", spare_id
        )
        if self._seen_elsewhere(spare_id) or noted:
            return
        for table in CHILD_TABLES if into_id else ():
            database.execute(
                f"UPDATE OR IGNORE {table} SET leak = ? WHERE leak = ?", (into_id, spare_id)
            )
        for table in (*CHILD_TABLES, "events"):
            database.execute(f"DELETE FROM {table} WHERE leak = ?", (spare_id,))
        database.execute("DELETE FROM leaks WHERE id = ?", (spare_id,))

    def _store(self, leak_id: str, leak: Leak, extras: dict[str, Any], late: bool) -> None:
        register, database = self.register, self.register.database
        now_ns, rate_lpm = self._time_ns(leak.last_seen_s), leak.grade and leak.grade.rate_lpm
        row = register.row(leak_id)
        if row is None:
            database.execute(
                "INSERT INTO leaks "
                "(id, state, raised_ns, first_seen_ns, last_seen_ns, last_patrol) "
                "VALUES (?1, 'open', ?2, ?2, ?2, ?3)",
                (leak_id, now_ns, self.patrol),
            )
            register.set_state(leak_id, Review.OPEN, "found", now_ns, self.patrol)
        elif not (self._repeated or (late and row["last_patrol"] == self.patrol)) and (
            why := _reason_to_raise(row, leak, now_ns)
        ):
            register.set_state(leak_id, Review.OPEN, why, now_ns, self.patrol)
            database.execute(
                "UPDATE leaks SET raised_ns = max(?, raised_ns + 1) WHERE id = ?", (now_ns, leak_id)
            )

        superseded = row and self._repeated and row["last_patrol"] != self.patrol
        if row is None or not (superseded or now_ns < row["last_seen_ns"] - STALE_NS):
            database.execute(
                "UPDATE leaks SET last_seen_ns = max(?, last_seen_ns), last_patrol = ?, "
                "rate_lpm = coalesce(?, rate_lpm) WHERE id = ?",
                (now_ns, self.patrol, rate_lpm, leak_id),
            )
            if leak.position and not (row and row["place"] and self._repeated):
                self._move(leak_id, leak.position, row)
        database.execute(
            "UPDATE leaks SET first_seen_ns = min(?, first_seen_ns) WHERE id = ?", (now_ns, leak_id)
        )
        detail = json.dumps(leak.to_json() | extras)
        xyz_m = leak.position.xyz_m.tolist() if leak.position else [None] * 3
        database.execute(
            "INSERT OR REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?)",
            (leak_id, self.patrol, leak.id, now_ns, rate_lpm, detail),
        )
        database.execute(
            "INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (leak_id, self.patrol, now_ns, leak.confidence, rate_lpm, *xyz_m),
        )

    def _move(self, leak_id: str, position: Position, row: sqlite3.Row | None) -> None:
        """A much vaguer position does not replace a good one."""
        covariance = position.covariance_m2
        if (
            row
            and row["covariance"]
            and np.trace(covariance) > 4 * np.trace(json.loads(row["covariance"]))
        ):
            return
        self.register.database.execute(
            "UPDATE leaks SET place = ?, x = ?, y = ?, z = ?, covariance = ? WHERE id = ?",
            (
                self._place(position.frame),
                *position.xyz_m.tolist(),
                json.dumps(covariance.tolist()),
                leak_id,
            ),
        )


def _reason_to_raise(row: sqlite3.Row, leak: Leak, now_ns: int) -> str | None:
    state = Review(row["state"])
    if state in (Review.REPAIRED, Review.NOT_SEEN_AGAIN):
        return f"seen again after being marked {state.value}"
    if state is Review.DISMISSED and max(now_ns, time.time_ns()) > row["dismissed_until_ns"]:
        return "its dismissal expired"
    if state is not Review.OPEN and leak.grade and row["reviewed_lpm"]:
        # The earlier grade's spread is not kept, so it is taken to be like this one's.
        then_lpm = row["reviewed_lpm"]
        if leak.grade.exceeds(replace(leak.grade, rate_lpm=then_lpm)):
            return f"grew from {then_lpm:.1f} to {leak.grade.rate_lpm:.1f} L/min"
    return None
