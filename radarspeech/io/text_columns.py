"""Columns of samples in a text file, as loggers, oscilloscopes and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.headings import Heading, stated_rate
from radarspeech.io.sheet import Sheet
from radarspeech.io.text_layout import Layout, ambiguous_commas, find_layout
from radarspeech.signals import Array

_HEAD_LINES = 1000
_HEAD_CHARACTERS = 1 << 20
_FOOT_LINES = 20
_MOST_LONG_LINES = 4
_PIECE = 1 << 18  # characters; an untidy line slows only the piece that it is in
_HALF_A_DAY_S = 12 * 3600
_DECIBELS = "its samples are in decibels, which lose their sign; export linear values."
# Empty rows and comments, but not a spreadsheet's error value.
_SKIPPED = re.compile(r"""[\s,;|"]*$|\s*(%|//|#(?!N/A|[A-Z/0]+[!?]))""")


def read_text_columns(path: Path) -> Sheet:
    """Read the numeric columns, with what the header says about them."""
    text = _upright(path.read_text(encoding="utf-8-sig", errors="replace"))
    head = text[:_HEAD_CHARACTERS].split("\n")[:_HEAD_LINES]
    filled = [line for line in head if not _SKIPPED.match(line)]
    # The later half is below any title, and the last line may be unfinished.
    body = filled[len(filled) // 2 : -1 if len(filled) > 4 else None][-200:]
    layout = find_layout(body) if body and "\0" not in body[0] else Layout(None)
    first = _first_row(head, layout) if layout.used else None
    if first is None:
        raise RadarSpeechError(
            "it has no rows of plain numbers; save it as UTF-8 text, a column per channel "
            "(or, if it is raw complex64, end its name in .cfile)."
        )
    header = [line for line in head[:first] if line.strip(',;|\t" ')]
    start = sum(len(line) + 1 for line in head[:first])
    repeats: dict[str, None] = {}
    table = np.concatenate(list(_pieces(text, start, _end(text, layout), layout, header, repeats)))
    table = _without_cut_rows(table, first=not header, last=not text.endswith("\n"))

    headings = _headings(header, layout)
    if layout.delimiter == ",":
        _refuse_decimal_commas(body, table, named=all(heading.text for heading in headings))
    columns = []
    for index, cell in enumerate(layout.used):
        column = table[:, index] if layout.kinds[cell] == "complex" else table[:, index].real
        if layout.kinds[cell] == "stamp":
            column, headings[index] = np.unwrap(column, period=_HALF_A_DAY_S), Heading("time (s)")
        columns.append(column)
    # Tektronix puts its settings beside the first rows.
    beside = head[first : first + 20] if layout.kinds[:2] == ("empty", "empty") else []
    notes = [*header, *repeats, *beside, *_settings_in_headings(header, layout)]
    if layout.delimiter != ",":
        notes = [re.sub(r"(?<=\d),(?=\d)", ".", note) for note in notes]
    _refuse_by_header(header, len(columns))
    return Sheet(columns, headings, stated_rate(notes), segmented=bool(repeats))


def _upright(text: str) -> str:
    """Turn a few very long lines, one for each channel, into columns."""
    if text.count("\n", 0, _HEAD_CHARACTERS) > _MOST_LONG_LINES:
        return text
    mark = next((mark for mark in ";\t," if mark in text), None)
    rows = [line.strip(",;\t ").split(mark) for line in text.split("\n") if line.strip()]
    if not 0 < len(rows) <= _MOST_LONG_LINES or len(rows[0]) < 200 or len(set(map(len, rows))) > 1:
        return text
    return "".join(";".join(cells) + "\n" for cells in zip(*rows, strict=True))


def _first_row(head: list[str], layout: Layout) -> int | None:
    lines = [(number, layout.plain(line)) for number, line in enumerate(head) if not _SKIPPED.match(line)]
    is_row = [layout.is_row(line) for _, line in lines[: len(lines) // 2 + 100]]
    first = next((index for index in range(len(is_row)) if all(is_row[index : index + 2])), None)
    # A line of that width with numbers in it is a damaged row, to be reported, unless it is a setting.
    while first and layout.numbers_in(line := lines[first - 1][1]) and line != _unnamed(layout):
        below_names = first > 1 and layout.numbers_in(lines[first - 2][1]) == 0
        if not (below_names or re.match(r"[\s,;|]*[-+]?\.?\d", line)):
            break
        first -= 1
    return None if first is None else lines[first][0]


def _unnamed(layout: Layout) -> str:
    """The heading that pandas gives to columns with no names, beside its index."""
    return (layout.delimiter or " ").join(["", *map(str, range(len(layout.kinds) - 1))])


def _end(text: str, layout: Layout) -> int:
    """Where the rows stop, before an unfinished line and any closing words."""
    end = len(text)
    for count in range(_FOOT_LINES):
        start = text.rfind("\n", 0, end) + 1
        line = text[start:end]
        if layout.is_row(layout.plain(line)) or (count and re.match(r"[\s\"]*[-+]?\.?\d", line)) or not start:
            break
        end = start - 1
    return end


def _pieces(
    text: str, start: int, end: int, layout: Layout, header: list[str], repeats: dict[str, None]
) -> Iterator[Array]:
    """The rows from `start` to `end`. Lines in which the header comes again are added to `repeats`."""
    known = {_gist(line) for line in header} - {""}
    while start < end:
        stop = found if (found := text.find("\n", start + _PIECE, end)) >= 0 else end
        plain = layout.plain(text[start:stop] + "\n")
        try:
            yield layout.read_tidy(plain)
        except ValueError:
            rows = []
            lines = zip(text[start:stop].split("\n"), plain.split("\n"), strict=False)
            for index, (line, row) in enumerate(lines):
                if layout.is_row(row) and layout.is_row(bare := row.partition("#")[0]):
                    rows.append(bare)
                elif _gist(line) in known:
                    repeats[line] = None
                elif not _SKIPPED.match(line):
                    raise _unreadable(line, text.count("\n", 0, start) + index + 1, layout) from None
            yield layout.read(rows)
        start = stop + 1


def _gist(line: str) -> str:
    """What a line of the header keeps from one segment to the next: its words up to the first figure."""
    return re.sub(r"[\W_]", "", re.split(r"\d", line, maxsplit=1)[0])


def _unreadable(line: str, number: int, layout: Layout) -> RadarSpeechError:
    if re.match(r"\W*(q|right channel)\b", line, re.IGNORECASE):
        return RadarSpeechError(
            f"line {number}: {line[:60]!r} starts a block of another channel; save the channels side by side."
        )
    if "[-inf]" in line:
        return RadarSpeechError(_DECIBELS)
    if layout.delimiter == "," and len(layout.kinds) == 2 and re.fullmatch(r"-?\d", line):
        return ambiguous_commas(line)
    return RadarSpeechError(
        f"line {number}: {line[:60]!r} is not {len(layout.used)} plain numbers; mend or delete it."
    )


def _without_cut_rows(table: Array, *, first: bool, last: bool) -> Array:
    """A logger may start or stop within a number, which then lies far from those beside it."""

    def is_cut(values: Array) -> bool:
        with np.errstate(invalid="ignore"):
            steps = np.abs(np.diff(values[:1000]))
            return len(steps) > 100 and steps[0] > 3 * steps[1:].max()

    return table[int(first and is_cut(table[:, 0])) : -1 if last and is_cut(table[::-1, -1]) else None]


def _cells(line: str, layout: Layout) -> list[str]:
    line = line.lstrip("#%/").strip(" ")
    if '"' in line and len(line) < csv.field_size_limit():
        return next(csv.reader([line], delimiter=layout.delimiter or " ", skipinitialspace=True))
    # A separator within brackets, or the space before them, is part of the heading.
    between = (
        rf"{re.escape(layout.delimiter)}(?![^(\[]*[)\]])" if layout.delimiter else r"(?<=\S)\s+(?![\s(\[])"
    )
    return [cell.strip('" ') for cell in re.split(between, line)]


def _headings(header: list[str], layout: Layout) -> list[Heading]:
    """From the labels in each row, or the header's last line, or its last two if the last holds units."""
    unnamed = [Heading() for _ in layout.used]
    if layout.labels:
        named = [Heading(label) for label in layout.labels][-len(unnamed) :]
        return unnamed[len(named) :] + named
    rows = []
    for line in header[-2:]:
        cells = _cells(layout.plain(line) if layout.arrivals else line, layout)
        if not layout.delimiter and all(cell[:1] in "([" for cell in line.split()):
            cells = line.split()
        fits = len(cells) > layout.used[-1] and (layout.delimiter or len(cells) == len(layout.kinds))
        rows.append([Heading(cells[k]) for k in layout.used] if fits else unnamed)
    if len(rows) == 2 and any(heading.is_unit for heading in rows[1][-1:] + rows[1][:1]):
        units_only = all(heading.is_unit or heading.name not in ("i", "q", "mic") for heading in rows[1])
        if units_only and all(heading.text for heading in rows[0]):
            return [Heading(f"{name.text} {unit.text}") for name, unit in zip(*rows, strict=True)]
    return rows[-1] if rows else unnamed


def _settings_in_headings(header: list[str], layout: Layout) -> list[str]:
    """Rigol heads columns with ``Start`` and ``Increment``, and fills only the row below."""
    rows = [_cells(line, layout)[len(layout.kinds) :] for line in header[-2:]]
    return [f"{name} {value}" for name, value in zip(*rows, strict=False)] if len(rows) == 2 else []


def _refuse_decimal_commas(body: list[str], table: Array, *, named: bool) -> None:
    """Refuse whole numbers between commas where they may be the two halves of decimals."""
    text = "\n".join(body)
    if not re.fullmatch(r"[-+\d,\n]*", text) or table.shape[1] % 2:
        return
    padded = re.search(r"^0\d", text, re.MULTILINE)
    fractions = re.search(r"^-0,|,0\d", text, re.MULTILINE) and not padded
    whole, fraction = table[:, 0], table[:, 1]
    if not named and len(table) > 100 and fraction.min() >= 0:
        fractions = fractions or np.ptp(whole) < 3 or (fraction.max() == 9 and np.diff(fraction).std() > 1)
    if fractions:
        raise ambiguous_commas(body[0])


def _refuse_by_header(header: list[str], columns: int) -> None:
    for line in header:
        if re.search(r"\bdB\w* scale|\bunits?\W+dB|\bin (dB|decibels)", line, re.IGNORECASE):
            raise RadarSpeechError(_DECIBELS)
    said = " ".join(header).lower()
    if re.search(r"alternate lines|interleaved", said) and columns == 1:
        raise RadarSpeechError("its channels are on alternate lines; save them side by side.")
