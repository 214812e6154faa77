"""Reads the register, and takes what operators say of its leaks."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from gasleak_ros.errors import InputError
from gasleak_ros.locate.position import SAME_HOLE_M, SAME_HOLE_SIGMAS, Position
from gasleak_ros.store.schema import connect

DAY_NS = 86_400 * 10**9
DISMISSAL_DAYS = 30.0
MAX_DISMISSAL_DAYS = 3650
# Localisation errs anew on each patrol, so the register allows more than one patrol does.
SAME_HOLE_BETWEEN_PATROLS_M = 0.4


class Review(str, Enum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    DISMISSED = "dismissed"
    REPAIRED = "repaired"
    NOT_SEEN_AGAIN = "not seen again"


ACTIVE = (Review.OPEN.value, Review.ACKNOWLEDGED.value)
ACTIONS = {
    "acknowledge": Review.ACKNOWLEDGED,
    "dismiss": Review.DISMISSED,
    "repaired": Review.REPAIRED,
}


def date(time_ns: int) -> str:
    return datetime.fromtimestamp(time_ns // 10**9, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


class Register:
    def __init__(self, path: Path | None = None, create: bool = True) -> None:
        self.path = path
        with self.explained():
            self.database = connect(path, create)

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise InputError(f"the register {self.path} cannot be used: {error}") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. It locks from the start, so two detectors cannot both add a hole."""
        with self.explained(), self.database as database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        with self.explained():
            return self.database.execute(query, values).fetchall()

    def row(self, leak_id: str) -> sqlite3.Row | None:
        return next(iter(self.rows("SELECT * FROM leaks WHERE id = ?", leak_id)), None)

    def matches(self, place: str, position: Position) -> list[str]:
        """The leaks that could be the hole at `position`, nearest first."""
        (x, y, _), reach_m = position.xyz_m, SAME_HOLE_M[1]
        found = []
        for row in self.rows(
            "SELECT id, x, y, z, covariance FROM leaks "
            "WHERE place = ? AND x BETWEEN ? AND ? AND y BETWEEN ? AND ?",
            *(place, x - reach_m, x + reach_m, y - reach_m, y + reach_m),
        ):
            stored = Position(position.frame, np.array(row[1:4]), np.array(json.loads(row[4])))
            apart_m = np.linalg.norm(stored.xyz_m - position.xyz_m)
            near = apart_m < SAME_HOLE_BETWEEN_PATROLS_M
            if near or (apart_m < reach_m and position.sigmas_from(stored) < SAME_HOLE_SIGMAS):
                found.append((apart_m, row["id"]))
        return [leak_id for _, leak_id in sorted(found)]

    def set_state(
        self, leak_id: str, state: Review, note: str, time_ns: int, patrol: int | None
    ) -> None:
        """Call while writing."""
        self.database.execute("UPDATE leaks SET state = ? WHERE id = ?", (state.value, leak_id))
        self.database.execute(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?)",
            (leak_id, patrol, time_ns, state.value, note),
        )

    def act(self, leak_id: str, action: str, note: str = "", days: float = DISMISSAL_DAYS) -> str:
        """An operator's word. Returns a sentence that says what was done."""
        if action not in ACTIONS:
            raise InputError(f"unknown action '{action}'; choose from {', '.join(ACTIONS)}")
        if not 0 < days <= MAX_DISMISSAL_DAYS:
            raise InputError(f"a dismissal lasts over 0 and at most {MAX_DISMISSAL_DAYS} days")
        now_ns = time.time_ns()
        with self.writing() as database:
            leak_id = self._known_id(leak_id)
            self.set_state(leak_id, ACTIONS[action], note, now_ns, None)
            database.execute(
                "UPDATE leaks SET reviewed_lpm = rate_lpm, dismissed_until_ns = ? WHERE id = ?",
                (now_ns + round(days * DAY_NS), leak_id),
            )
        return f"{leak_id} is {ACTIONS[action].value}"

    def leaks(self, patrol: int | None = None, leak_id: str | None = None) -> list[dict[str, Any]]:
        """Each leak as last seen, or those of one patrol as it saw them. Open ones come first."""
        rows = self.rows(
            "SELECT id, state, first_seen_ns, last_seen_ns, patrol, detail FROM leaks JOIN visits "
            "ON leak = id AND patrol = coalesce(?1, last_patrol) WHERE coalesce(id = ?2, 1) "
            "ORDER BY state != 'open', state != 'acknowledged', first_seen_ns, id",
            patrol,
            leak_id,
        )
        return [
            json.loads(row["detail"])
            | {"id": row["id"], "state": row["state"], "patrol": row["patrol"]}
            | {"first_seen": date(row["first_seen_ns"]), "last_seen": date(row["last_seen_ns"])}
            for row in rows
        ]

    def history(self, leak_id: str) -> dict[str, Any]:
        visits = self.rows("SELECT * FROM visits WHERE leak = ? ORDER BY patrol", leak_id)
        events = self.rows("SELECT * FROM events WHERE leak = ? ORDER BY rowid", leak_id)
        return {
            "sightings": self.rows("SELECT count(*) FROM sightings WHERE leak = ?", leak_id)[0][0],
            "rates": [
                {"patrol": v["patrol"], "date": date(v["seen_ns"]), "rate_lpm": v["rate_lpm"]}
                for v in visits
            ],
            "events": [
                {
                    "patrol": e["patrol"],
                    "date": date(e["time_ns"]),
                    "state": e["state"],
                    "note": e["note"],
                }
                for e in events
            ],
        }

    def show(self, leak_id: str) -> dict[str, Any]:
        (leak,) = self.leaks(leak_id=self._known_id(leak_id))
        return leak | self.history(leak["id"])

    def _known_id(self, typed: str) -> str:
        """People type l-7 or 7 for L-0007."""
        digits = typed.strip().upper().removeprefix("L").removeprefix("-")
        leak_id = f"L-{int(digits):04d}" if digits.isdecimal() else typed
        if self.row(leak_id) is None:
            raise InputError(f"the register has no leak '{typed}'")
        return leak_id
