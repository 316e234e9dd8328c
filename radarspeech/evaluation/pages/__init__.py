"""HTML pages that hold all of their pictures and sound, so that one file can be sent to someone."""

import base64
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

from radarspeech.errors import RadarSpeechError
from radarspeech.io.audio import write_audio
from radarspeech.io.kinds import Kind
from radarspeech.io.output import atomic_path, output_path
from radarspeech.signals import Audio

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


def write_page(path: str | Path, template: str, *, kind: Kind, overwrite: bool, **values: Any) -> None:
    """Fill in one of this folder's templates. All text is escaped."""
    with atomic_path(path, kind, overwrite=overwrite) as scratch:
        page = _TEMPLATES.get_template(template).render(values, generator=kind.tag)
        scratch.write_text(page, "utf-8", errors="replace")


def embedded(write: Callable[[Path], None], *, media_type: str) -> str:
    """Return as a data URL the file that ``write(path)`` makes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, media_type.replace("/", "."))
        write(path)
        return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"


def embedded_sound(audio: Audio) -> str:
    """Return sound as a data URL."""
    return embedded(lambda path: write_audio(path, audio), media_type="audio/wav")
