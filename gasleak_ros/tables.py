"""Reads a CSV as spreadsheets and people write it."""

import csv
import io
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from gasleak_ros.errors import InputError

SEPARATORS = ",;\t|"
MAX_BYTES = 10_000_000


@dataclass(frozen=True)
class Row:
    where: str  # the file and line, for messages
    cells: dict[str, str]  # by column name in lower case; empty cells are left out
    decimal_comma: bool

    def number(self, column: str) -> float | None:
        if column not in self.cells:
            return None
        text = self.cells[column].replace("\N{MINUS SIGN}", "-")
        if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", text) or (
            self.decimal_comma and re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+", text)
        ):
            raise InputError(
                f"{self.where}: {column} is '{text}', which could be thousands or a decimal; "
                "write it with no thousands separator, or with fewer decimals"
            )
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{self.where}: {column} is '{text}', which is not a number")
        return value


def read_table(path: Path, key_column: str, known: Collection[str]) -> list[Row]:
    """The rows below the first line that names `key_column`."""
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for this table")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error
    try:
        readings = [_rows(path, text, separator, key_column) for separator in SEPARATORS]
    except csv.Error as error:
        raise InputError(f"{path} is not a readable CSV: {error}") from error
    header, lines, separator = max(readings, key=lambda reading: len(reading[0]))
    if not header:
        raise InputError(f"{path} has no column called '{key_column}'")
    for name in set(header) & set(known):
        if header.count(name) > 1:
            raise InputError(f"{path} has two columns called '{name}'")
    rows = []
    for where, cells in lines:
        if any(cells[len(header) :]):
            raise InputError(f"{where} has more cells than the header; is a comma unquoted?")
        named = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
        if named and _name(named.get(key_column, "")) != key_column:
            rows.append(Row(where, named, decimal_comma=separator == ";"))
    return rows


def _name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.lower()).strip("_")


def _rows(
    path: Path, text: str, separator: str, key_column: str
) -> tuple[list[str], list[tuple[str, list[str]]], str]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    header: list[str] = []
    lines = []
    for cells in reader:
        if not header:
            header = names if key_column in (names := list(map(_name, cells))) else []
        elif cells and not cells[0].startswith("#"):
            lines.append((f"{path.name} line {reader.line_num}", [cell.strip() for cell in cells]))
    return header, lines, separator
