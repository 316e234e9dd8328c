"""The one error and the one warning that the package gives on purpose."""

import warnings
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any


class RadarSpeechError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class RadarSpeechWarning(UserWarning):
    """Input that was used, but has a fault that its owner should know of."""


def warn(message: str) -> None:
    """Give a `RadarSpeechWarning`."""
    warnings.warn(message, RadarSpeechWarning, stacklevel=3)


def require_type(name: str, value: object, *kinds: type) -> None:
    """Raise unless the argument called `name` is of one of the `kinds`."""
    if not isinstance(value, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        raise RadarSpeechError(f"{name} is of type {type(value).__name__}; give {wanted}.")


def require_numbers(**arguments: object) -> None:
    """Raise unless each argument is one real number. A NumPy scalar is one."""
    for name, value in arguments.items():
        if not isinstance(value, Real):
            raise RadarSpeechError(f"{name} is of type {type(value).__name__}; give a number.")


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
