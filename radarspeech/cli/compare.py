"""``radarspeech compare``: F0 trackers against the references of a folder of captures."""

import runpy
from pathlib import Path
from typing import Annotated, Any

import typer

from radarspeech.cli import terminal
from radarspeech.cli.batch import Jobs, OutputFolder
from radarspeech.cli.capture_options import Channels, HighestF0, LowestF0, Rate
from radarspeech.cli.outputs import Dpi, Overwrite, PlotFormat, PlotSize
from radarspeech.cli.praat_options import PraatMethod, PraatSetting, ReferenceOffset
from radarspeech.errors import RadarSpeechError, require_file


def compare(
    source: Annotated[
        Path,
        typer.Argument(
            help="A folder of NAME.radar.wav beside NAME.mic.wav, NAME.truth.csv or a video; or a manifest."
        ),
    ],
    output: OutputFolder = Path("comparison"),
    tracker: Annotated[
        list[str] | None,
        typer.Option(
            help="default, paper, praat, or your own as FILE.py:FUNCTION. Repeat it for each.",
            show_default="the three built in",
        ),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Score even a reference that does not match.")
    ] = False,
    fmin: LowestF0 = None,
    fmax: HighestF0 = None,
    most: Annotated[
        int, typer.Option(min=1, help="Captures to draw and play, from the worst to the best.")
    ] = 12,
    plot_format: PlotFormat = None,
    plot_size: PlotSize = None,
    dpi: Dpi = None,
    offset: ReferenceOffset = None,
    praat_method: PraatMethod = "ac",
    voicing_threshold: PraatSetting = 0.45,
    silence_threshold: PraatSetting = 0.03,
    octave_cost: PraatSetting = 0.01,
    octave_jump_cost: PraatSetting = 0.35,
    voiced_unvoiced_cost: PraatSetting = 0.14,
    rate: Rate = None,
    channels: Channels = None,
    jobs: Jobs = -1,
    overwrite: Overwrite = False,
) -> None:
    """Compare F0 trackers, Praat among them, on captures beside their references, and write a report."""
    from radarspeech.evaluation import comparing

    with terminal.progress_bar("Comparing") as advance:
        comparison = comparing.compare(
            source,
            output=output,
            trackers=[_load(name) for name in tracker or comparing.BUILT_IN],
            offset=offset,
            force=force,
            fmin=fmin,
            fmax=fmax,
            praat={
                "method": praat_method,
                "voicing_threshold": voicing_threshold,
                "silence_threshold": silence_threshold,
                "octave_cost": octave_cost,
                "octave_jump_cost": octave_jump_cost,
                "voiced_unvoiced_cost": voiced_unvoiced_cost,
            },
            rate=rate,
            channels=channels,
            most=most,
            plot_format=plot_format or "png",
            plot_size=plot_size,
            dpi=dpi,
            overwrite=overwrite,
            jobs=jobs,
            progress=advance,
        )
    terminal.say(
        f"{comparison}\nWrote {output / 'report.html'}, with summary.csv, tracks and figures beside it."
    )
    if any(capture.faults for capture in comparison.captures):
        raise typer.Exit(1)


def _load(tracker: str) -> Any:
    """Return the function of ``FILE.py:FUNCTION``; any other name is a built-in tracker's."""
    file, _, name = tracker.rpartition(":")
    if not file:
        return tracker
    path = require_file(file)
    try:
        function = runpy.run_path(str(path)).get(name)
    except Exception as error:
        raise RadarSpeechError(f"{file} does not run ({type(error).__name__}: {error}); mend it.") from error
    if not callable(function):
        raise RadarSpeechError(f"{file} has no function {name}; give one from a Capture to a PitchTrack.")
    return function
