"""The rule that every writer follows, so that a failure, or a slip in a name, loses nothing.

An existing file is replaced only if it is an earlier result of the same `Kind`, or if the caller says
``overwrite``. An input is never replaced. A writer uses `atomic_path`; a command first puts all that it
will write through `check_outputs`, so that a refusal comes before the work.
"""

import errno
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.io.kinds import Kind

VIDEO_SUFFIXES = {".mp4", ".mov", ".webm", ".mkv", ".avi", ".m4v", ".mpg", ".mpeg", ".mts", ".wmv"}
SOUND_SUFFIXES = {".wav", ".flac", ".aif", ".aiff", ".caf", ".w64", ".ogg", ".opus", ".mp3", ".m4a"}

Output = tuple[str | Path, Kind]


@contextmanager
def atomic_path(target: str | Path, kind: Kind, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path with the target's extension, which becomes the target if the block succeeds."""
    check_outputs([(target, kind)], overwrite=overwrite)
    target = Path(target)
    scratch = _scratch(target.parent, target.suffix)
    try:
        with writing(target):
            yield scratch
            scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def check_outputs(
    outputs: Iterable[Output], *, inputs: Iterable[str | Path] = (), overwrite: bool = False
) -> None:
    """Raise unless each of the `outputs`, a path with its kind, may be written and can be."""
    protected = {_identity(path) for path in map(Path, inputs) if path.exists()}
    planned: dict[str, Path] = {}
    for name, kind in outputs:
        path = output_path(name)
        key = str(path.absolute()).casefold()  # some file systems ignore letter case
        if key in planned:
            raise RadarSpeechError(f"Two results would both be {path}; rename an input or run them apart.")
        planned[key] = path
        with writing(path):
            if path.exists():
                _check_existing(path, kind, is_input=_identity(path) in protected, overwrite=overwrite)
    for folder in dict.fromkeys(path.parent for path in planned.values()):
        require_writable(folder)


def output_path(name: str | Path) -> Path:
    """Return the name of a file to write as a path."""
    require_type("A file's name", name, str, PathLike)
    return Path(name)


def require_writable(folder: Path) -> None:
    """Make `folder` if need be, and raise unless a file can be made in it."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        probe = _scratch(folder)  # on Windows, tempfile retries two billion names in a read-only folder
        probe.touch(exist_ok=False)
        probe.unlink()


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """Turn the system's complaints about writing `target` into an error with a remedy."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "free some space, or choose another place" if is_full else "choose another place"
        raise RadarSpeechError(f"Cannot write {target} ({error.strerror or error}); {remedy}.") from error


def _check_existing(path: Path, kind: Kind, *, is_input: bool, overwrite: bool) -> None:
    if not path.is_file():
        raise RadarSpeechError(
            f"{path} is a {'folder' if path.is_dir() else 'device'}; name a file to write."
        )
    if is_input:
        raise RadarSpeechError(f"{path} is an input and is never written over; choose another output.")
    if not (overwrite or path.stat().st_size == 0 or kind.matches(path)):
        raise RadarSpeechError(
            f"{path} exists and is no {kind.name} that radarspeech wrote; choose another output, or "
            "replace it with --overwrite (in Python, overwrite=True)."
        )


def _scratch(folder: Path, suffix: str = "") -> Path:
    return folder / f".{secrets.token_hex(6)}.part{suffix}"


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
