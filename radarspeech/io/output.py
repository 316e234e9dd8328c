"""Writing files so that a failure, or a slip in a name, loses nothing."""

import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from radarspeech.errors import RadarSpeechError

VIDEO_SUFFIXES = {".mp4", ".mov", ".webm", ".mkv", ".avi", ".m4v", ".mpg", ".mpeg", ".mts", ".wmv"}
SOUND_SUFFIXES = {".wav", ".flac", ".aif", ".aiff", ".caf", ".w64", ".ogg", ".opus", ".mp3", ".m4a"}
RESULT_TAG = "Made by radarspeech"
"""Stands in the header of the sound that the package writes, and tells it from a recording."""


@contextmanager
def atomic_path(target: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the target's extension, which becomes the target if the block succeeds."""
    target = Path(target)
    require_writable(target)
    scratch = target.with_name(f".{secrets.token_hex(6)}.part{target.suffix}")
    try:
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise _cannot_write(target, error) from error
    finally:
        scratch.unlink(missing_ok=True)


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Raise before long work if an output is an input, may be a recording, or cannot be written."""
    refuse_overwriting(outputs, inputs)
    refuse_recordings(outputs)
    for output in outputs:
        require_writable(output)


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs under any name, or if two outputs share a name."""
    protected = {_identity(path) for path in inputs if path.exists()}
    names: set[str] = set()
    for output in outputs:
        if output.exists() and _identity(output) in protected:
            raise RadarSpeechError(f"{output} is an input and is never written over; choose another output.")
        # Some file systems ignore letter case.
        name = str(output.absolute()).casefold()
        if name in names:
            raise RadarSpeechError(f"Two results would both be {output}; rename an input or run them apart.")
        names.add(name)


def refuse_recordings(outputs: Iterable[Path]) -> None:
    """Raise if an output exists and may be a recording: any sound or video but an earlier result."""
    for output in filter(Path.is_file, outputs):
        with output.open("rb") as file:
            is_result = RESULT_TAG.encode() in file.read(256)
        is_media = output.suffix.lower() in VIDEO_SUFFIXES | SOUND_SUFFIXES
        if (is_media and not is_result) or output.stem.lower().endswith((".radar", ".mic", ".take")):
            raise RadarSpeechError(
                f"{output} may be a recording and is never written over; choose another output."
            )


def refuse_other_table(path: Path, *, header: str, kind: str) -> None:
    """Raise if `path` exists and does not begin with `header`: it may be a capture, and no earlier result."""
    if path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if file.read(len(header)) != header:
                raise RadarSpeechError(f"{path} exists and is no {kind}; choose another folder with -o.")


def require_writable(target: Path) -> None:
    """Raise now, and not after long work, if `target` cannot be written."""
    if target.is_dir():
        raise RadarSpeechError(f"{target} is a folder; name a file to write.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise _cannot_write(target, error) from error


def _cannot_write(target: Path, error: OSError) -> RadarSpeechError:
    return RadarSpeechError(f"Cannot write {target} ({error.strerror}); choose another place.")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
