"""What the optional parts of the package register as entry points, so that nothing below them names them."""

from typing import Any

from radarspeech.errors import RadarSpeechError


def registered(group: str, name: str) -> Any:
    """Import the object called `name` in the entry-point group ``radarspeech.<group>``."""
    from importlib.metadata import entry_points

    for entry in entry_points(group=f"radarspeech.{group}", name=name):
        return entry.load()
    raise RadarSpeechError(f"This installation does not know {name!r}; in a clone, run: pip install -e .")
