"""Plots of a lip track. Stretches with no lips are shaded grey."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.lips.features import kinetic_features
from radarspeech.plots.figures import axes_or_new, new_figure
from radarspeech.plots.style import SHADE, label, series, set_title, side_legend
from radarspeech.signals import Array, LipTrack


def plot_lips(track: LipTrack, *, ax: Axes | None = None) -> Axes:
    """Plot lip width and height, as shares of the greatest width."""
    ax = _plot_pair(track, kinetic_features(track)[:, :2], "Lip size", "Share of\ngreatest width", ax)
    ax.set_ylim(bottom=0)
    return ax


def plot_lip_rates(track: LipTrack, *, ax: Axes | None = None) -> Axes:
    """Plot how fast lip width and height change."""
    return _plot_pair(track, kinetic_features(track)[:, 2:], "Lip speed", "Rate of\nchange (1/s)", ax)


def lips_figure(track: LipTrack, *, title: str = "") -> Figure:
    """Return a figure of the four kinetic features and the tracker's confidence."""
    figure = new_figure(height=6)
    sizes, rates, confidence = figure.subplots(3, sharex=True, height_ratios=(3, 3, 1.4))
    set_title(sizes, title and f"{title}: lip size")
    plot_lips(track, ax=sizes)
    plot_lip_rates(track, ax=rates)
    confidence.plot(track.times, track.confidence, color="0.2")
    confidence.set_ylim(0, 1.05)
    _label(confidence, track, "", "Confidence")
    for ax in figure.axes:
        ax.label_outer()
    figure.align_ylabels()
    return figure


def _plot_pair(track: LipTrack, values: Array, title: str, unit: str, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax)
    for index, name in enumerate(("width", "height")):
        ax.plot(track.times, values[:, index], label=name, **series(index))
    _label(ax, track, title, unit)
    side_legend(ax)
    return ax


def _label(ax: Axes, track: LipTrack, title: str, unit: str) -> None:
    label(ax, title, y=unit)
    ax.margins(x=0)
    if not track.found.all():
        gaps = [(start, end - start) for start, end in track.gaps]
        ax.broken_barh(gaps, (0, 1), transform=ax.get_xaxis_transform(), color=SHADE, label="no lips")
