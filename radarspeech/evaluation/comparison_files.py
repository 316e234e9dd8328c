"""A comparison as a folder: tables, tracks, figures and a report."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from radarspeech.evaluation import pages
from radarspeech.evaluation.comparison import FIGURES, MAIN_FIGURES, ComparedCapture, Comparison
from radarspeech.io import kinds
from radarspeech.io.output import Output
from radarspeech.io.praat_files import write_point_process
from radarspeech.io.tables import write_table
from radarspeech.io.tracks import write_track
from radarspeech.plots.sizes import Size
from radarspeech.signals import Audio

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LABELS = {"praat": "Praat on the radar"}
_VOICE_COLUMNS = {
    "jitter": "jitter_percent",
    "jitter_rap": "jitter_rap_percent",
    "jitter_ppq5": "jitter_ppq5_percent",
    "shimmer": "shimmer_percent",
    "shimmer_db": "shimmer_db",
    "hnr": "hnr_db",
}


def outputs_of(folder: Path, names: Sequence[str], trackers: Sequence[str], plot_format: str) -> list[Output]:
    """List every file that `write_comparison` may write for captures of these `names`."""
    files = {
        "summary.csv": kinds.COMPARISON,
        "pooled.csv": kinds.POOLED_ERRORS,
        "voice.csv": kinds.VOICE_QUALITY,
        "report.html": kinds.COMPARISON_REPORT,
        f"summary.{plot_format}": kinds.FIGURE,
    }
    for name in names:
        files |= {f"tracks/{name}.{tracker}.csv": kinds.PITCH_TRACK for tracker in (*trackers, "reference")}
        files |= {
            f"tracks/{name}.{each}.PointProcess": kinds.POINT_PROCESS for each in ("radar", "microphone")
        }
        files[f"figures/{name}.{plot_format}"] = kinds.FIGURE
    return [(folder / file, kind) for file, kind in files.items()]


def write_comparison(
    folder: Path,
    comparison: Comparison,
    *,
    most: int,
    plot_format: str,
    size: Size | None,
    dpi: float | None,
    overwrite: bool,
) -> None:
    """Write the files of `outputs_of`. Only `most` captures get a figure."""
    from radarspeech.plots import new_figure, plot_comparison, save_figure

    _write_tables(folder, comparison, overwrite)
    for capture in comparison.captures:
        tracks = capture.tracks | ({"reference": capture.reference} if capture.reference else {})
        for name, track in tracks.items():
            write_track(folder / f"tracks/{capture.name}.{name}.csv", track, overwrite=overwrite)
        for name, voice in capture.voices.items():
            write_point_process(
                folder / f"tracks/{capture.name}.{name}.PointProcess", voice, overwrite=overwrite
            )

    def saved(name: str, figure: "Figure") -> str:
        """Write a figure's file, and return it for the page, at the page's own size."""
        save_figure(path := folder / f"{name}.{plot_format}", figure, size=size, dpi=dpi, overwrite=overwrite)
        if (plot_format, size, dpi) == ("png", None, None):
            return pages.data_url(path, media_type="image/png")
        return pages.embedded(partial(save_figure, figure=figure), media_type="image/png")

    overview = new_figure(height=1.2 + 0.6 * len(comparison.trackers))
    plot_comparison(comparison, ax=overview.add_subplot())
    first, *others = comparison.trackers
    drawable = [capture for capture in comparison.scored if capture.sounds]
    details = {
        capture.name: {
            "picture": saved(f"figures/{capture.name}", capture_figure(capture)),
            "sounds": {
                name: pages.embedded_sound(_playable(sound)) for name, sound in capture.sounds.items()
            },
        }
        for capture in pages.spread(drawable, [capture.errors(first).ffe for capture in drawable], most=most)
    }
    pages.write_page(
        folder / "report.html",
        "comparison.html",
        kind=kinds.COMPARISON_REPORT,
        overwrite=overwrite,
        comparison=comparison,
        headings={name: FIGURES[name][1] for name in (*MAIN_FIGURES, "relative_error")},
        first=first,
        differences={other: comparison.difference(other, first) for other in others},
        overview=saved("summary", overview),
        details=details,
    )


def capture_figure(capture: ComparedCapture) -> "Figure":
    """Draw the excerpt of a scored capture: every track over the spectrogram, and the errors of each."""
    from radarspeech.plots import pitch_figure

    assert capture.reference is not None
    vibration = capture.sounds["radar"]
    reference = capture.reference.cut(capture.start, capture.start + vibration.duration, keep_times=True)
    radar = ", simulated radar" if capture.is_simulated else ""
    return pitch_figure(
        {_LABELS.get(name, name): track for name, track in capture.tracks.items()},
        reference=reference,
        vibration=vibration,
        reference_label="reference",
        start=capture.start,
        title=f"{capture.name}{radar}\nReference: {capture.source}",
    )


def _playable(sound: Audio) -> Audio:
    return sound.resampled(max(sound.rate, 8000)).normalized()  # browsers refuse the radar's 2 kHz


def _write_tables(folder: Path, comparison: Comparison, overwrite: bool) -> None:
    write = partial(write_table, overwrite=overwrite)
    rows = comparison.rows()
    write(folder / "summary.csv", list(rows[0]), (row.values() for row in rows), kind=kinds.COMPARISON)
    pooled: list[list[Any]] = [
        [tracker, FIGURES[name][0], *interval, len(comparison.scored)]
        for tracker in comparison.trackers
        for name, interval in comparison.pooled(tracker).items()
    ]
    write(
        folder / "pooled.csv",
        ["tracker", "figure", "value", "low", "high", "captures"],
        pooled,
        kind=kinds.POOLED_ERRORS,
    )
    voices: list[list[Any]] = [
        [capture.name, signal, len(voice.marks), *(getattr(voice, name) for name in _VOICE_COLUMNS)]
        for capture in comparison.captures
        for signal, voice in capture.voices.items()
    ]
    write(
        folder / "voice.csv",
        ["take", "signal", "cycles", *_VOICE_COLUMNS.values()],
        voices,
        kind=kinds.VOICE_QUALITY,
    )
