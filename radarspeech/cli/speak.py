"""``radarspeech resynthesize`` and ``synthesize``: the synthesizer on its own."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from radarspeech.cli import terminal
from radarspeech.cli.batch import Jobs, OutputFolder, process_each
from radarspeech.cli.capture_options import HighestF0, LowestF0
from radarspeech.cli.outputs import (
    Endings,
    Overwrite,
    PraatFiles,
    Tracks,
    outputs_in,
    track_endings,
    write_tracks,
)
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs


def resynthesize(
    recordings: Annotated[list[Path], typer.Argument(help="Microphone recordings, or videos with sound.")],
    output: OutputFolder = Path("resynthesized"),
    tracks: Tracks = False,
    praat: PraatFiles = False,
    fmin: LowestF0 = None,
    fmax: HighestF0 = None,
    jobs: Jobs = -1,
    overwrite: Overwrite = False,
) -> None:
    """Analyse speech to the synthesizer's controls, and speak it again as NAME.wav."""
    endings = {".wav": kinds.SOUND} | track_endings(csv=tracks, praat=praat)
    outputs = outputs_in(output, [path.stem for path in recordings], endings)
    check_outputs(outputs, inputs=recordings, overwrite=overwrite)
    speak = partial(_resynthesize, folder=output, endings=endings, overwrite=overwrite, fmin=fmin, fmax=fmax)
    process_each(speak, recordings, label="Resynthesizing", jobs=jobs)


def synthesize(
    pitch: Annotated[Path, typer.Argument(help="CSV with time_s and f0_hz.")],
    formants: Annotated[Path, typer.Argument(help="CSV with time_s, f1_hz, f2_hz and so on.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The WAV file to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Speak a pair of tracks, such as edited ones from 'recover --tracks'."""
    from radarspeech.io.audio import write_audio
    from radarspeech.io.tracks import read_formants, read_pitch
    from radarspeech.vocoder import synthesizer

    check_outputs([(output, kinds.SOUND)], inputs=[pitch, formants], overwrite=overwrite)
    write_audio(
        output, synthesizer.synthesize(read_pitch(pitch), read_formants(formants)), overwrite=overwrite
    )
    terminal.say(f"Wrote {output}")


def _resynthesize(
    path: Path, *, folder: Path, endings: Endings, overwrite: bool, fmin: float | None, fmax: float | None
) -> str:
    from radarspeech.io.audio import read_audio, write_audio
    from radarspeech.vocoder import synthesizer
    from radarspeech.vocoder.analysis import analyze

    audio = read_audio(path)
    pitch, formants = analyze(audio, fmin=fmin, fmax=fmax)
    outputs = {ending: folder / (path.stem + ending) for ending in endings}
    write_audio(
        outputs[".wav"], synthesizer.synthesize(pitch, formants, duration=audio.duration), overwrite=overwrite
    )
    write_tracks(outputs, pitch, formants, overwrite=overwrite)
    return f"{path} -> {outputs['.wav']}"
