"""Praat's settings, as options of the commands that compare with it."""

from typing import Annotated, Any, Literal

import typer


def praat_option(text: str, *names: str) -> Any:
    """Return an option in the help's panel about Praat."""
    return typer.Option(*names, help=text, rich_help_panel="Comparing with Praat")


PraatMethod = Annotated[Literal["ac", "cc"], praat_option("Auto- or cross-correlation.")]
PraatSetting = Annotated[float, praat_option("As in Praat.")]
ReferenceOffset = Annotated[
    float | None, praat_option("Radar time at which the reference starts; by default it is found.")
]
