"""Writing files so that a failure, or a slip in a name, loses nothing."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from radarspeech.errors import RadarSpeechError


@contextmanager
def atomic_path(target: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the target's extension, which becomes the target if the block succeeds."""
    target = Path(target)
    if target.is_dir():
        raise RadarSpeechError(f"{target} is a folder; name a file to write.")
    scratch = target.with_name(f".{secrets.token_hex(6)}.part{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise RadarSpeechError(f"Cannot write {target} ({error.strerror}); choose another place.") from error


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


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
