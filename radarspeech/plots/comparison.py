"""Trackers side by side, over many captures."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from radarspeech.plots.figures import axes_or_new
from radarspeech.plots.style import label, series

if TYPE_CHECKING:
    from radarspeech.evaluation.comparison import Comparison


def plot_comparison(comparison: "Comparison", *, ax: Axes | None = None) -> Axes:
    """Draw each tracker's F0 frame error: a ring for each capture, and below them the pooled figure."""
    ax = axes_or_new(ax)
    for row, tracker in enumerate(comparison.trackers):
        colour, (value, low, high) = series(row)["color"], comparison.pooled(tracker)["ffe"]
        each = [result.errors(tracker).ffe for result in comparison.scored]
        heights = row - 0.18 + np.linspace(-0.1, 0.1, len(each))
        ax.plot(each, heights, "o", color=colour, fillstyle="none", markersize=4, markeredgewidth=0.7)
        ax.errorbar(value, row + 0.18, xerr=[[value - low], [high - value]], fmt="s", color=colour, capsize=3)
    ax.set_yticks(range(len(comparison.trackers)), list(comparison.trackers), parse_math=False)
    ax.set(ylim=(len(comparison.trackers) - 0.5, -0.5), xlim=(0, None))
    radar = ", simulated radar" if comparison.is_simulated else ""
    label(ax, f"Each capture, and all with a 95 % interval{radar}", x="F0 frame error (%)", y="Tracker")
    ax.grid(False, axis="y")
    return ax
