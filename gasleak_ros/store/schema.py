"""The register's file format."""

import sqlite3
from contextlib import closing
from pathlib import Path

from gasleak_ros.errors import InputError

FORMAT = 1
APPLICATION_ID = 0x4741534C  # "GASL"
BUSY_S = 5.0

# Times are nanoseconds since 1970. `place` names the frame that positions can be compared in.
SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS counter (last_id INTEGER NOT NULL);
INSERT INTO counter SELECT 0 WHERE NOT EXISTS (SELECT * FROM counter);
CREATE TABLE IF NOT EXISTS patrols (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, started_ns INTEGER NOT NULL,
    summary TEXT NOT NULL DEFAULT '{{}}'
);
CREATE TABLE IF NOT EXISTS waypoints (
    patrol INTEGER NOT NULL REFERENCES patrols, time_s REAL NOT NULL, distance_m REAL NOT NULL,
    frame TEXT NOT NULL, x REAL NOT NULL, y REAL NOT NULL, clear INTEGER NOT NULL,
    PRIMARY KEY (patrol, time_s)
);
CREATE TABLE IF NOT EXISTS leaks (
    id TEXT PRIMARY KEY, state TEXT NOT NULL, raised_ns INTEGER NOT NULL,
    first_seen_ns INTEGER NOT NULL, last_seen_ns INTEGER NOT NULL, last_patrol INTEGER NOT NULL,
    place TEXT, x REAL, y REAL, z REAL, covariance TEXT, rate_lpm REAL,
    reviewed_lpm REAL, dismissed_until_ns INTEGER
);
CREATE INDEX IF NOT EXISTS leaks_by_place ON leaks (place, x, y);
-- One row for each patrol that saw a leak. `detail` is its entry in leaks.json.
CREATE TABLE IF NOT EXISTS visits (
    leak TEXT NOT NULL REFERENCES leaks, patrol INTEGER NOT NULL REFERENCES patrols,
    local_id TEXT NOT NULL, seen_ns INTEGER NOT NULL, rate_lpm REAL, detail TEXT NOT NULL,
    PRIMARY KEY (leak, patrol)
);
CREATE INDEX IF NOT EXISTS visits_by_patrol ON visits (patrol);
CREATE TABLE IF NOT EXISTS sightings (
    leak TEXT NOT NULL REFERENCES leaks, patrol INTEGER NOT NULL REFERENCES patrols,
    stamp_ns INTEGER NOT NULL, confidence REAL NOT NULL, rate_lpm REAL, x REAL, y REAL, z REAL,
    PRIMARY KEY (leak, patrol, stamp_ns)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS events (
    leak TEXT NOT NULL REFERENCES leaks, patrol INTEGER REFERENCES patrols,
    time_ns INTEGER NOT NULL, state TEXT NOT NULL, note TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_leak ON events (leak);
CREATE TABLE IF NOT EXISTS evidence (
    leak TEXT NOT NULL REFERENCES leaks, patrol INTEGER NOT NULL REFERENCES patrols,
    kind TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (leak, patrol, kind)
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def connect(path: Path | None, create: bool) -> sqlite3.Connection:
    """With no path, a temporary register that is gone once closed."""
    exists = bool(path and path.exists() and _holds_register(path))
    if path and not exists:
        if not create:
            raise InputError(f"there is no leak register at {path}")
        path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path or "", BUSY_S, check_same_thread=False)
    database.row_factory = sqlite3.Row
    if not exists:
        database.executescript(SCHEMA)
        # So that operators and reports can read while a node writes.
        database.execute("PRAGMA journal_mode = WAL")
    return database


def _holds_register(path: Path) -> bool:
    """False for an empty database. Only reads, so a file that is refused stays untouched."""
    try:
        with closing(sqlite3.connect(path, BUSY_S)) as database:
            owner, version, tables = database.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be opened as a leak register: {error}") from error
    if tables and owner != APPLICATION_ID:
        raise InputError(f"{path} is a database, but not a leak register")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}; this release reads up to {FORMAT}")
    return bool(tables)
