"""What the commands that take many inputs have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from radarspeech.cli import terminal
from radarspeech.pipeline.batch import Item, run_each

OutputFolder = Annotated[Path, typer.Option("--output", "-o", help="Folder for the results.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", help="Workers; -1 is every core.")]


def process_each(function: Callable[[Item], str], items: Sequence[Item], *, label: str, jobs: int) -> None:
    """Run `function` on each item and print what it returns. Exit with status 1 if any of them failed."""
    failures = 0
    with terminal.progress_bar(label) as advance:
        for done, outcome in enumerate(run_each(function, items, jobs=jobs), start=1):
            for message in outcome.warnings:
                terminal.warning(_about(outcome.item, message))
            if outcome.error:
                failures += 1
                terminal.error(_about(outcome.item, outcome.error))
            elif outcome.result:
                terminal.say(outcome.result)
            advance(done / len(items))
    if failures:
        raise typer.Exit(1)


def _about(item: object, message: str) -> str:
    return message if str(item) in message else f"{item}: {message}"
