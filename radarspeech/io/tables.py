"""CSV files with a header, as programs, people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError, require_file
from radarspeech.io import kinds
from radarspeech.io.output import atomic_path
from radarspeech.signals import Array

MAX_BYTES = 1_000_000_000
LINES_ABOVE_HEADER = 20
UNDEFINED = "--undefined--"  # Praat's
NO_VALUE = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", UNDEFINED}
FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Table:
    """Columns of text by name, with the line of the file that each row came from."""

    path: Path
    columns: dict[str, list[str]]
    lines: list[int]
    delimiter: str

    def text(self, name: str) -> list[str]:
        """Return a column as `write_table` was given it; one that is absent is empty."""
        cells = self.columns.get(name, [""] * len(self.lines))
        return [
            cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_START) else cell for cell in cells
        ]

    def numbers(self, name: str) -> Array:
        """Return a column as floats, NaN where a cell is empty."""
        return np.array(
            [self._number(name, cell, line) for cell, line in zip(self.text(name), self.lines, strict=True)]
        )

    def _number(self, name: str, cell: str, line: int) -> float:
        # Between commas, "1,250" could be either 1.25 or 1250, so it is refused.
        plain = cell if self.delimiter == "," else cell.replace(",", ".")
        try:
            return np.nan if cell.lower() in NO_VALUE else float(plain.replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            raise RadarSpeechError(
                f"{self.path}, line {line}: {name} is {cell!r}; write a plain number such as 1.25."
            ) from None


def read_table(path: str | Path, *, required: Sequence[str]) -> Table:
    """Read the table whose header names the `required` columns, whatever its separator and letter case."""
    path = require_file(path)
    if path.stat().st_size > MAX_BYTES:
        raise RadarSpeechError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB for a table; split it.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        above, delimiter, names = _find_header(path, text, required)
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        numbered = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except (UnicodeDecodeError, csv.Error) as error:
        raise RadarSpeechError(f"{path} is not UTF-8 text in rows; save it as 'CSV UTF-8'.") from error
    rows = {line: row for line, row in numbered if line > above + 1 and any(row)}
    if not rows:
        raise RadarSpeechError(f"{path} has a header but no rows; add some.")
    for line, row in rows.items():
        if any(row[len(names) :]):
            raise RadarSpeechError(
                f"{path}, line {line}: more cells than columns; quote text with {delimiter!r}."
            )
    columns = {
        name: [row[k] if k < len(row) else "" for row in rows.values()] for k, name in enumerate(names)
    }
    return Table(path, columns, list(rows), delimiter)


def write_table(
    path: str | Path,
    header: Sequence[str],
    rows: Iterable[Iterable[str | float]],
    *,
    kind: kinds.Kind | None = None,
    overwrite: bool = False,
) -> None:
    """Write a CSV file. NaN is an empty cell, and text that a spreadsheet would run gets a leading quote.

    Without a `kind`, an earlier result is a table with the same header.
    """
    kind = kind or table_kind(header)
    with (
        atomic_path(path, kind, overwrite=overwrite) as scratch,
        scratch.open("w", newline="", encoding="utf-8") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)


def table_kind(header: Sequence[str]) -> kinds.Kind:
    """Return the kind of the files that `write_table` writes with this header."""
    line = io.StringIO()
    csv.writer(line).writerow(header)
    return kinds.Kind(f"table of {', '.join(header)}", re.escape(line.getvalue()))


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_START) else value
    return f"{value:.9g}" if value == value else ""


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[int, str, list[str]]:
    lines = text.split("\n", LINES_ABOVE_HEADER)[:LINES_ABOVE_HEADER]
    # Spaces, as in Praat's listings, come last, since a title may hold the same words.
    for delimiter, (above, line) in product(",;\t| ", enumerate(lines)):
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        names = [re.sub(r"\W+", "_", cell.lower()).strip("_") for cell in cells]
        if set(required) <= set(names):
            if repeated := [name for name in names if name and names.count(name) > 1]:
                raise RadarSpeechError(f"{path} has two columns called {repeated[0]}; remove one.")
            return above, delimiter, names
    raise RadarSpeechError(f"{path} needs a header row with the columns {', '.join(required)}.")
