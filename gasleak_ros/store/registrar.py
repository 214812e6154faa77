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
from gasleak_ros.store.patrol_log import STALE_NS, PatrolLog
from gasleak_ros.store.register import Register, Review

CHILD_TABLES = ("visits", "sightings", "evidence")


class Registrar:
    def __init__(
        self, register: Register, settings: Settings, key: str, first_stamp_ns: int
    ) -> None:
        self.register, self._log = register, PatrolLog(register, settings, key, first_stamp_ns)
        self.patrol = self._log.id
        self.ids: dict[str, str] = {}  # by the pipeline's own id
        self._sighted: set[str] = set()  # even a suspicion there keeps a known leak open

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
        self._sighted.add(leak_id)
        withdrawn = (
            [replace(leak, id=old_id, state=State.WITHDRAWN)]
            if old_id and leak_id != old_id
            else []
        )
        return [*withdrawn, self._reviewed(leak)]

    def record_route(self, waypoints: list[Waypoint], summary: dict[str, Any]) -> None:
        self._log.record_route(waypoints, summary, found=self._sighted)

    def _reviewed(self, leak: Leak) -> Leak:
        """With the register's id, and what operators have said."""
        leak = replace(leak, id=self.ids.get(leak.id, leak.id))
        row = self.register.row(leak.id)
        return replace(leak, review=row["state"], raised_ns=row["raised_ns"]) if row else leak

    def _seen_elsewhere(self, leak_id: str) -> bool:
        query = "SELECT 1 FROM visits WHERE leak = ? AND patrol != ? LIMIT 1"
        return bool(self.register.rows(query, leak_id, self.patrol))

    def _identify(self, leak: Leak, old_id: str | None) -> str:
        register = self.register
        if leak.position:
            taken = {public for local, public in self.ids.items() if local != leak.id}
            matches = register.matches(self._log.place(leak.position.frame), leak.position)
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
        now_ns, rate_lpm = self._log.time_ns(leak.last_seen_s), leak.grade and leak.grade.rate_lpm
        row = register.row(leak_id)
        if row is None:
            database.execute(
                "INSERT INTO leaks "
                "(id, state, raised_ns, first_seen_ns, last_seen_ns, last_patrol) "
                "VALUES (?1, 'open', ?2, ?2, ?2, ?3)",
                (leak_id, now_ns, self.patrol),
            )
            register.set_state(leak_id, Review.OPEN, "found", now_ns, self.patrol)
        elif not (self._log.repeated or (late and row["last_patrol"] == self.patrol)) and (
            why := _reason_to_raise(row, leak, now_ns)
        ):
            register.set_state(leak_id, Review.OPEN, why, now_ns, self.patrol)
            database.execute(
                "UPDATE leaks SET raised_ns = max(?, raised_ns + 1) WHERE id = ?", (now_ns, leak_id)
            )

        superseded = row and self._log.repeated and row["last_patrol"] != self.patrol
        if row is None or not (superseded or now_ns < row["last_seen_ns"] - STALE_NS):
            database.execute(
                "UPDATE leaks SET last_seen_ns = max(?, last_seen_ns), last_patrol = ?, "
                "rate_lpm = coalesce(?, rate_lpm) WHERE id = ?",
                (now_ns, self.patrol, rate_lpm, leak_id),
            )
            if leak.position and not (row and row["place"] and self._log.repeated):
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
                self._log.place(position.frame),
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
