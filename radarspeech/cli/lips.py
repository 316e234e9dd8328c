"""``radarspeech lips``: lip tracks of videos, and views by which to judge them."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer

from radarspeech.cli import terminal
from radarspeech.cli.batch import Jobs, OutputFolder, process_each
from radarspeech.cli.outputs import (
    Dpi,
    Endings,
    Overwrite,
    PlotFormat,
    PlotSize,
    outputs_in,
    plot_endings,
    saving_options,
)
from radarspeech.cli.take_options import Region
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs
from radarspeech.pipeline.batch import remote_runner
from radarspeech.progress import Progress

_TRACK, _PLOT, _OVERLAY = ".csv", ".lips.", ".overlay.mp4"


def lips(
    videos: Annotated[list[Path], typer.Argument(help="Videos of a face.")],
    output: OutputFolder = Path(),
    method: Annotated[
        Literal["default", "paper"], typer.Option(help="paper is a plain threshold on R + B - 2G.")
    ] = "default",
    region: Region = None,
    plot: Annotated[
        bool, typer.Option("--plot", help="Also draw the four features in NAME.lips.png.")
    ] = False,
    plot_format: PlotFormat = None,
    plot_size: PlotSize = None,
    dpi: Dpi = None,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Also write NAME.overlay.mp4, with the lips' outline drawn in.")
    ] = False,
    jobs: Jobs = -1,
    overwrite: Overwrite = False,
) -> None:
    """Measure the outer lips in each frame of videos, and write NAME.csv for each."""
    endings = {_TRACK: kinds.LIP_TRACK} | plot_endings(_PLOT, wanted=plot, plot_format=plot_format)
    endings |= {_OVERLAY: kinds.VIDEO} if overlay else {}
    saving = saving_options(plot_size, dpi, any_figure=plot or plot_format)
    outputs = outputs_in(output, [video.stem for video in videos], endings)
    check_outputs(outputs, inputs=videos, overwrite=overwrite)
    measure = partial(
        _measure,
        folder=output,
        endings=endings,
        saving=saving,
        method=method,
        region=region,
        overwrite=overwrite,
    )
    if len(videos) > 1 or remote_runner.get():
        process_each(measure, videos, label="Tracking lips", jobs=jobs)
        return
    with terminal.progress_bar("Tracking lips") as advance:
        report = measure(videos[0], progress=advance)
    terminal.say(report)


def _measure(
    video: Path,
    *,
    folder: Path,
    endings: Endings,
    saving: dict[str, Any],
    overwrite: bool,
    method: str,
    region: tuple[int, int, int, int] | None,
    progress: Progress = lambda share: None,
) -> str:
    from radarspeech.io.tracks import write_track
    from radarspeech.lips.overlay import write_overlay
    from radarspeech.lips.tracker import track_lips

    outputs = {ending: folder / (video.stem + ending) for ending in endings}
    overlay = _OVERLAY in outputs
    tracking = 0.4 if overlay else 1  # share of the work
    track = track_lips(
        video, method=method, region=region, crops=overlay, progress=lambda share: progress(tracking * share)
    )
    write_track(outputs[_TRACK], track, overwrite=overwrite)
    for ending in (ending for ending in endings if ending.startswith(_PLOT)):
        from radarspeech.plots.figures import save_figure
        from radarspeech.plots.lips import lips_figure

        save_figure(outputs[ending], lips_figure(track, title=video.name), **saving, overwrite=overwrite)
    if overlay:
        write_overlay(
            outputs[_OVERLAY],
            video=video,
            track=track,
            overwrite=overwrite,
            progress=lambda share: progress(tracking + (1 - tracking) * share),
        )
    return (
        f"{video}: lips in {track.found.sum()} of {len(track.times)} frames, "
        f"{np.nanmedian(track.width):.0f} px wide, confidence {np.median(track.confidence[track.found]):.2f} "
        f"-> {', '.join(map(str, outputs.values()))}"
    )
