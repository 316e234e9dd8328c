"""Samples that were saved as columns of numbers: text, NumPy or MATLAB."""

from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.text_columns import read_text_columns
from radarspeech.signals import Array

MAX_BYTES = 1 << 30

_MAX_COLUMNS = 64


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


_READERS = {".npy": _read_npy, ".mat": _read_mat} | dict.fromkeys(
    (".csv", ".tsv", ".txt", ".dat"), read_text_columns
)
