"""``radarspeech simulate``: radar captures made from speech recordings."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import typer

from radarspeech.cli.batch import Jobs, OutputFolder, process_each
from radarspeech.errors import RadarSpeechError
from radarspeech.io.output import refuse_overwriting


def simulate(
    recordings: Annotated[list[Path], typer.Argument(help="Speech recordings, or videos with sound.")],
    output: OutputFolder = Path(),
    condition: Annotated[str, typer.Option(help="bench, jack, hum, moving or faint.")] = "jack",
    kind: Annotated[
        Literal["speech", "accelerometer", "displacement"], typer.Option(help="What was recorded.")
    ] = "speech",
    snr_db: Annotated[float | None, typer.Option(help="Instead of the condition's own.")] = None,
    hum_db: Annotated[float | None, typer.Option(help="Instead of the condition's own.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Draws the motion, the hum and the noise.")] = 0,
    jobs: Jobs = -1,
) -> None:
    """Simulate what a radar would capture: writes NAME.radar.wav, and the true F0 as NAME.truth.csv."""
    from radarspeech.io.audio import read_audio
    from radarspeech.io.capture import write_capture
    from radarspeech.io.tracks import write_track
    from radarspeech.radar import simulation

    scene = simulation.named_scene(condition)
    scene = replace(
        scene,
        snr_db=scene.snr_db if snr_db is None else snr_db,
        hum_db=scene.hum_db if hum_db is None else hum_db,
    )

    def outputs(path: Path) -> tuple[Path, Path]:
        take = path.stem.removesuffix(".mic")
        return output / f"{take}.radar.wav", output / f"{take}.truth.csv"

    def run(path: Path) -> str:
        capture, truth = outputs(path)
        if capture.exists():
            raise RadarSpeechError(
                f"{capture} exists and may be a real capture; delete it, or use another -o."
            )
        rng = np.random.default_rng([seed, *capture.name.encode(errors="replace")])
        result = simulation.simulate(read_audio(path), scene=scene, kind=kind, rng=rng)
        write_track(truth, result.pitch)
        write_capture(capture, result.capture)
        return f"{path} -> {capture}, {truth}"

    refuse_overwriting([path for recording in recordings for path in outputs(recording)], recordings)
    process_each(run, recordings, label="Simulating", jobs=jobs)
