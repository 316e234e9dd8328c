"""Keeping measurements between runs, under a name made of all that decides them: files, settings and code."""

import ast
import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from radarspeech.errors import RadarSpeechError, require_file, warn
from radarspeech.io.archives import Format

Result = TypeVar("Result")

PACKAGE = Path(__file__).parents[1]


def cached(
    compute: Callable[[], Result],
    folder: str | Path | None,
    *,
    file_format: Format,
    files: Iterable[Path],
    settings: object,
    module: str,
) -> Result:
    """Return ``compute()``, or what it gave before for the same `files`, `settings` and code of `module`.

    With no `folder`, nothing is kept. One that cannot be written costs time and a warning, never a result.
    """
    if folder is None:
        return compute()
    stamps = [
        (path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for path in map(require_file, files)
    ]
    key = hashlib.sha256(repr((stamps, settings, code_digest(module))).encode())
    path = Path(folder, f"{key.hexdigest()[:32]}.npz")
    with suppress(RadarSpeechError, OSError):
        return file_format.read(path)
    result = compute()
    try:
        file_format.write(path, result, overwrite=True)  # under this name, any other file is a damaged entry
    except RadarSpeechError:
        warn(f"The cache {folder} cannot be written, so nothing is kept; check its rights and space.")
    return result


@cache
def code_digest(module: str) -> str:
    """Hash a module of the package, all those that it imports in turn, and the weights beside them.

    So a change to a tracker makes entries stale, and one to a speaker model does not.
    """
    sources, waiting = set[Path](), [module]
    while waiting:
        stem = PACKAGE.parent.joinpath(*waiting.pop().split("."))
        for source in filter(Path.is_file, {stem.with_suffix(".py"), stem / "__init__.py"} - sources):
            sources.add(source)
            waiting += (name for name in _imports(source) if name.startswith(f"{PACKAGE.name}."))
    weights = {path for source in sources for path in source.parent.glob("*.npz")}
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources | weights))).hexdigest()


def _imports(source: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
