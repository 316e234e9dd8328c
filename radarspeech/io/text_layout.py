"""How the rows of a text file are laid out, judged from some of them, and reading rows of that layout.

`numpy.loadtxt` reads the numbers. What is left to do here, a table library would also have to be told.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import mode

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array

_SEPARATORS = ",;|\t "
_MAX_WIDTH = 64

_REAL = r"(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_STAMP = rf"(?:{_DATE}[ T])?\d\d?:\d\d:\d\d(?:\.\d+)?(?: [AP]M|Z|[-+]\d\d:?\d\d)?"
_COMPLEX = rf"[-+]?{_REAL}[-+]{_REAL}[ij]"
_CELLS = {
    "number": rf"[-+]?{_REAL}",
    "stamp": _STAMP,
    "complex": rf"(?:\({_COMPLEX}\)|{_COMPLEX}|[-+]?{_REAL})",
}
_FLAGS = re.IGNORECASE | re.ASCII
_VAGUE_TIME = re.compile(rf"({_DATE})? ?(\d\d?:\d\d(\.\d)?( ?[AP]M)?)?", _FLAGS)
_ARRIVAL = re.compile(
    rf"^\[?({_STAMP})\]?(?: *-?> *| +(?![AP]M\b|[,;|]))", re.MULTILINE
)  # a serial monitor's
_LABEL = re.compile(r"(?<![\w.])([A-Za-z]\w*(?: ?\(\w+\))?) *[:=] *(?=[-+.\d])")
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d):(\d\d(?:\.\d+)?)")


@dataclass(frozen=True)
class Layout:
    """What the rows of samples have in common.

    Attributes
    ----------
    delimiter : str or None
        None is any white space.
    kinds : tuple of str
        Of each cell: ``number``, ``complex``, ``stamp`` (a time of day), ``word`` or ``empty``.
    labels : tuple of str
        The names that stand before the numbers in each row, as in ``I:512,Q:498``.
    arrivals : bool
        Whether each row starts with the time at which it arrived.
    ending : str
        The separators that end each row.
    """

    delimiter: str | None
    kinds: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    arrivals: bool = False
    ending: str = ""

    @cached_property
    def used(self) -> list[int]:
        """The cells that are read."""
        return [index for index, kind in enumerate(self.kinds) if kind in _CELLS]

    def plain(self, text: str) -> str:
        """The same lines with nothing but delimiters around the cells, and numbers as Python writes them."""
        if self.arrivals:
            text = _ARRIVAL.sub(rf"\1{self.delimiter or ' '}", text)
        if self.labels:
            text = re.sub(rf"(?<![\w.])(?:{'|'.join(map(re.escape, self.labels))}) *[:=] *", "", text)
        if self.ending:
            text = text.replace(self.ending + "\n", "\n").removesuffix(self.ending)
        text = text.replace('"', "").replace("\N{MINUS SIGN}", "-").replace("\N{INFINITY}", "inf")
        return text if self.delimiter == "," else text.replace(",", ".")

    def is_row(self, line: str) -> bool:
        """Whether a plain line holds samples. Stray separators and a remark may follow them."""
        return bool(self._row.fullmatch(line))

    def numbers_in(self, line: str) -> int | None:
        """How many of the cells that are read hold a number, if a plain line is as wide as a row."""
        cells = line.split(self.delimiter)
        return (
            sum(_kind(cells[k].strip()) == "number" for k in self.used)
            if len(cells) == len(self.kinds)
            else None
        )

    def read_tidy(self, text: str) -> Array:
        """Read plain text in which every line is a row with just these cells, or raise ValueError."""
        lines, mark = text.split("\n"), self.delimiter
        if len(self.used) == len(self.kinds):
            table = self.read(lines, every_cell=True)
            tidy = table.shape[1] == len(self.kinds)
        else:
            table = self.read(lines)
            cells = text.count(mark) + len(table) if mark else len(text.split())
            tidy = cells == len(table) * len(self.kinds)
            if self._indented:
                tidy &= f"\n{text}".count(f"\n{mark}") == len(table)
        if not tidy:
            raise ValueError("not every line is a row")
        return table

    def read(self, rows: list[str], *, every_cell: bool = False) -> Array:
        """Return shape (rows, used cells). A stamp becomes seconds since midnight."""
        dtype = complex if "complex" in self.kinds else float
        if not any(map(str.strip, rows)):
            return np.zeros((0, len(self.used)), dtype)
        return np.loadtxt(
            rows,
            dtype,
            comments=None,
            delimiter=self.delimiter,
            converters={k: _CONVERTERS[kind] for k, kind in enumerate(self.kinds) if kind in _CONVERTERS},
            usecols=None if every_cell else self.used,
            ndmin=2,
        )

    @property
    def _indented(self) -> bool:
        """LabVIEW leaves the first cell of a row empty, and fills it in a setting that looks like one."""
        return self.kinds[:2] == ("empty", "number")

    @cached_property
    def _row(self) -> re.Pattern[str]:
        mark = self.delimiter
        between, word = (rf" *{re.escape(mark)} *", f"[^{mark}]*") if mark else (r"\s+", r"\S+")
        cells = [_CELLS.get(kind, word) for kind in self.kinds[: self.used[-1] + 1]]
        if self._indented:
            cells[0] = ""
        words_follow = self.used[-1] + 1 < len(self.kinds)
        remark = ".*" if words_follow else r"[\s,;|]*(?:[^-+.\d\s,;|].*)?"
        margin = " *" if mark == "\t" else r"\s*"
        return re.compile(rf"{margin}{between.join(cells)}(?:{between}{remark}|{margin}(?:#.*)?)", _FLAGS)


def find_layout(lines: list[str]) -> Layout:
    """The layout of most of these lines."""
    arrivals = _most([bool(_ARRIVAL.match(line)) for line in lines])
    bare = [_ARRIVAL.sub("", line) for line in lines] if arrivals else lines
    labels = _labels(bare)
    bare = [_LABEL.sub("", line) for line in bare] if labels else bare
    delimiter = _delimiter(
        [line.rstrip(_SEPARATORS) for line in bare if not re.match(r"\W*[A-Za-z]", line)] or bare
    )
    ending = mode(line[len(line.rstrip(_SEPARATORS)) :] for line in lines)
    text = Layout(delimiter, (), labels, arrivals).plain(
        "\n".join(line.rstrip(_SEPARATORS) for line in lines)
    )
    rows = [[cell.strip() for cell in line.split(delimiter)] for line in text.split("\n")]
    rows = [row for row in rows if any(_kind(cell) in ("number", "complex") for cell in row[:_MAX_WIDTH])]
    width = mode(map(len, rows)) if rows else 0
    if width > _MAX_WIDTH:
        raise RadarSpeechError(
            f"its lines hold {width} numbers each, as blocks of I and of Q do; save the channels as columns."
        )
    kinds = tuple(map(_column_kind, zip(*(row for row in rows if len(row) == width), strict=True)))
    return Layout(delimiter, kinds, labels, arrivals, ending)


def ambiguous_commas(line: str) -> RadarSpeechError:
    """The error for commas that may separate cells, decimals or thousands."""
    return RadarSpeechError(
        f"the commas in {line[:60]!r} can be read in two ways; "
        "use decimal points and no thousands separators or, if they part I from Q, add the heading I,Q."
    )


def _most(truths: list[bool]) -> bool:
    return 2 * sum(truths) > len(truths)


def _labels(lines: list[str]) -> tuple[str, ...]:
    found = Counter(tuple(_LABEL.findall(line)) for line in lines)
    if 2 * found[()] >= len(lines):
        return ()
    (labels, count), *others = found.most_common(2)
    if others and others[0][0] and 4 * others[0][1] > count:
        raise RadarSpeechError(
            f"{', '.join(labels)} and {', '.join(others[0][0])} are on alternate lines or in blocks; "
            "save the channels side by side."
        )
    return labels


def _delimiter(lines: list[str]) -> str | None:
    """The character between the columns. A comma that is not that character marks decimals."""
    delimiter = next((mark for mark in ";\t|" if _most([mark in line for line in lines])), None)
    body, words = "\n".join(lines), lines[0].replace(",", ".").split()
    spaced = len(words) > 1 and all(_kind(word) == "number" for word in words) and ", " not in body
    if delimiter is None and _most(["," in line for line in lines]) and not spaced:
        if not any("," in cell for cell in re.findall(r'"([-+\d.,]*)"', body)):
            return ","
    elif not re.search(r"\d,\d{3}\b", body) or re.search(r"\b0,|,(\d{1,2}|\d{4,})\b", body):
        return delimiter
    raise ambiguous_commas(lines[0])


def _kind(cell: str) -> str:
    matching = (kind for kind, pattern in _CELLS.items() if re.fullmatch(pattern, cell, _FLAGS))
    return next(matching, "word" if cell else "empty")


def _column_kind(cells: tuple[str, ...]) -> str:
    """Dates and remarks are passed over, but not a column that may hold samples."""
    kinds = Counter(map(_kind, cells))
    if (usual := kinds.most_common(1)[0][0]) in _CELLS:
        return "complex" if kinds["complex"] and usual == "number" else usual
    numeric = [cell for cell in cells if re.search(r"\d", cell) and not _VAGUE_TIME.fullmatch(cell)]
    if usual == "word" and 2 * len(numeric) > len(cells) and len(set(numeric)) > 2:
        raise RadarSpeechError(
            f"a column holds cells such as {numeric[0][:40]!r}; save plain numbers, with any unit above."
        )
    return "number" if kinds["number"] else usual


def _seconds_of_day(stamp: str) -> float:
    if not (found := _TIME_OF_DAY.search(stamp)):
        raise ValueError(stamp)
    return 3600 * int(found[1]) + 60 * int(found[2]) + float(found[3])


_CONVERTERS = {
    "stamp": _seconds_of_day,
    "complex": lambda cell: complex(re.sub(r"i(?![nt])", "j", cell.lower())),
}
