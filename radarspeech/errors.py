"""The one error and the one warning that the package gives on purpose."""

import warnings
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import NoneType
from typing import Any


class RadarSpeechError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy.

    It is a `ValueError`.

    Examples
    --------
    >>> try:
    ...     rs.read_capture("missing.wav")
    ... except rs.RadarSpeechError as error:
    ...     print(error)
    missing.wav: no such file; check the name and the folder.
    """


class RadarSpeechWarning(UserWarning):
    """Input that was used, but has a fault that its owner should know of.

    Examples
    --------
    To stop at doubtful input:

    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", rs.RadarSpeechWarning)
    ...     capture = rs.read_capture("data_samples/test/take09.radar.wav")
    """


def warn(message: str) -> None:
    """Give a `RadarSpeechWarning`."""
    warnings.warn(message, RadarSpeechWarning, stacklevel=3)


def require_type(name: str, value: object, *kinds: type) -> None:
    """Raise unless the argument called `name` is of one of the `kinds`."""
    if not isinstance(value, kinds):
        wanted = " or ".join("None" if kind is NoneType else kind.__name__ for kind in kinds)
        raise RadarSpeechError(f"{name} is of type {type(value).__name__}; give {wanted}.")


def require_numbers(**arguments: object) -> None:
    """Raise unless each argument is one real number. A NumPy scalar is one."""
    for name, value in arguments.items():
        if not isinstance(value, Real):
            raise RadarSpeechError(f"{name} is of type {type(value).__name__}; give a number.")


def require_integers(*, least: int | None = None, **arguments: object) -> None:
    """Raise unless each argument is one whole number, no less than `least`. A NumPy integer is one."""
    for name, value in arguments.items():
        if not isinstance(value, Integral):
            raise RadarSpeechError(f"{name} is of type {type(value).__name__}; give a whole number.")
        if least is not None and value < least:
            raise RadarSpeechError(f"{name} is {value}; give {least} or more.")


def require_functions(**arguments: object) -> None:
    """Raise unless each argument can be called."""
    for name, value in arguments.items():
        if not callable(value):
            raise RadarSpeechError(f"{name} is of type {type(value).__name__}; give a function.")


def require_list(name: str, values: object, *kinds: type) -> list[Any]:
    """Return the items of a list or other iterable, each of which must be of one of the `kinds`."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise RadarSpeechError(f"{name} is of type {type(values).__name__}; give a list.")
    items = list(values)
    for number, item in enumerate(items):
        require_type(f"{name}[{number}]", item, *kinds)
    return items


def require_file(path: str | Path) -> Path:
    """Return the path of an existing file; anything else, a URL included, is an error."""
    require_type("A file's name", path, str, PathLike)
    path = Path(path)
    if path.is_dir():
        raise RadarSpeechError(f"{path} is a folder; name a file in it.")
    if not path.is_file():
        raise RadarSpeechError(f"{path}: no such file; check the name and the folder.")
    return path


def require_shape(name: str, array: Any, *sizes: int | None) -> None:
    """Raise unless `array` is an array of these sizes, where None stands for any."""
    shape = getattr(array, "shape", None)
    if (
        shape is None
        or len(shape) != len(sizes)
        or any(n not in (None, m) for n, m in zip(sizes, shape, strict=True))
    ):
        wanted = ", ".join("any" if size is None else str(size) for size in sizes)
        raise RadarSpeechError(f"{name} has shape {shape}; give an array of shape ({wanted}).")
