"""Writes a report folder."""

import json
import os
from pathlib import Path
from typing import Any

from gasleak_ros.errors import InputError
from gasleak_ros.report.data import FORMAT, leaks_csv


def check_writable(folder: Path) -> None:
    """Fail before the work is done, not after."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"cannot write to {folder}: {existing} is not a writable folder")


def write_whole(path: Path, text: str) -> None:
    """An interruption leaves the old file, never half of the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    partial.write_bytes(text.encode(errors="replace"))
    partial.replace(path)


def write_report(folder: Path, result: dict[str, Any], page: str) -> None:
    write_whole(folder / "leaks.json", json.dumps({"format": FORMAT} | result, indent=2) + "\n")
    write_whole(folder / "leaks.csv", leaks_csv(result["leaks"], ("state", "section", "route_m")))
    write_whole(folder / "report.html", page)
