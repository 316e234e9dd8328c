"""Options about what a command writes: leave to replace files, and tracks, Praat files and plots."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from radarspeech.errors import RadarSpeechError
from radarspeech.io import kinds
from radarspeech.io.output import Output
from radarspeech.signals import FormantTrack, PitchTrack

Endings = dict[str, kinds.Kind]
"""The files that a command writes for each input: what follows the input's name, and the kind."""

Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Also replace files that are no earlier result; never an input.")
]
Tracks = Annotated[bool, typer.Option("--tracks", help="Also write the tracks behind the speech as CSV.")]
PraatFiles = Annotated[
    bool,
    typer.Option(
        "--praat-files", "--praat", help="Also write NAME.PitchTier, NAME.FormantGrid and NAME.TextGrid."
    ),
]
Plot = Annotated[bool, typer.Option("--plot", help="Also draw a figure for each input.")]
PlotFormat = Annotated[
    Literal["png", "svg", "pdf"] | None, typer.Option(help="How figures are saved.", show_default="png")
]
PlotSize = Annotated[
    tuple[float, float] | None,
    typer.Option(metavar="WIDTH HEIGHT", help="Inches of each figure, as it is to be printed."),
]
Dpi = Annotated[float | None, typer.Option(help="Pixels per inch of each figure.", show_default="150")]


def outputs_in(folder: Path, names: Iterable[str], endings: Endings) -> list[Output]:
    """List a file for each name and ending."""
    return [(folder / (name + ending), kind) for name in names for ending, kind in endings.items()]


def those_given(*outputs: tuple[Path | None, kinds.Kind]) -> list[Output]:
    """Leave out the outputs whose options were not given."""
    return [(path, kind) for path, kind in outputs if path]


def plot_endings(stem: str, *, wanted: bool, plot_format: str | None) -> Endings:
    """Return the ending of a figure's name, if one is wanted. Naming a format is asking for one."""
    return {stem + (plot_format or "png"): kinds.FIGURE} if wanted or plot_format else {}


def saving_options(
    size: tuple[float, float] | None, dpi: float | None, *, any_figure: object
) -> dict[str, Any]:
    """Check ``--plot-size`` and ``--dpi``, and return them as `save_figure` takes them."""
    if size is None and dpi is None:
        return {}
    from radarspeech.plots.sizes import check_size

    check_size(size, dpi)
    if not any_figure:
        raise RadarSpeechError("--plot-size and --dpi are for figures; ask for one too.")
    return {"size": size, "dpi": dpi}


def track_endings(*, csv: bool, praat: bool) -> Endings:
    """Return the endings of the files that `write_tracks` is to write."""
    tables = {".pitch.csv": kinds.PITCH_TRACK, ".formants.csv": kinds.FORMANT_TRACK}
    for_praat = {
        ".PitchTier": kinds.PITCH_TIER,
        ".FormantGrid": kinds.FORMANT_GRID,
        ".TextGrid": kinds.TEXT_GRID,
    }
    return (tables if csv else {}) | (for_praat if praat else {})


def write_tracks(
    outputs: dict[str, Path], pitch: PitchTrack, formants: FormantTrack, *, overwrite: bool
) -> None:
    """Write the files of those `outputs`, by ending, that came from `track_endings`."""
    from radarspeech.io import praat_files, tracks

    if ".pitch.csv" in outputs:
        tracks.write_track(outputs[".pitch.csv"], pitch, overwrite=overwrite)
        tracks.write_track(outputs[".formants.csv"], formants, overwrite=overwrite)
    if ".PitchTier" in outputs:
        praat_files.write_pitch_tier(outputs[".PitchTier"], pitch, overwrite=overwrite)
        praat_files.write_formant_grid(outputs[".FormantGrid"], formants, overwrite=overwrite)
        praat_files.write_text_grid(outputs[".TextGrid"], pitch, overwrite=overwrite)
