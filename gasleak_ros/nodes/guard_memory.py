"""Keeps the guard's confirmed leaks, and so its alarm, across a restart."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gasleak_ros.navigation.guard import Leak
from gasleak_ros.report.files import write_whole

_LEAKS = TypeAdapter(list[Leak])


class GuardMemory:
    def __init__(self, path: Path) -> None:
        self.fault: str | None = None
        self._path = path
        self._saved: list[object] = []

    def load(self) -> list[Leak]:
        try:
            return _LEAKS.validate_json(self._path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, ValidationError):
            # It may have held an alarm, so raise one for an operator to answer.
            return [Leak(id=f"unreadable {self._path.name}", confirmed=True)]

    def save(self, leaks: Iterable[Leak]) -> None:
        confirmed = [leak for leak in leaks if leak.confirmed]
        # Positions shift with every sighting, and are not worth a write of their own.
        summary: list[object] = [
            (leak.model_dump(exclude={"xyz_m", "off_centre"}), leak.xyz_m is None)
            for leak in confirmed
        ]
        if summary != self._saved:
            try:
                write_whole(self._path, _LEAKS.dump_json(confirmed).decode())
                self._saved, self.fault = summary, None
            except OSError as error:
                self.fault = f"the alarm would not survive a restart: {error}"
