"""Plots of a lip track. Stretches with no lips are shaded grey."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.lips.features import kinetic_features
from radarspeech.plots.figures import axes_or_new, new_figure
from radarspeech.signals import Array, LipTrack


def plot_lips(track: LipTrack, *, ax: Axes | None = None) -> Axes:
    """Plot lip width and height, as shares of the greatest width."""
    ax = _plot_pair(track, kinetic_features(track)[:, :2], "Size / greatest width", ax)
    ax.set_ylim(bottom=0)
    return ax


def plot_lip_rates(track: LipTrack, *, ax: Axes | None = None) -> Axes:
    """Plot how fast lip width and height change."""
    return _plot_pair(track, kinetic_features(track)[:, 2:], "Rate of change (1/s)", ax)


def lips_figure(track: LipTrack, *, title: str = "") -> Figure:
    """Return a figure of the four kinetic features and the tracker's confidence."""
    figure = new_figure(height=6)
    sizes, rates, confidence = figure.subplots(3, sharex=True, height_ratios=(3, 3, 1.4))
    plot_lips(track, ax=sizes).set_title(title, loc="left", parse_math=False)
    plot_lip_rates(track, ax=rates).legend().set_visible(False)
    confidence.plot(track.times, track.confidence, color="0.2")
    confidence.set_ylim(0, 1.05)
    _label(confidence, track, "Confidence")
    for ax in figure.axes:
        ax.label_outer()
    figure.align_ylabels()
    return figure


def _plot_pair(track: LipTrack, values: Array, label: str, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax)
    ax.plot(track.times, values, label=["width", "height"])
    _label(ax, track, label)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False)
    return ax


def _label(ax: Axes, track: LipTrack, label: str) -> None:
    ax.set(xlabel="Time (s)", ylabel=label)
    ax.margins(x=0)
    ax.grid(alpha=0.3)
    if not track.found.all():
        gaps = [(start, end - start) for start, end in track.gaps]
        ax.broken_barh(gaps, (0, 1), transform=ax.get_xaxis_transform(), color="0.85", label="no lips")
