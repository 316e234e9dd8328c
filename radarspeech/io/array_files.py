"""Samples that NumPy or MATLAB saved, alone or beside their times or their rate."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.headings import Heading, stated_rate
from radarspeech.io.sheet import Sheet
from radarspeech.signals import Array

_MAX_COLUMNS = 64


def read_npy(path: Path) -> Sheet:
    """Read one array, which may have named fields."""
    try:
        # Mapping the file checks the header's shape against its size before any memory is asked for.
        array = np.array(np.lib.format.open_memmap(path, mode="r"))
    except ValueError as error:
        raise RadarSpeechError(f"it is no array of numbers ({error}); write it with numpy.save.") from error
    return _sheet({name: array[name] for name in array.dtype.names or ()} or {"": array})


def read_mat(path: Path) -> Sheet:
    """Read the variables of a MATLAB file of any version, and those within its structs."""
    from pymatreader import read_mat

    try:
        with warnings.catch_warnings(action="ignore"):  # of objects that it leaves out
            variables = read_mat(path)
    except Exception as error:  # there is no one error for a damaged file
        raise RadarSpeechError(
            f"it cannot be read ({error}); in MATLAB, save plain arrays with -v7."
        ) from error
    sheet = _sheet({name: value for name, value in variables.items() if not name.startswith("__")})
    # pymatreader takes the bytes of complex integers in version 7.3 for doubles, which gives wild exponents.
    for column in filter(np.iscomplexobj, sheet.columns):
        if np.mean((np.abs(np.frexp(column.real)[1]) > 300) | np.isnan(column.real)) > 0.5:
            raise RadarSpeechError("its complex numbers cannot be read; in MATLAB, save double(iq).")
    return sheet


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Array]]:
    if isinstance(value, Mapping):
        # Version 7.3 keeps no order, so that of the names serves for every struct.
        for field in sorted(value):
            yield from _leaves(field, value[field])
    elif isinstance(value, list) and not all(map(np.isscalar, value)):
        for item in value:
            yield from _leaves(name, item)
    elif (array := np.asarray(value)).dtype.kind in "iufc" and array.size:
        yield name, array.squeeze()


def _sheet(variables: Mapping[str, Any]) -> Sheet:
    """Long arrays are columns, and single numbers are settings."""
    leaves = [leaf for name, value in variables.items() for leaf in _leaves(name, value)]
    settings = [f"{name} {array.real:.9g}" for name, array in leaves if not array.ndim]
    length = max((max(array.shape) for _, array in leaves if array.ndim), default=0)
    arrays = [(name, array) for name, array in leaves if array.size > min(_MAX_COLUMNS, max(length - 1, 1))]
    columns, headings = [], []
    for name, array in arrays:
        table = np.atleast_2d(array.T if array.shape[0] == length else array)
        if table.ndim != 2 or table.shape[1] != length or len(table) > _MAX_COLUMNS:
            shapes = ", ".join(f"{name} of shape {array.shape}".strip() for name, array in arrays[:8])
            raise RadarSpeechError(
                f"it holds arrays {shapes}; save columns of one length, one for each channel. "
                "Of an FMCW radar's frames, save one range bin."
            )
        columns += list(table)
        headings += [Heading(name if len(table) == 1 else "")] * len(table)
    if not columns:
        raise RadarSpeechError("it holds no array of numbers; save the samples as a plain vector or matrix.")
    return Sheet(columns, headings, stated_rate(settings))
