"""Making and saving figures."""

from io import BytesIO
from pathlib import Path
from types import NoneType

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.io import kinds
from radarspeech.io.output import atomic_path, output_path
from radarspeech.plots.sizes import DPI, Size, check_size

FORMATS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
"""Each with the field of its metadata that names the program."""


def new_figure(*, width: float = 9, height: float = 3.6) -> Figure:
    """Return a figure, sized in inches, that needs no screen and that pyplot does not keep alive."""
    check_size((width, height), None)
    return _ShownFigure(figsize=(width, height), layout="constrained")


def axes_or_new(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new pyplot figure, which ``plt.show()`` will show."""
    require_type("ax", ax, Axes, NoneType)
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=(9, 3.6), layout="constrained").add_subplot()


def save_figure(
    path: str | Path,
    figure: Figure | Axes,
    *,
    size: Size | None = None,
    dpi: float | None = None,
    overwrite: bool = False,
) -> None:
    """Write a figure.

    Parameters
    ----------
    path : str or Path
        Ends in ``.png``, ``.svg`` or ``.pdf``.
    figure : Figure, or Axes in one
        As any function here returns.
    size : (float, float), optional
        Width and height in inches. Text keeps its size in points, so give the size at which it is printed.
    dpi : float, optional
        Pixels per inch of a PNG file, and of a spectrogram in the others; by default 150.
    overwrite : bool
        Replace a file even if it is no earlier figure.

    Examples
    --------
    >>> rs.plots.save_figure("f0.pdf", rs.plots.plot(rs.PitchTrack([0, 1], [110, 140])), size=(3.5, 2.2))
    """
    require_type("figure", figure, Figure, Axes)
    check_size(size, dpi)
    suffix = output_path(path).suffix.lower()
    if suffix not in FORMATS:
        raise RadarSpeechError(f"Cannot save a figure as {path}; end the name with {', '.join(FORMATS)}.")
    whole = figure if isinstance(figure, Figure) else figure.figure.figure
    own_size = tuple(whole.get_size_inches())
    with (
        atomic_path(path, kinds.FIGURE, overwrite=overwrite) as scratch,
        matplotlib.rc_context({"pdf.fonttype": 42}),  # publishers refuse the default, Type 3
    ):
        try:
            whole.set_size_inches(own_size if size is None else size, forward=False)
            whole.savefig(scratch, dpi=dpi or DPI, metadata={FORMATS[suffix]: kinds.FIGURE.tag})
        finally:
            whole.set_size_inches(own_size, forward=False)


class _ShownFigure(Figure):
    """IPython draws a plain figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png")
        return picture.getvalue()
