"""HTML pages that hold all of their pictures and sound, so that one file can be sent to someone."""

import base64
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import jinja2
import numpy as np

from radarspeech import __version__
from radarspeech.errors import RadarSpeechError, require_integers
from radarspeech.io.audio import write_audio
from radarspeech.io.kinds import Kind
from radarspeech.io.output import atomic_path, output_path
from radarspeech.signals import Audio

Item = TypeVar("Item")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["figure"] = lambda value, form: format(value, form) if value == value else "\N{EN DASH}"


def check_page_name(path: str | Path) -> None:
    """Raise unless a browser would take `path` for a page."""
    if output_path(path).suffix.lower() not in (".html", ".htm"):
        raise RadarSpeechError(f"Cannot save a page as {path}; end the name with .html.")


def spread(items: Sequence[Item], figures: Sequence[float], *, most: int) -> list[Item]:
    """Choose what a page shows: up to `most` items, in their order, evenly from the lowest figure up."""
    require_integers(least=1, most=most)
    ranked = np.argsort(np.nan_to_num(figures, nan=-np.inf), kind="stable")
    ranks = np.linspace(0, len(items) - 1, min(most, len(items))) if most > 1 else np.array([len(items) // 2])
    return [items[index] for index in np.unique(ranked[ranks[: len(items)].round().astype(int)])]


def write_page(path: str | Path, template: str, *, kind: Kind, overwrite: bool, **values: Any) -> None:
    """Fill in one of this folder's templates. All text is escaped."""
    with atomic_path(path, kind, overwrite=overwrite) as scratch:
        page = _TEMPLATES.get_template(template).render(values, generator=kind.tag, version=__version__)
        scratch.write_text(page, "utf-8", errors="replace")


def embedded(write: Callable[[Path], None], *, media_type: str) -> str:
    """Return as a data URL the file that ``write(path)`` makes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, media_type.replace("/", "."))
        write(path)
        return data_url(path, media_type=media_type)


def data_url(path: Path, *, media_type: str) -> str:
    """Return a file as a data URL."""
    return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"


def embedded_sound(audio: Audio) -> str:
    """Return sound as a data URL."""
    return embedded(lambda path: write_audio(path, audio), media_type="audio/wav")
