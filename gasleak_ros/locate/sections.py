"""Named stretches of tunnel, each a line on the map."""

from pathlib import Path

import numpy as np

from gasleak_ros.errors import InputError
from gasleak_ros.tables import read_table

ENDS = ("x0", "y0", "x1", "y1")
MAX_DISTANCE_M = 10.0


class Sections:
    def __init__(self, path: Path) -> None:
        rows = read_table(path, "name", ("name", *ENDS))
        if not rows:
            raise InputError(f"{path} lists no sections")
        for row in rows:
            if missing := [name for name in ("name", *ENDS) if name not in row.cells]:
                raise InputError(f"{row.where} has no {', '.join(missing)}")
        self._names = [row.cells["name"] for row in rows]
        self._starts, ends = np.hsplit(np.array([[row.number(n) for n in ENDS] for row in rows]), 2)
        self._spans = ends - self._starts

    def name_at(self, xyz_m: np.ndarray) -> str | None:
        offsets = xyz_m[:2] - self._starts
        along = (offsets * self._spans).sum(1) / ((self._spans**2).sum(1) + 1e-12)
        distances_m = np.linalg.norm(offsets - np.clip(along, 0, 1)[:, None] * self._spans, axis=1)
        return (
            self._names[int(distances_m.argmin())] if distances_m.min() <= MAX_DISTANCE_M else None
        )
