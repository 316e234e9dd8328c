"""Options of every command that reads a radar capture."""

from typing import Annotated

import typer

_PANEL = "Reading the capture"

Rate = Annotated[
    float | None,
    typer.Option(
        "--rate",
        help="Samples per second of a file that has no times or rate of its own.",
        rich_help_panel=_PANEL,
    ),
]
Channels = Annotated[
    str | None,
    typer.Option(
        "--channels",
        help="What each channel is, in turn: i, q, mic or skip, as in i,q,mic.",
        rich_help_panel=_PANEL,
    ),
]
LowestF0 = Annotated[float | None, typer.Option(help="Lowest F0 in hertz; by default any voice is followed.")]
HighestF0 = Annotated[float | None, typer.Option(help="Highest F0 in hertz.")]
