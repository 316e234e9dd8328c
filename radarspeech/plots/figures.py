"""Making and saving figures."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.errors import RadarSpeechError
from radarspeech.io import kinds
from radarspeech.io.output import atomic_path, output_path

FORMATS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
"""Each with the field of its metadata that names the program."""


def new_figure(*, width: float = 10, height: float = 4) -> Figure:
    """Return a figure, sized in inches, that needs no screen and that pyplot does not keep alive."""
    return Figure(figsize=(width, height), layout="constrained")


def axes_or_new(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new pyplot figure, which ``plt.show()`` will show."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=(10, 4), layout="constrained").add_subplot()


def side_legend(ax: Axes) -> None:
    """Put the legend to the right of the axes, where it hides nothing."""
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small", frameon=False)


def save_figure(path: str | Path, figure: Figure, *, overwrite: bool = False) -> None:
    """Write a figure as PNG, SVG or PDF, by the extension of `path`."""
    suffix = output_path(path).suffix.lower()
    if suffix not in FORMATS:
        raise RadarSpeechError(f"Cannot save a figure as {path}; end the name with {', '.join(FORMATS)}.")
    with atomic_path(path, kinds.FIGURE, overwrite=overwrite) as scratch:
        figure.savefig(scratch, dpi=120, metadata={FORMATS[suffix]: kinds.FIGURE.tag})
