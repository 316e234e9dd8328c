"""F0 tracks beside a reference, their errors, and glottal cycles."""

from collections.abc import Mapping
from types import NoneType
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.metrics import CLOSE_CENTS, compare_pitch
from radarspeech.plots.figures import axes_or_new, new_figure
from radarspeech.plots.style import COLOURS, REFERENCE, label, series, set_title, side_legend
from radarspeech.plots.waveforms import plot_spectrogram, plot_waveform
from radarspeech.signals import Array, Audio, PitchTrack, VoiceQuality
from radarspeech.signals.voice import LONGEST_PERIOD

_CENTS_SHOWN = 100


def plot_pitch(
    track: PitchTrack | Mapping[str, PitchTrack],
    *,
    reference: PitchTrack | None = None,
    vibration: Audio | None = None,
    reference_label: str = "Praat",
    start: float = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw F0 on a scale that fits the bulk of the frames. The others are triangles at its edges.

    Parameters
    ----------
    track : PitchTrack, or several by name
        Each is a thin line.
    reference : PitchTrack, optional
        On the same clock; a broad band.
    vibration : Audio, optional
        Its spectrogram lies behind.
    reference_label : str
        Says in the legend where the reference came from.
    start : float
        The time of the vibration's first sample, in seconds.
    ax : Axes, optional
        By default those of a new figure.

    Returns
    -------
    Axes
    """
    tracks = _by_name(track)
    require_type("reference", reference, PitchTrack, NoneType)
    ax = axes_or_new(ax)
    title = ax.get_title() or "Fundamental frequency"
    low, high = _usual_range([next(iter(tracks.values())), *filter(None, [reference])])
    if vibration is not None:
        plot_spectrogram(vibration, start=start, pale=True, ax=ax)
        low, high = 0.75 * low, high + 0.5 * (high - 0.75 * low)  # with room for the legend
    if reference is not None:
        _draw(ax, reference, low, high, label=reference_label, **REFERENCE)
    for index, (name, each) in enumerate(tracks.items()):
        _draw(ax, each, low, high, label=name, zorder=3 - index / 100, **series(index))
    ax.set_ylim(low, high)
    label(ax, title, y="F0 (Hz)" if vibration is None else "Frequency (Hz)")
    set_title(ax, title)
    if reference is not None or len(tracks) > 1:
        side_legend(ax)
    return ax


def plot_f0(track: PitchTrack, *, reference: PitchTrack, ax: Axes | None = None) -> Axes:
    """Draw the radar's F0 against Praat's, as in the paper's Figure 8."""
    return plot_pitch(track, reference=reference, ax=ax)


def plot_pitch_errors(
    track: PitchTrack, *, reference: PitchTrack, colour: str = COLOURS[0], ax: Axes | None = None
) -> Axes:
    """Draw each frame's error in cents, with the frames of wrong voicing in rows above and below."""
    errors, ax = compare_pitch(track, reference), axes_or_new(ax)
    times, track = reference.times, track.at(reference.times)
    cents = 1200 * np.log2(track.f0 / reference.f0)
    ax.axhspan(-CLOSE_CENTS, CLOSE_CENTS, color="0.93", linewidth=0)
    ax.plot(times, np.where(np.abs(cents) <= _CENTS_SHOWN, cents, np.nan), ".", color=colour, markersize=3)
    _mark_outliers(ax, times, cents, -_CENTS_SHOWN, _CENTS_SHOWN, color=colour, markersize=3.5)
    row = 1.55 * _CENTS_SHOWN
    for height, wrong in ((row, track.voiced & ~reference.voiced), (-row, reference.voiced & ~track.voiced)):
        ax.plot(times[wrong], np.full(wrong.sum(), height), "|", color="black", markersize=6)
    ax.set_yticks(
        [-row, -_CENTS_SHOWN, 0, _CENTS_SHOWN, row], ["missed", "\N{MINUS SIGN}100", "0", "100", "added"]
    )
    ax.tick_params(axis="y", labelsize="small")
    ax.set_ylim(-1.2 * row, 1.2 * row)
    label(ax, f"FFE {errors.ffe:.1f} %", y="Error\n(cents)", grid=False)
    return ax


def pitch_figure(
    track: PitchTrack | Mapping[str, PitchTrack],
    *,
    reference: PitchTrack | None = None,
    vibration: Audio | None = None,
    reference_label: str = "Praat",
    start: float = 0,
    title: str = "",
) -> Figure:
    """Return `plot_pitch` above a panel of errors for each track, if there is a reference."""
    tracks = _by_name(track)
    scored = tracks if reference else {}
    figure = new_figure(height=3.4 + 1.25 * len(scored))
    top, *panels = figure.subplots(
        1 + len(scored), sharex=True, squeeze=False, height_ratios=[2.8] + [1] * len(scored)
    )[:, 0]
    set_title(top, title)
    plot_pitch(
        tracks, reference=reference, vibration=vibration, reference_label=reference_label, start=start, ax=top
    )
    for index, (ax, name) in enumerate(zip(panels, scored, strict=True)):
        assert reference is not None
        plot_pitch_errors(tracks[name], reference=reference, colour=series(index)["color"], ax=ax)
        set_title(ax, f"{name}: {ax.get_title()}")
    for ax in figure.axes[:-1]:
        ax.set_xlabel("")
    figure.align_ylabels()
    return figure


def plot_cycles(quality: VoiceQuality, *, vibration: Audio | None = None, ax: Axes | None = None) -> Axes:
    """Draw the cycle marks on the vibration or, without one, the length of each period."""
    require_type("quality", quality, VoiceQuality)
    ax, marks = axes_or_new(ax), quality.marks
    title = f"Glottal cycles: jitter {quality.jitter:.2f} %, shimmer {quality.shimmer:.1f} %"
    if vibration is None:
        periods = np.diff(marks)
        ax.plot(marks[1:], np.where(periods <= LONGEST_PERIOD, 1000 * periods, np.nan), ".", color=COLOURS[0])
        label(ax, title, y="Period (ms)")
    else:
        set_title(ax, ax.get_title() or title)
        plot_waveform(vibration, ax=ax)
        heights = np.interp(marks, vibration.times, vibration.samples)
        ax.plot(marks, heights, "o", color=COLOURS[1], markersize=3.5)
    return ax


def _by_name(track: PitchTrack | Mapping[str, PitchTrack]) -> Mapping[str, PitchTrack]:
    tracks = track if isinstance(track, Mapping) else {"radar": track}
    if not tracks:
        raise RadarSpeechError("There is no track to draw; give one or more.")
    for each in tracks.values():
        require_type("track", each, PitchTrack)
    return tracks


def _usual_range(tracks: list[PitchTrack]) -> tuple[float, float]:
    """Hertz that hold every frame but strays, such as the hiss that Praat takes for a high voice."""
    octaves = np.log2(np.concatenate([track.f0[track.voiced] for track in tracks]))
    if not len(octaves):
        return 60.0, 300.0
    low, high = np.quantile(octaves, [0.1, 0.9])
    reach = max(high - low, 0.3)
    usual = 2 ** octaves[(octaves >= low - reach) & (octaves <= high + reach)]
    return 0.95 * usual.min(), 1.05 * usual.max()


def _draw(ax: Axes, track: PitchTrack, low: float, high: float, **style: Any) -> None:
    shown = np.where((track.f0 >= low) & (track.f0 <= high), track.f0, np.nan)
    found = np.pad(np.isfinite(shown), 1)
    alone = found[1:-1] & ~found[:-2] & ~found[2:]  # a line of one point is not drawn
    ax.plot(track.times, shown, **style)
    dot = {
        "color": style["color"],
        "markersize": style["linewidth"],
        "path_effects": style.get("path_effects", []),
    }
    if alone.any():
        ax.plot(track.times[alone], shown[alone], "o", zorder=style["zorder"], **dot)
    _mark_outliers(ax, track.times, track.f0, low, high, **dot | {"markersize": 3})


def _mark_outliers(ax: Axes, times: Array, values: Array, low: float, high: float, **style: Any) -> None:
    inset = (high - low) / 50
    for beyond, edge, marker in ((values < low, low + inset, "v"), (values > high, high - inset, "^")):
        if beyond.any():
            ax.plot(times[beyond], np.full(beyond.sum(), edge), marker, **style)
