"""``radarspeech deep``: the multimodal paper's protocol."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from radarspeech.cli import terminal
from radarspeech.cli.batch import OutputFolder
from radarspeech.cli.deep_options import Epochs, Seed, resumable
from radarspeech.cli.outputs import Overwrite
from radarspeech.io.output import check_outputs

app = typer.Typer(no_args_is_help=True)

HEADINGS = ("Condition", "Kind", "Group", "Trials", "Whisper, %", "Tuned, %", "Similarity")


@app.callback()
def deep() -> None:
    """Run the multimodal paper's experiments."""


@app.command()
def rvtall(
    folder: Annotated[Path, typer.Argument(help="RVTALL's Processed_cut_data folder.")],
    output: OutputFolder = Path("rvtall-results"),
    ladder: Annotated[
        list[str] | None,
        typer.Option("--streams", help="A rung of the ladder, such as laser+uwb1; repeat it for each."),
    ] = None,
    sentences: Annotated[
        Path | None, typer.Option(help="A CSV file with subject, sentence and text.")
    ] = None,
    groups: Annotated[Path | None, typer.Option(help="A CSV file with subject and group.")] = None,
    folds: Annotated[int | None, typer.Option(min=1, help="Stop after this many folds.")] = None,
    calibrate: Annotated[bool, typer.Option(help="Train on 30 % of the left-out speakers' trials.")] = False,
    content_embedding: Annotated[bool, typer.Option(help="Tell the network what was said.")] = False,
    epochs: Epochs = None,
    whisper_epochs: Annotated[int, typer.Option(min=0, help="For fine-tuning Whisper; 0 skips it.")] = 2,
    whisper: Annotated[str, typer.Option(help="A model's name, or its folder.")] = "openai/whisper-tiny",
    wav2vec: Annotated[
        str, typer.Option(help="A model's name, or its folder.")
    ] = "facebook/wav2vec2-base-960h",
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Leave two subjects out at a time, train each set of streams, and judge the recovered speech."""
    from radarspeech.deep import Experiment, read_rvtall, run_protocol, write_results
    from radarspeech.deep.multimodal.report import REPORT_FILES, report_outputs
    from radarspeech.deep.multimodal.rvtall import read_groups
    from radarspeech.deep.multimodal.whisper import TUNING

    experiment = Experiment(
        ladder=[rung.split("+") for rung in ladder] if ladder else Experiment.ladder,
        folds=folds,
        calibrate=calibrate,
        content_embedding=content_embedding,
        schedule=replace(Experiment.schedule, epochs=epochs or Experiment.schedule.epochs),
        seed=seed,
        whisper=whisper,
        wav2vec=wav2vec,
        tuning=replace(TUNING, epochs=whisper_epochs) if whisper_epochs else None,
    )
    group_of = read_groups(groups) if groups else {}
    check_outputs(report_outputs(output), inputs=filter(None, (sentences, groups)), overwrite=overwrite)
    streams = list(dict.fromkeys(name for rung in experiment.ladder for name in rung))
    with terminal.progress_bar("Reading") as advance:
        trials = read_rvtall(folder, streams=streams, sentences=sentences, progress=advance)

    finished, rows = [], []
    with resumable(output / "training") as run, terminal.progress_bar("Training and judging") as advance:
        for fold in run_protocol(
            trials, experiment=experiment, checkpoints=run.checkpoints, progress=advance
        ):
            finished.append(fold)
            if run.writes:  # after each fold, since all of them take long
                rows = write_results(output, finished, groups=group_of, overwrite=overwrite)
    if rows:
        terminal.table(HEADINGS, ([*map(str, row[:4]), *_figures(*row[4:6], row[-1])] for row in rows))
        terminal.say(f"Wrote {', '.join(REPORT_FILES)} in {output}")


def _figures(*values: str | float) -> list[str]:
    return [f"{value:.3g}" if value == value else "" for value in values]
