"""Leaks as a table."""

import csv
import io
from typing import Any

FORMAT = 1
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
CSV_COLUMNS = (
    *("id", "confidence", "confirmed_s", "source_x_px", "source_y_px"),
    *("level", "category", "rate_lpm", "rate_low_lpm", "rate_high_lpm", "rate_g_h"),
    *("frame", "x_m", "y_m", "z_m", "sigma_m", "ungraded_because", "unlocated_because"),
)


def leaks_csv(leaks: list[dict[str, Any]], more_columns: tuple[str, ...] = ()) -> str:
    rows = []
    for leak in leaks:
        position = leak["position"] or {}
        spread = {
            ("source_x_px", "source_y_px"): leak["source"]["pixel"],
            ("rate_low_lpm", "rate_high_lpm"): leak["rate_interval_lpm"],
            ("x_m", "y_m", "z_m"): position.get("xyz"),
        }
        rows.append(leak | position)
        for names, values in spread.items():
            rows[-1].update(zip(names, values or (), strict=False))
    return to_csv(CSV_COLUMNS + more_columns, rows)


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
