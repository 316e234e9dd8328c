"""``radarspeech pitch``: F0 tracks of captures, and their errors against Praat."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer

from radarspeech.cli.batch import OutputFolder, process_each
from radarspeech.cli.capture_options import Channels, HighestF0, LowestF0, Rate
from radarspeech.cli.outputs import Endings, Overwrite, PlotFormat, outputs_in
from radarspeech.errors import RadarSpeechError, require_file, warn
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs
from radarspeech.signals import Audio, PitchTrack

_DOUBTFUL_ALIGNMENT = 0.1
_WORTH_WORKERS = 500e6  # bytes of captures; less is done by the time that workers have started
_PLOT, _MODES, _VIBRATION = ".pitch.", ".modes.", ".vibration.wav"


def _praat_option(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Comparing with Praat")


def pitch(
    captures: Annotated[list[Path], typer.Argument(help="Radar captures.")],
    output: OutputFolder = Path(),
    method: Annotated[
        Literal["default", "paper"], typer.Option(help="paper is the published tracker.")
    ] = "default",
    fmin: LowestF0 = None,
    fmax: HighestF0 = None,
    plot: Annotated[bool, typer.Option("--plot", help="Also draw NAME.pitch.png.")] = False,
    modes: Annotated[
        bool, typer.Option("--modes", help="Also draw NAME.modes.png: VMD of the loudest moment.")
    ] = False,
    plot_format: PlotFormat = None,
    pitch_tier: Annotated[bool, typer.Option("--pitch-tier", help="Also write NAME.PitchTier.")] = False,
    text_grid: Annotated[
        bool, typer.Option("--text-grid", help="Also write voicing as NAME.TextGrid.")
    ] = False,
    vibration: Annotated[bool, typer.Option("--vibration", help="Also write NAME.vibration.wav.")] = False,
    reference: Annotated[
        Path | None, _praat_option("A microphone recording, a video, or the capture if it has a mic channel.")
    ] = None,
    offset: Annotated[
        float | None, _praat_option("Radar time at which the reference starts; by default it is found.")
    ] = None,
    praat: Annotated[bool, _praat_option("With no reference, run Praat on the demodulated radar.")] = False,
    praat_method: Annotated[Literal["ac", "cc"], _praat_option("Auto- or cross-correlation.")] = "ac",
    voicing_threshold: Annotated[float, _praat_option("As in Praat.")] = 0.45,
    silence_threshold: Annotated[float, _praat_option("As in Praat.")] = 0.03,
    octave_cost: Annotated[float, _praat_option("As in Praat.")] = 0.01,
    octave_jump_cost: Annotated[float, _praat_option("As in Praat.")] = 0.35,
    voiced_unvoiced_cost: Annotated[float, _praat_option("As in Praat.")] = 0.14,
    rate: Rate = None,
    channels: Channels = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", help="Workers; by default every core, from 500 MB of captures."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Track F0 in radar captures, and write NAME.csv for each."""
    from radarspeech.radar.tracker import check_settings

    check_settings(method=method, fmin=fmin, fmax=fmax)
    if reference and (praat or len(captures) > 1):
        raise RadarSpeechError(
            "--reference goes with one capture, and without --praat; run the others apart."
        )
    if offset is not None and not (reference and np.isfinite(offset)):
        raise RadarSpeechError("--offset is the seconds at which the --reference starts; give both.")
    files = [
        (".csv", kinds.PITCH_TRACK, True),
        (".PitchTier", kinds.PITCH_TIER, pitch_tier),
        (".TextGrid", kinds.TEXT_GRID, text_grid),
        (_VIBRATION, kinds.SOUND, vibration),
        (_PLOT + (plot_format or "png"), kinds.FIGURE, plot or (plot_format and not modes)),
        (_MODES + (plot_format or "png"), kinds.FIGURE, modes),
    ]
    job = _Job(
        folder=output,
        endings={ending: kind for ending, kind, wanted in files if wanted},
        overwrite=overwrite,
        reading={"rate": rate, "channels": channels},
        tracking={"method": method, "fmin": fmin, "fmax": fmax},
        praat_settings={
            "method": praat_method,
            "fmin": fmin,
            "fmax": fmax,
            "voicing_threshold": voicing_threshold,
            "silence_threshold": silence_threshold,
            "octave_cost": octave_cost,
            "octave_jump_cost": octave_jump_cost,
            "voiced_unvoiced_cost": voiced_unvoiced_cost,
        },
        reference=reference and require_file(reference),
        offset=offset,
        praat_on_radar=praat,
    )
    outputs = outputs_in(output, [capture.stem for capture in captures], job.endings)
    check_outputs(outputs, inputs=filter(None, [*captures, reference]), overwrite=overwrite)
    if jobs is None:
        jobs = -1 if sum(path.stat().st_size for path in captures if path.is_file()) >= _WORTH_WORKERS else 1
    process_each(job.run, captures, label="Tracking F0", jobs=jobs)


