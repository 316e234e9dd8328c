"""``radarspeech resynthesize`` and ``synthesize``: the synthesizer on its own."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from radarspeech.cli import terminal
from radarspeech.cli.batch import Jobs, OutputFolder, process_each
from radarspeech.cli.extra_outputs import PraatFiles, Tracks, track_endings, write_tracks
from radarspeech.io.output import refuse_overwriting, refuse_recordings


def resynthesize(
    recordings: Annotated[list[Path], typer.Argument(help="Microphone recordings, or videos with sound.")],
    output: OutputFolder = Path("resynthesized"),
    tracks: Tracks = False,
    praat: PraatFiles = False,
    fmin: Annotated[float, typer.Option(help="Lowest F0 in hertz.")] = 60,
    fmax: Annotated[float, typer.Option(help="Highest F0 in hertz.")] = 450,
    jobs: Jobs = -1,
) -> None:
    """Analyse speech to the synthesizer's controls, and speak it again as NAME.wav."""
    endings = [".wav", *track_endings(csv=tracks, praat=praat)]
    outputs = [output / (path.stem + ending) for path in recordings for ending in endings]
    refuse_overwriting(outputs, recordings)
    refuse_recordings(outputs)
    speak = partial(_resynthesize, folder=output, endings=endings, fmin=fmin, fmax=fmax)
    process_each(speak, recordings, label="Resynthesizing", jobs=jobs)


def synthesize(
    pitch: Annotated[Path, typer.Argument(help="CSV with time_s and f0_hz.")],
    formants: Annotated[Path, typer.Argument(help="CSV with time_s, f1_hz, f2_hz and so on.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The WAV file to write.")],
) -> None:
    """Speak a pair of tracks, such as edited ones from 'recover --tracks'."""
    from radarspeech.io.audio import write_audio
    from radarspeech.io.tracks import read_formants, read_pitch
    from radarspeech.vocoder import synthesizer

    refuse_overwriting([output], [pitch, formants])
    refuse_recordings([output])
    write_audio(output, synthesizer.synthesize(read_pitch(pitch), read_formants(formants)))
    terminal.say(f"Wrote {output}")


def _resynthesize(path: Path, *, folder: Path, endings: list[str], fmin: float, fmax: float) -> str:
    from radarspeech.io.audio import read_audio, write_audio
    from radarspeech.vocoder import synthesizer
    from radarspeech.vocoder.analysis import analyze

    audio = read_audio(path)
    pitch, formants = analyze(audio, fmin=fmin, fmax=fmax)
    outputs = {ending: folder / (path.stem + ending) for ending in endings}
    write_audio(outputs[".wav"], synthesizer.synthesize(pitch, formants, duration=audio.duration))
    write_tracks(outputs, pitch, formants)
    return f"{path} -> {outputs['.wav']}"
