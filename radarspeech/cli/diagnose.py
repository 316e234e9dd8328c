"""``radarspeech diagnose``: what is wrong with a radar set-up, and what to do about it."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from radarspeech.cli import terminal
from radarspeech.cli.capture_options import Channels, Rate
from radarspeech.cli.outputs import Dpi, Overwrite, PlotSize, saving_options, those_given
from radarspeech.errors import RadarSpeechError
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs

_HEADER = ["time_s", "displacement_m"]


def diagnose(
    capture: Annotated[Path, typer.Argument(help="A radar capture, best with speech and some pauses.")],
    plot: Annotated[
        Path | None, typer.Option(help="Draw the I/Q plot and the spectrogram in this PNG, SVG or PDF file.")
    ] = None,
    displacement: Annotated[
        Path | None, typer.Option(help="Write the motion in metres to this CSV file; DC-coupled only.")
    ] = None,
    carrier: Annotated[
        float, typer.Option(help="The radar's frequency in hertz, for --displacement.")
    ] = 24e9,
    rate: Rate = None,
    channels: Channels = None,
    plot_size: PlotSize = None,
    dpi: Dpi = None,
    overwrite: Overwrite = False,
) -> None:
    """Check a capture for noise, hum, clipping, bad wiring, gating, dropouts, gaps and I/Q imbalance."""
    from radarspeech.radar import diagnosis

    saving = saving_options(plot_size, dpi, any_figure=plot)
    outputs = those_given((plot, kinds.FIGURE), (displacement, kinds.DISPLACEMENT))
    check_outputs(outputs, inputs=[capture], overwrite=overwrite)
    if displacement and displacement.suffix.lower() != ".csv":
        raise RadarSpeechError(f"--displacement {displacement}: end the name with .csv.")
    result = diagnosis.diagnose(capture, rate=rate, channels=channels)
    terminal.say(str(result))
    if plot:
        from radarspeech.plots.figures import new_figure, save_figure
        from radarspeech.plots.radar import plot_diagnosis

        save_figure(plot, plot_diagnosis(result, figure=new_figure(width=12)), **saving, overwrite=overwrite)
    if displacement:
        from radarspeech.io.tables import write_table
        from radarspeech.radar.displacement import measure_displacement

        try:
            motion = measure_displacement(result.capture, carrier_hz=carrier)
        except RadarSpeechError as error:
            raise RadarSpeechError(f"{capture}: {error}") from error
        rows = map(np.ndarray.tolist, np.c_[motion.times, motion.samples])
        write_table(displacement, _HEADER, rows, kind=kinds.DISPLACEMENT, overwrite=overwrite)
