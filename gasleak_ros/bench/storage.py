"""The register's speed when it is large."""

import json
import time
from pathlib import Path

import numpy as np

from gasleak_ros.locate.position import Position
from gasleak_ros.store.register import Register

LEAKS = 10_000
SIGHTINGS_EACH = 100
COVARIANCE = 0.06**2 * np.eye(3)


def time_match_ms(path: Path) -> float:
    """Fills a register at `path`, along 10 km of tunnel that runs against its index."""
    register, rng = Register(path), np.random.default_rng(0)
    places_m = np.column_stack([rng.normal(0, 0.5, LEAKS), np.arange(LEAKS), np.ones(LEAKS)])
    with register.writing() as database:
        database.execute("INSERT INTO patrols (key, started_ns) VALUES ('bench', 0)")
        for number, xyz_m in enumerate(places_m.tolist(), 1):
            leak_id, position = f"L-{number:04d}", {"frame": "map", "xyz": xyz_m}
            detail = json.dumps(
                {"level": 2, "rate_lpm": 5.0, "position": position, "section": None}
            )
            database.execute(
                "INSERT INTO leaks "
                "VALUES (?, 'open', 0, 0, 0, 1, 'map ', ?, ?, ?, ?, 5, NULL, NULL)",
                (leak_id, *xyz_m, json.dumps(COVARIANCE.tolist())),
            )
            database.execute("INSERT INTO visits VALUES (?1, 1, ?1, 0, 5, ?2)", (leak_id, detail))
            database.executemany(
                "INSERT INTO sightings VALUES (?, 1, ?, 1, 5, ?, ?, ?)",
                ((leak_id, stamp, *xyz_m) for stamp in range(SIGHTINGS_EACH)),
            )
    asked_m, start_s = places_m[:: LEAKS // 200], time.process_time()
    for xyz_m in asked_m:
        register.matches("map ", Position("map", xyz_m, COVARIANCE))
    spent_s = time.process_time() - start_s
    register.close()
    return 1000 * spent_s / len(asked_m)
