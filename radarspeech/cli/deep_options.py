"""What the commands that train a network have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from radarspeech.cli import terminal

Epochs = Annotated[int | None, typer.Option(min=1, help="Passes of a network over the training set.")]
Seed = Annotated[int, typer.Option(min=0, help="Equal seeds and inputs give equal results.")]


class Run(NamedTuple):
    """Where training keeps its checkpoints, and whether this process is the one that writes the result."""

    checkpoints: Path | None = None
    writes: bool = True


@contextmanager
def resumable(output: Path) -> Iterator[Run]:
    """Keep checkpoints beside `output` until the block has succeeded."""
    from radarspeech.deep.checkpoints import discard_checkpoints
    from radarspeech.deep.hardware import is_leader

    run = Run(folder := Path(f"{output}.checkpoints"), is_leader())
    if run.writes and folder.exists():
        terminal.say(f"Found {folder}; training resumes from it if the inputs and options are the same.")
    yield run
    if run.writes:
        discard_checkpoints(folder)
