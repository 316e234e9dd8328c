"""One look for every plot. Series differ in dash or width as well as in colour, so they survive grey print.

Nothing here changes matplotlib's settings: fonts and their sizes stay the user's to choose.
"""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.patheffects import withStroke

# Okabe and Ito's colours, which stay apart in the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7")
REFERENCE: dict[str, Any] = {
    "color": "#FBD88C",
    "linewidth": 5,
    "solid_capstyle": "round",
    "zorder": 1.9,
    "path_effects": [withStroke(linewidth=5.9, foreground="#7A5200")],
}
"""A broad pale band, within which a right estimate lies. Its edge shows against a grey spectrogram."""
SHADE = "0.85"

_DASHES = ("-", (0, (4, 1.2)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2.5, 2)))


def series(index: int) -> dict[str, Any]:
    """Return the colour and dash of a line."""
    index %= len(COLOURS)
    return {"color": COLOURS[index], "linestyle": _DASHES[index], "linewidth": 1.4}


def label(ax: Axes, title: str, *, x: str = "Time (s)", y: str, grid: bool = True) -> None:
    """Name the axes, and give them a title unless they have one."""
    ax.set(xlabel=x, ylabel=y)
    set_title(ax, ax.get_title() or title)
    ax.spines[["top", "right"]].set_visible(bool(ax.images))
    ax.set_axisbelow(True)
    if grid and not ax.images:
        ax.grid(color="0.9", linewidth=0.6)


def set_title(ax: Axes, title: str) -> None:
    """Set a title, which may be a user's text."""
    ax.set_title(title, fontsize="medium", parse_math=False)


def side_legend(ax: Axes) -> None:
    """Put the legend to the right of the axes, where it hides nothing, or in two rows on a spectrogram."""
    place: dict[str, Any] = (
        {
            "loc": "upper right",
            "ncols": (len(ax.get_legend_handles_labels()[1]) + 1) // 2,
            "framealpha": 0.9,
            "columnspacing": 1,
        }
        if ax.child_axes
        else {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False}
    )
    for text in ax.legend(fontsize="small", **place).texts:
        text.set_parse_math(False)


def colour_bar(ax: Axes, image: ScalarMappable, unit: str) -> Axes:
    """Put a scale beside the axes. It takes none of their width, so stacked panels stay in line."""
    bar = ax.inset_axes((1.015, 0, 0.02, 1))
    ax.figure.colorbar(image, cax=bar, label=unit)
    return bar
