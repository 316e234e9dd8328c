"""``radarspeech evaluate`` and ``paper-experiment``: scores against the microphone."""

from pathlib import Path
from typing import Annotated

import typer

from radarspeech.cli import terminal
from radarspeech.cli.batch import Jobs
from radarspeech.cli.capture_options import Channels, Rate
from radarspeech.cli.take_options import (
    Cache,
    Model,
    Offset,
    Region,
    Speaker,
    Takes,
    chosen_takes,
    recordings,
)
from radarspeech.io.output import refuse_overwriting, refuse_recordings
from radarspeech.pipeline.methods import Method

Scores = Annotated[
    Path | None, typer.Option("--output", "-o", help="Also write the figures to this CSV file.")
]


def evaluate(
    source: Takes,
    model: Model,
    output: Scores = None,
    speaker: Speaker = None,
    offset: Offset = None,
    cache: Cache = None,
    region: Region = None,
    rate: Rate = None,
    channels: Channels = None,
    jobs: Jobs = -1,
) -> None:
    """Score a model on takes that have a microphone and that it was not trained on."""
    from radarspeech.evaluation import scores
    from radarspeech.tract.speaker import load_model

    takes = chosen_takes(source, speaker=speaker, offset=offset, region=region, rate=rate, channels=channels)
    _guard(output, [model, *recordings(source, takes)])
    with terminal.progress_bar("Scoring") as advance:
        evaluation = scores.evaluate(takes, load_model(model), cache=cache, jobs=jobs, progress=advance)
    terminal.say(str(evaluation))
    if output:
        _write(
            output, "take", [(score.take.name, evaluation.figures([score])) for score in evaluation.scores]
        )


def paper_experiment(
    source: Takes,
    method: Annotated[Method, typer.Option(help="The method to put through it.")] = "paper",
    output: Scores = None,
    seed: Annotated[int, typer.Option(min=0, help="Draws the split.")] = 0,
    cache: Cache = None,
    region: Region = None,
    rate: Rate = None,
    channels: Channels = None,
    jobs: Jobs = -1,
) -> None:
    """Train on 60 % of each speaker's takes, and print the paper's Tables 3 and 4 for the rest."""
    import numpy as np

    from radarspeech.evaluation import experiment

    takes = chosen_takes(source, region=region, rate=rate, channels=channels)
    _guard(output, recordings(source, takes))
    with terminal.progress_bar("Training and scoring") as advance:
        evaluation = experiment.paper_experiment(
            takes, method=method, cache=cache, jobs=jobs, rng=np.random.default_rng(seed), progress=advance
        )
    by_item = experiment.figures_by_item(evaluation)
    columns = {"takes": "d", "voiced, s": ".2f"} | {f"F{k} error, %": ".1f" for k in range(5)}
    terminal.table(
        ["item", *(name.replace(" error", "") for name in columns)],
        (
            [item, *(format(row[name], form) for name, form in columns.items())]
            for item, row in by_item.items()
        ),
        title="Relative errors against Praat on the microphone",
    )
    terminal.say(str(evaluation))
    if output:
        _write(output, "item", list(by_item.items()))


def _guard(output: Path | None, inputs: list[Path]) -> None:
    if output:
        refuse_overwriting([output], inputs)
        refuse_recordings([output])


def _write(path: Path, key: str, rows: list[tuple[str, dict[str, float]]]) -> None:
    from radarspeech.io.tables import write_table

    write_table(path, [key, *rows[0][1]], ([name, *figures.values()] for name, figures in rows))
