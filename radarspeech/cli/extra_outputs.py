"""Options that make a command write more beside its result: tracks, Praat files and plots."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from radarspeech.signals import FormantTrack, PitchTrack

Tracks = Annotated[bool, typer.Option("--tracks", help="Also write the tracks behind the speech as CSV.")]
PraatFiles = Annotated[
    bool, typer.Option("--praat", help="Also write NAME.PitchTier, NAME.FormantGrid and NAME.TextGrid.")
]
Plot = Annotated[bool, typer.Option("--plot", help="Also draw a figure for each input.")]
PlotFormat = Annotated[
    Literal["png", "svg", "pdf"] | None, typer.Option(help="How figures are saved.", show_default="png")
]


def plot_endings(stem: str, *, wanted: bool, plot_format: str | None) -> list[str]:
    """Return the ending of a figure's name, if one is wanted. Naming a format is asking for one."""
    return [stem + (plot_format or "png")] if wanted or plot_format else []


def track_endings(*, csv: bool, praat: bool) -> list[str]:
    """Return the endings of the files that `write_tracks` is to write."""
    return [".pitch.csv", ".formants.csv"] * csv + [".PitchTier", ".FormantGrid", ".TextGrid"] * praat


def write_tracks(outputs: dict[str, Path], pitch: PitchTrack, formants: FormantTrack) -> None:
    """Write the files of those `outputs`, by ending, that came from `track_endings`."""
    from radarspeech.io import praat_files, tracks

    if ".pitch.csv" in outputs:
        tracks.write_track(outputs[".pitch.csv"], pitch)
        tracks.write_track(outputs[".formants.csv"], formants)
    if ".PitchTier" in outputs:
        praat_files.write_pitch_tier(outputs[".PitchTier"], pitch)
        praat_files.write_formant_grid(outputs[".FormantGrid"], formants)
        praat_files.write_text_grid(outputs[".TextGrid"], pitch)
