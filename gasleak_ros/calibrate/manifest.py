"""A manifest: stretches of recordings, each with its metered rate."""

import difflib
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gasleak_ros.camera.frame import Frame
from gasleak_ros.errors import InputError
from gasleak_ros.grade.levels import G_H_PER_LPM
from gasleak_ros.pipeline import Observation
from gasleak_ros.recordings.opener import open_recording
from gasleak_ros.recordings.recording import CutShortError
from gasleak_ros.settings import Settings, make_settings
from gasleak_ros.tables import Row, read_table

COLUMNS = ("recording", "rate_lpm", "rate_g_h", "start_s", "end_s", "range_m", "air_temp_c", "fps")


@dataclass(frozen=True)
class Release:
    where: str
    recording: Path
    rate_lpm: float
    settings: Settings
    start_s: float = 0.0
    end_s: float = math.inf
    fps: float | None = None

    def observations(self, topic: str | None = None) -> Iterator[Observation]:
        """Frames of the stretch only, but all else, since static transforms come first."""
        first_ns = None
        try:
            for observation in open_recording(self.recording, self.fps, topic).observations:
                if isinstance(observation, Frame):
                    first_ns = observation.stamp_ns if first_ns is None else first_ns
                    time_s = (observation.stamp_ns - first_ns) / 1e9
                    if time_s >= self.end_s:
                        return
                    if time_s < self.start_s:
                        continue
                yield observation
        except CutShortError as error:
            raise InputError(str(error)) from error

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Says which row an error came from."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.where}: {error}") from error


def read_manifest(path: Path, settings: Settings) -> list[Release]:
    rows = read_table(path, "recording", COLUMNS)
    if not rows:
        raise InputError(f"{path} lists no recordings")
    present = {name for row in rows for name in row.cells}
    for name in present - set(COLUMNS):
        if meant := difflib.get_close_matches(name, set(COLUMNS) - present, 1, cutoff=0.8):
            raise InputError(f"{path} has a column '{name}'; did you mean '{meant[0]}'?")
    return [_release(row, path.parent, settings) for row in rows]


def _release(row: Row, folder: Path, settings: Settings) -> Release:
    lpm, g_h, start_s, end_s, range_m, air_temp_c, fps = map(row.number, COLUMNS[1:])
    if "recording" not in row.cells:
        raise InputError(f"{row.where} names no recording")
    recording = folder / Path(row.cells["recording"].replace("\\", "/")).expanduser()
    if not recording.exists():
        raise InputError(f"{row.where}: {recording} does not exist")
    if g_h is not None:
        if lpm is not None and not math.isclose(lpm * G_H_PER_LPM, g_h, rel_tol=0.1):
            raise InputError(f"{row.where}: rate_lpm and rate_g_h disagree")
        lpm = g_h / G_H_PER_LPM
    if lpm is None or lpm < 0:
        raise InputError(f"{row.where} needs a rate_lpm or rate_g_h of 0 or more")
    start_s, end_s = start_s or 0.0, math.inf if end_s is None else end_s
    if not 0 <= start_s < end_s:
        raise InputError(f"{row.where}: start_s must be 0 or more, and before end_s")
    given = {"range_m": range_m, "air_temp_c": air_temp_c}
    try:
        own = make_settings(
            settings.model_dump() | {k: v for k, v in given.items() if v is not None}
        )
    except InputError as error:
        raise InputError(f"{row.where}: {error}") from error
    return Release(row.where, recording, lpm, own, start_s, end_s, fps)
