"""The one error and the one warning that the package gives on purpose."""

import warnings
from pathlib import Path


class RadarSpeechError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class RadarSpeechWarning(UserWarning):
    """Input that was used, but has a fault that its owner should know of."""


def warn(message: str) -> None:
    """Give a `RadarSpeechWarning`."""
    warnings.warn(message, RadarSpeechWarning, stacklevel=3)


def require_file(path: str | Path) -> Path:
    """Return the path of an existing file; anything else, a URL included, is an error."""
    path = Path(path)
    if path.is_dir():
        raise RadarSpeechError(f"{path} is a folder; name a file in it.")
    if not path.is_file():
        raise RadarSpeechError(f"{path}: no such file; check the name and the folder.")
    return path
