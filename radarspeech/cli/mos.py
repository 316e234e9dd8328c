"""``radarspeech mos``: mean opinion scores from the files of a listening test."""

from dataclasses import astuple, fields
from math import isnan
from pathlib import Path
from typing import Annotated

import typer

from radarspeech.cli import terminal
from radarspeech.cli.evaluate import Scores
from radarspeech.cli.outputs import Dpi, Overwrite, PlotSize, saving_options, those_given
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs


def mos(
    ratings: Annotated[list[Path], typer.Argument(help="CSV files that the listening test saved.")],
    output: Scores = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the scores in this PNG, SVG or PDF file.")] = None,
    scale: Annotated[
        int | None, typer.Option(min=4, max=5, help="Points of the scale, for files that do not say.")
    ] = None,
    plot_size: PlotSize = None,
    dpi: Dpi = None,
    overwrite: Overwrite = False,
) -> None:
    """Turn listeners' ratings into mean opinion scores with 95 % intervals."""
    from radarspeech.evaluation.opinions import Opinion, mean_opinion_scores, read_ratings
    from radarspeech.io.tables import write_table

    saving = saving_options(plot_size, dpi, any_figure=plot)
    outputs = those_given((output, kinds.OPINIONS), (plot, kinds.FIGURE))
    check_outputs(outputs, inputs=ratings, overwrite=overwrite)
    opinions = mean_opinion_scores(read_ratings(ratings, scale=scale))
    terminal.table(
        ["condition", "score", "95 % interval", "listeners", "ratings"],
        (
            [name, f"{o.mean:.2f} of {o.scale}", _interval(o.low, o.high), str(o.listeners), str(o.ratings)]
            for name, o in opinions.items()
        ),
    )
    if min(opinion.listeners for opinion in opinions.values()) < 2:
        terminal.warning("With one listener, an interval says nothing of how others would rate.")
    if output:
        header = ["condition", *(field.name for field in fields(Opinion))]
        write_table(
            output,
            header,
            ([name, *astuple(opinion)] for name, opinion in opinions.items()),
            kind=kinds.OPINIONS,
            overwrite=overwrite,
        )
    if plot:
        from radarspeech.plots.figures import new_figure, save_figure
        from radarspeech.plots.scores import plot_opinions

        figure = new_figure(width=7, height=1 + 0.5 * len(opinions))
        plot_opinions(opinions, ax=figure.add_subplot())
        save_figure(plot, figure, **saving, overwrite=overwrite)


def _interval(low: float, high: float) -> str:
    return "-" if isnan(low) else f"{low:.2f} to {high:.2f}"
