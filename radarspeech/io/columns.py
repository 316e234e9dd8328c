"""Samples that were saved as columns of numbers: text, NumPy or MATLAB."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array

MAX_BYTES = 1 << 30

_MAX_COLUMNS = 64
_NUMBER = r"[-+]?(\d+[.,]?\d*|[.,]\d+|nan|inf)(e[-+]?\d+)?"
_ROW = re.compile(rf'"?{_NUMBER}"?([,;|\s]+"?{_NUMBER}"?)*+[,;|\s]*', re.IGNORECASE)


def is_table(path: Path) -> bool:
    """Whether the name is that of a format which `read_columns` reads."""
    return path.suffix.lower() in _READERS


def read_columns(path: Path) -> tuple[Array, list[str]]:
    """Return the columns, shape (channels, n), and their names in lower case if they have any.

    A complex column becomes two, I and Q.
    """
    if path.stat().st_size > MAX_BYTES:
        raise RadarSpeechError(f"{path} is over {MAX_BYTES >> 30} GB; save it as WAV or FLAC, or split it.")
    table, names = _READERS[path.suffix.lower()](path)
    table = np.atleast_2d(table.squeeze())
    if table.ndim == 2 and table.shape[0] > table.shape[1]:
        table = table.T
    if table.ndim != 2 or table.dtype.kind not in "iufc" or not table.size or len(table) > _MAX_COLUMNS:
        raise RadarSpeechError(
            f"{path} holds {table.dtype} of shape {table.shape}; save one column of numbers for each channel."
        )
    if np.iscomplexobj(table):
        return np.array([part for column in table for part in (column.real, column.imag)]), []
    return table.astype(np.result_type(table, np.float32)), names if len(names) == len(table) else []


def _read_npy(path: Path) -> tuple[Array, list[str]]:
    try:
        # Mapping the file checks the header's shape against its size before any memory is asked for.
        return np.array(np.lib.format.open_memmap(path, mode="r")), []
    except ValueError as error:
        raise RadarSpeechError(
            f"{path} is no array of numbers ({error}); write it with numpy.save."
        ) from error


def _read_mat(path: Path) -> tuple[Array, list[str]]:
    from scipy.io import loadmat

    try:
        variables = loadmat(path, squeeze_me=True)
    except Exception as error:  # loadmat has no one error for a damaged file, nor for version 7.3
        raise RadarSpeechError(f"{path} cannot be read ({error}); in MATLAB, save it with -v7.") from error
    arrays = {name.lower(): value for name, value in variables.items() if getattr(value, "size", 0) > 1}
    if len(arrays) == 1:
        return arrays.popitem()[1], []
    if len({array.shape for array in arrays.values()}) == 1 and all(a.ndim == 1 for a in arrays.values()):
        return np.array(list(arrays.values())), list(arrays)
    raise RadarSpeechError(
        f"{path} holds the arrays {list(arrays)}; save just one matrix, or vectors I and Q of one length."
    )


def _read_text(path: Path) -> tuple[Array, list[str]]:
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\N{MINUS SIGN}", "-")
    lines = [(number, line.strip(" ")) for number, line in enumerate(text.split("\n"), start=1)]
    lines = [(number, line) for number, line in lines if line.strip(',;|\t"') and line[0] not in "#%"]
    start = _first_row([line for _, line in lines[:200]])
    if start is None:
        raise RadarSpeechError(f"{path} has no rows of numbers; save it as UTF-8 text, a column per channel.")
    rows = lines[start:]
    head = "\n".join(line for _, line in rows[:1000])
    delimiter = _delimiter(path, head)
    width = max(len(line.rstrip(",;|\t").split(delimiter)) for _, line in rows[:1000])
    skipped = len(rows[0][1]) - len(rows[0][1].lstrip(delimiter)) if delimiter else 0

    def parse(chosen: list[tuple[int, str]]) -> Array:
        texts = (line.replace('"', "").replace(",", "," if delimiter == "," else ".") for _, line in chosen)
        return np.loadtxt(texts, delimiter=delimiter, usecols=range(skipped, width), ndmin=2)

    try:
        table = parse(rows)
    except ValueError as error:
        number, line = _first_unreadable(rows, parse)
        raise RadarSpeechError(
            f"{path}, line {number}: {line[:60]!r} is not {width - skipped} plain numbers; mend or delete it."
        ) from error
    header = lines[start - 1][1].strip(",;|\t").split(delimiter) if start else []
    # "Q (V)" and "time_s" are known by their first word.
    return table.T, [re.split(r"[\W_]+", name.strip(' "').lower())[0] for name in header]


def _first_row(lines: list[str]) -> int | None:
    """Where the samples start, below any title and header."""
    numeric = [bool(_ROW.fullmatch(line[:2000].lstrip(",;|\t"))) for line in lines]
    start = next((index for index in range(len(lines)) if all(numeric[index : index + 2])), None)
    # A line that starts with a number is no header, but a damaged row to be reported.
    while start and re.match(rf'"?{_NUMBER}"?[,;|\t]', lines[start - 1]):
        start -= 1
    return start


def _delimiter(path: Path, head: str) -> str | None:
    """The character between columns; None is any white space. A comma that is not it marks decimals."""
    delimiter = next((mark for mark in ";\t|" if mark in head), None)
    if delimiter is None and "," in head and not re.search(r"\d +[-+\d]", head):
        if not re.search(r'"[^"\n,]*,\d[^"\n]*"|(^-0,|,0\d)\d*$', head, re.MULTILINE) or "." in head:
            return ","
    elif not re.search(r"\d,\d{3}\b", head) or re.search(r"\b0,|,(\d{1,2}|\d{4,})\b", head):
        return delimiter
    raise RadarSpeechError(
        f"{path}: the commas in {head.splitlines()[0][:60]!r} can be read in two ways; "
        "save it with decimal points and no thousands separators."
    )


def _first_unreadable(
    rows: list[tuple[int, str]], parse: Callable[[list[tuple[int, str]]], Array]
) -> tuple[int, str]:
    while len(rows) > 1:
        half = len(rows) // 2
        try:
            parse(rows[:half])
            rows = rows[half:]
        except ValueError:
            rows = rows[:half]
    return rows[0]


_READERS = {".npy": _read_npy, ".mat": _read_mat} | dict.fromkeys(
    (".csv", ".tsv", ".txt", ".dat"), _read_text
)
