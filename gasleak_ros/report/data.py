"""leaks.json and leaks.csv."""

import csv
import io
from typing import Any

import numpy as np

from gasleak_ros.analysis import Analysis
from gasleak_ros.register.leak import Leak

FORMAT = 1
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
CSV_COLUMNS = (
    *("id", "confidence", "confirmed_s", "source_x_px", "source_y_px"),
    *("level", "category", "rate_lpm", "rate_low_lpm", "rate_high_lpm", "rate_g_h"),
    *("frame", "x_m", "y_m", "z_m", "sigma_m", "ungraded_because", "unlocated_because"),
)


def _rounded(values: Any, digits: int) -> Any:
    return np.round(values, digits).tolist()


def leak_json(leak: Leak) -> dict[str, Any]:
    grade, position = leak.grade, leak.position
    return {
        "id": leak.id,
        "confidence": round(leak.confidence, 3),
        "confirmed_s": leak.confirmed_s and round(leak.confirmed_s, 3),
        "seen_s": _rounded(leak.seen_s, 3),
        "source": {
            "time_s": round(leak.last_seen_s, 3),
            "pixel": list(map(round, leak.source_pixel)),
        },
        "level": grade and grade.level,
        "category": grade and grade.category,
        "rate_lpm": grade and round(grade.rate_lpm, 2),
        "rate_interval_lpm": grade and _rounded(grade.interval_lpm, 2),
        "rate_g_h": grade and round(grade.rate_g_h),
        "ungraded_because": leak.ungraded_because,
        "position": position
        and {
            "frame": position.frame,
            "xyz": _rounded(position.xyz_m, 3),
            "sigma_m": round(position.sigma_m, 3),
        },
        "unlocated_because": leak.unlocated_because,
    }


def analysis_json(analysis: Analysis) -> dict[str, Any]:
    clear = analysis.clear_share
    return {
        "format": FORMAT,
        "complete": analysis.complete,
        "camera": analysis.camera,
        "duration_s": round(analysis.duration_s, 3),
        "frames": {"read": analysis.frames_read, "used": analysis.frames_used},
        "notices": analysis.notices,
        "leaks": [leak_json(leak) for leak in analysis.leaks],
        "coverage": None
        if clear is None
        else {"clear": round(clear, 3), "blind": round(1 - clear, 3)},
    }


def leaks_csv(leaks: list[Leak]) -> str:
    rows = []
    for leak in map(leak_json, leaks):
        position = leak["position"] or {}
        spread = {
            ("source_x_px", "source_y_px"): leak["source"]["pixel"],
            ("rate_low_lpm", "rate_high_lpm"): leak["rate_interval_lpm"],
            ("x_m", "y_m", "z_m"): position.get("xyz"),
        }
        rows.append(leak | position)
        for names, values in spread.items():
            rows[-1].update(zip(names, values or (), strict=False))
    return to_csv(CSV_COLUMNS, rows)


def to_csv(columns: tuple[str, ...], rows: list[dict[str, Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        cells = [row.get(column) for column in columns]
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
            for cell in cells
        )
    return text.getvalue()
