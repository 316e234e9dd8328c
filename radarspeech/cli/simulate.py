"""``radarspeech simulate``: radar captures made from speech recordings."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import typer

from radarspeech.cli.batch import Jobs, OutputFolder, process_each
from radarspeech.cli.outputs import Overwrite, outputs_in
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs

_ENDINGS = {".radar.wav": kinds.SIMULATED_CAPTURE, ".truth.csv": kinds.PITCH_TRACK}


def simulate(
    recordings: Annotated[list[Path], typer.Argument(help="Speech recordings, or videos with sound.")],
    output: OutputFolder = Path(),
    condition: Annotated[str, typer.Option(help="bench, jack, hum, moving, jaw or faint.")] = "jack",
    kind: Annotated[
        Literal["speech", "accelerometer", "displacement"], typer.Option(help="What was recorded.")
    ] = "speech",
    snr_db: Annotated[float | None, typer.Option(help="Instead of the condition's own.")] = None,
    hum_db: Annotated[float | None, typer.Option(help="Instead of the condition's own.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Draws the motion, the hum and the noise.")] = 0,
    jobs: Jobs = -1,
    overwrite: Overwrite = False,
) -> None:
    """Simulate what a radar would capture: writes NAME.radar.wav, and the true F0 as NAME.truth.csv."""
    from radarspeech.io.audio import read_audio, write_wav
    from radarspeech.io.tracks import write_track
    from radarspeech.radar import simulation

    scene = simulation.named_scene(condition)
    scene = replace(
        scene,
        snr_db=scene.snr_db if snr_db is None else snr_db,
        hum_db=scene.hum_db if hum_db is None else hum_db,
    )

    names = [path.stem.removesuffix(".mic") for path in recordings]
    check_outputs(outputs_in(output, names, _ENDINGS), inputs=recordings, overwrite=overwrite)

    def run(path: Path) -> str:
        capture, truth = (output / (path.stem.removesuffix(".mic") + ending) for ending in _ENDINGS)
        rng = np.random.default_rng([seed, *capture.name.encode(errors="replace")])
        result = simulation.simulate(read_audio(path), scene=scene, kind=kind, rng=rng)
        write_track(truth, result.pitch, overwrite=overwrite)
        iq = np.array([result.capture.samples.real, result.capture.samples.imag], np.float32)
        write_wav(capture, iq, result.capture.rate, kind=kinds.SIMULATED_CAPTURE, overwrite=overwrite)
        return f"{path} -> {capture}, {truth}"

    process_each(run, recordings, label="Simulating", jobs=jobs)
