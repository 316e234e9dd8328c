"""Columns of samples in a text file, as loggers, oscilloscopes and spreadsheets save them."""

import re
from dataclasses import dataclass
from pathlib import Path
from statistics import mode

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array

_SAMPLE_LINES = 1000
_NUMBER = re.compile(r"\s*[-+]?(\d+([.,]\d*)?|[.,]\d+|nan|inf)(e[-+]?\d+)?\s*", re.IGNORECASE | re.ASCII)
_COMMENT = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?]))")  # but not a spreadsheet's error value

Line = tuple[int, str]


@dataclass(frozen=True)
class _Layout:
    delimiter: str | None  # None is any white space
    width: int
    numeric: list[int]

    def numbers_in(self, text: str) -> int:
        """How many of the numeric columns hold a number in this line."""
        cells = text.split(self.delimiter)
        return sum(bool(_NUMBER.fullmatch(cells[k])) for k in self.numeric) if len(cells) == self.width else 0

    def parse(self, lines: list[Line]) -> Array:
        """Return shape (rows, numeric columns), or raise ValueError."""
        if any(len(text.split(self.delimiter)) > self.width for _, text in lines):
            raise ValueError("too many cells")
        texts = (text if self.delimiter == "," else text.replace(",", ".") for _, text in lines)
        return np.loadtxt(texts, delimiter=self.delimiter, usecols=self.numeric, ndmin=2)


def read_text_columns(path: Path) -> tuple[Array, list[str]]:
    """Return the numeric columns, shape (columns, rows), and the first word of each one's heading."""
    content = path.read_text(encoding="utf-8-sig", errors="replace").replace("\N{MINUS SIGN}", "-")
    lines = [
        (number, text) for number, text in enumerate(content.split("\n"), start=1) if text.strip(',;|\t" ')
    ]
    lines = [line for line in lines if not _COMMENT.match(line[1])]
    # The later half of the sample is below any title.
    body = [text for _, text in lines[:_SAMPLE_LINES][min(len(lines), _SAMPLE_LINES) // 2 :]]
    delimiter = _delimiter(path, "\n".join(body))
    lines = [(number, text.replace('"', "")) for number, text in lines]
    layout = _layout([text.replace('"', "").split(delimiter) for text in body], delimiter)
    start = _first_row([layout.numbers_in(text) for _, text in lines[:_SAMPLE_LINES]], len(layout.numeric))
    if start is None:
        raise RadarSpeechError(
            f"{path} has no rows of plain numbers; save it as UTF-8 text, a column per channel."
        )
    try:
        table = layout.parse(lines[start:])
    except ValueError as error:
        number, text = _first_unreadable(lines[start:], layout)
        raise RadarSpeechError(
            f"{path}, line {number}: {text[:60]!r} is not {len(layout.numeric)} plain numbers; "
            "mend or delete it."
        ) from error
    headings = lines[start - 1][1].lower().split(delimiter) if start else []
    names = [
        re.split(r"[\W_]", headings[k].strip())[0] for k in layout.numeric if len(headings) == layout.width
    ]
    return table.T, names


def _delimiter(path: Path, body: str) -> str | None:
    """The character between the columns. A comma that is not that character marks decimals."""
    delimiter = next((mark for mark in ";\t|" if mark in body), None)
    words = body.partition("\n")[0].split()
    if (
        delimiter is None
        and "," in body
        and not (len(words) > 1 and all(map(_NUMBER.fullmatch, words)) and ", " not in body)
    ):
        quoted_comma = any("," in cell for cell in re.findall(r'"([-+\d.,]*)"', body))
        decimal_comma = "." not in body and re.search(r"(^-0,|,0\d)\d*$", body, re.MULTILINE)
        if not (quoted_comma or decimal_comma):
            return ","
    elif not re.search(r"\d,\d{3}\b", body) or re.search(r"\b0,|,(\d{1,2}|\d{4,})\b", body):
        return delimiter
    raise RadarSpeechError(
        f"{path}: the commas in {body.splitlines()[0][:60]!r} can be read in two ways; "
        "save it with decimal points and no thousands separators."
    )


def _layout(rows: list[list[str]], delimiter: str | None) -> _Layout:
    """Columns of words, such as dates or notes, are passed over."""
    width = mode(map(len, rows)) if rows else 0
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    return _Layout(
        delimiter, width, [k for k, cells in enumerate(columns) if any(map(_NUMBER.fullmatch, cells))]
    )


def _first_row(counts: list[int], full: int) -> int | None:
    """Where the samples start, from how many numbers each line holds."""
    start = next(
        (index for index in range(len(counts)) if full and set(counts[index : index + 2]) == {full}), None
    )
    while start and counts[start - 1]:  # that is no header, but a damaged row to be reported
        start -= 1
    return start


def _first_unreadable(lines: list[Line], layout: _Layout) -> Line:
    while len(lines) > 1:
        half = len(lines) // 2
        try:
            layout.parse(lines[:half])
            lines = lines[half:]
        except ValueError:
            lines = lines[:half]
    return lines[0]