@dataclass(frozen=True)
class _Job:
    """What to do with each capture."""

    folder: Path
    endings: Endings
    overwrite: bool
    reading: dict[str, Any]
    tracking: dict[str, Any]
    praat_settings: dict[str, Any]
    reference: Path | None
    offset: float | None
    praat_on_radar: bool

    def outputs(self, path: Path) -> dict[str, Path]:
        return {ending: self.folder / (path.stem + ending) for ending in self.endings}

    def run(self, path: Path) -> str:
        from radarspeech.io.capture import read_capture
        from radarspeech.io.praat_files import write_pitch_tier, write_text_grid
        from radarspeech.io.tracks import write_track
        from radarspeech.radar.demodulation import demodulate
        from radarspeech.radar.pitch import track_pitch

        outputs = self.outputs(path)
        track = track_pitch(path, **self.tracking, **self.reading)
        write_track(outputs[".csv"], track, overwrite=self.overwrite)
        if ".PitchTier" in outputs:
            write_pitch_tier(outputs[".PitchTier"], track, overwrite=self.overwrite)
        if ".TextGrid" in outputs:
            write_text_grid(outputs[".TextGrid"], track, overwrite=self.overwrite)
        report = f"{path}: {_summary(track)} -> {', '.join(map(str, outputs.values()))}"

        praat_track = None
        if self.reference:
            praat_track, comparison = self._against_reference(path, self.reference, track)
            report += f"\n{comparison}"
        if self.praat_on_radar or any(ending.startswith((_PLOT, _MODES, _VIBRATION)) for ending in outputs):
            vibration = demodulate(read_capture(path, **self.reading))
            if self.praat_on_radar:
                praat_track = self._praat(vibration)
                report += "\n" + _comparison("the demodulated radar", track, praat_track)
            _write_views(outputs, vibration, track, praat_track, overwrite=self.overwrite)
        return report

    def _against_reference(self, path: Path, reference: Path, track: PitchTrack) -> tuple[PitchTrack, str]:
        """Praat's track of the reference, on the radar's clock, and the errors against it."""
        from radarspeech.io.audio import read_audio
        from radarspeech.io.capture import read_capture
        from radarspeech.pipeline.alignment import Alignment, align_pitch

        offset = self.offset
        if not reference.samefile(path):
            microphone = read_audio(reference)
        elif channel := read_capture(path, **self.reading).microphone:
            microphone, offset = channel, offset or 0.0
        else:
            raise RadarSpeechError(f"{path} has no microphone channel; name it, as in --channels i,q,mic.")
        heard = self._praat(microphone)
        alignment = align_pitch(track, heard) if offset is None else Alignment(offset)
        if alignment.confidence is not None and alignment.confidence < _DOUBTFUL_ALIGNMENT:
            warn(f"{reference} fits no one offset well; check that it is this take, or give --offset.")
        moved = replace(heard, times=alignment.radar_time(heard.times))
        shared = moved.times[(moved.times >= track.times[0]) & (moved.times <= track.times[-1])]
        if not len(shared):
            raise RadarSpeechError(
                f"At {alignment}, {reference} does not overlap the capture; check --offset."
            )
        moved = moved.at(shared)
        return moved, _comparison(f"{reference}, {alignment}", track, moved)

    def _praat(self, audio: Audio) -> PitchTrack:
        from radarspeech.praat import praat_pitch

        return praat_pitch(audio, **self.praat_settings)


def _summary(track: PitchTrack) -> str:
    if not track.voiced.any():
        return "no voice found (radarspeech diagnose checks the set-up)"
    return f"{100 * track.voiced.mean():.0f} % voiced, median F0 {np.nanmedian(track.f0):.0f} Hz"


def _comparison(source: str, track: PitchTrack, praat_track: PitchTrack) -> str:
    from radarspeech.metrics import compare_pitch

    return f"Against Praat on {source}:\n{compare_pitch(track, praat_track)}"


def _write_views(
    outputs: dict[str, Path],
    vibration: Audio,
    track: PitchTrack,
    praat_track: PitchTrack | None,
    *,
    overwrite: bool,
) -> None:
    for ending, path in outputs.items():
        if ending == _VIBRATION:
            from radarspeech.io.audio import write_audio

            # The vibration is a thousandth of full scale, and many players refuse a rate of 2 kHz.
            write_audio(path, vibration.resampled(8000).normalized(), overwrite=overwrite)
        elif ending.startswith((_PLOT, _MODES)):
            from radarspeech.plots.figures import new_figure, save_figure
            from radarspeech.plots.radar import plot_modes_around, plot_pitch

            figure = new_figure()
            if ending.startswith(_PLOT):
                plot_pitch(track, reference=praat_track, vibration=vibration, ax=figure.add_subplot())
            else:
                plot_modes_around(vibration, time=track.times[track.level.argmax()], ax=figure.add_subplot())
            save_figure(path, figure, overwrite=overwrite)
