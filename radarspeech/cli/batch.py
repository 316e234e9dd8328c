"""What the commands that take many inputs have in common."""

import inspect
import logging
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from radarspeech.cli import terminal
from radarspeech.pipeline.batch import Item, run_each

OutputFolder = Annotated[Path, typer.Option("--output", "-o", help="Folder for the results.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", help="Workers; -1 is every core.")]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Use a Dask cluster that shares this folder, as in tcp://HOST:8786."
    ),
]


def with_scheduler(command: Callable[..., None]) -> Callable[..., None]:
    """Give ``--scheduler`` to a command that has ``--jobs``; return any other as it is."""
    signature = inspect.signature(command)
    if "jobs" not in signature.parameters or "scheduler" in signature.parameters:
        return command

    @wraps(command)
    def run(*, scheduler: str | None = None, **options: Any) -> None:
        if scheduler is None:
            return command(**options)
        from radarspeech.pipeline.cluster import on_cluster

        logging.disable(logging.ERROR)  # Dask logs a traceback for each lost connection
        with on_cluster(scheduler):
            command(**options)

    # Typer reads the options from the signature.
    option = inspect.Parameter(
        "scheduler", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Scheduler
    )
    vars(run)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), option])
    run.__annotations__ = command.__annotations__ | {"scheduler": Scheduler}
    return run


def process_each(
    function: Callable[[Item], str],
    items: Sequence[Item],
    *,
    label: str,
    jobs: int,
    then: Callable[[Item], None] | None = None,
) -> None:
    """Run `function` on each item and print what it returns. Exit with status 1 if any of them failed.

    `then` is called in this process with each item that succeeded.
    """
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
                if then:
                    then(outcome.item)
            advance(done / len(items))
    if failures:
        raise typer.Exit(1)


def _about(item: object, message: str) -> str:
    return message if str(item) in message else f"{item}: {message}"
