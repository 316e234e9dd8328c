"""``radarspeech pitch``: F0 tracks of captures, and their errors against Praat."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer

from radarspeech.cli.batch import OutputFolder, process_each
from radarspeech.cli.capture_options import Channels, HighestF0, LowestF0, Rate
from radarspeech.cli.outputs import Dpi, Endings, Overwrite, PlotFormat, PlotSize, outputs_in, saving_options
from radarspeech.cli.praat_options import PraatMethod, PraatSetting, ReferenceOffset, praat_option
from radarspeech.errors import RadarSpeechError, require_file, warn
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs
from radarspeech.signals import Audio, PitchTrack

_WORTH_WORKERS = 500e6  # bytes of captures; less is done by the time that workers have started
_PLOT, _MODES, _VIBRATION, _CYCLES = ".pitch.", ".modes.", ".vibration.wav", ".PointProcess"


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
    plot_size: PlotSize = None,
    dpi: Dpi = None,
    pitch_tier: Annotated[bool, typer.Option("--pitch-tier", help="Also write NAME.PitchTier.")] = False,
    text_grid: Annotated[
        bool, typer.Option("--text-grid", help="Also write voicing as NAME.TextGrid.")
    ] = False,
    vibration: Annotated[bool, typer.Option("--vibration", help="Also write NAME.vibration.wav.")] = False,
    cycles: Annotated[
        bool,
        typer.Option("--cycles", help="Also print jitter, shimmer and HNR, and write NAME.PointProcess."),
    ] = False,
    reference: Annotated[
        Path | None,
        praat_option("A microphone, a video, an F0 track, or the capture if it has a mic channel."),
    ] = None,
    offset: ReferenceOffset = None,
    praat: Annotated[
        bool,
        praat_option("With no reference, run Praat on the demodulated radar.", "--praat-on-radar", "--praat"),
    ] = False,
    praat_method: PraatMethod = "ac",
    voicing_threshold: PraatSetting = 0.45,
    silence_threshold: PraatSetting = 0.03,
    octave_cost: PraatSetting = 0.01,
    octave_jump_cost: PraatSetting = 0.35,
    voiced_unvoiced_cost: PraatSetting = 0.14,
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
            "--reference goes with one capture, and without --praat-on-radar; 'compare' does a folder."
        )
    if offset is not None and not (reference and np.isfinite(offset)):
        raise RadarSpeechError("--offset is the seconds at which the --reference starts; give both.")
    files = [
        (".csv", kinds.PITCH_TRACK, True),
        (".PitchTier", kinds.PITCH_TIER, pitch_tier),
        (".TextGrid", kinds.TEXT_GRID, text_grid),
        (_CYCLES, kinds.POINT_PROCESS, cycles),
        (_VIBRATION, kinds.SOUND, vibration),
        (_PLOT + (plot_format or "png"), kinds.FIGURE, plot or (plot_format and not modes)),
        (_MODES + (plot_format or "png"), kinds.FIGURE, modes),
    ]
    job = _Job(
        folder=output,
        endings={ending: kind for ending, kind, wanted in files if wanted},
        overwrite=overwrite,
        saving=saving_options(plot_size, dpi, any_figure=plot or modes or plot_format),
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
    saving: dict[str, Any]
    reading: dict[str, Any]
    tracking: dict[str, Any]
    praat_settings: dict[str, Any]
    reference: Path | None
    offset: float | None
    praat_on_radar: bool

    def outputs(self, path: Path) -> dict[str, Path]:
        return {ending: self.folder / (path.stem + ending) for ending in self.endings}

    def run(self, path: Path) -> str:
        from radarspeech.io.praat_files import write_pitch_tier, write_point_process, write_text_grid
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

        if _CYCLES in outputs:
            from radarspeech.radar.voice_quality import voice_quality

            quality = voice_quality(path, pitch=track, **self.reading)
            write_point_process(outputs[_CYCLES], quality, overwrite=self.overwrite)
            report += f"\n{quality}"

        reference, source, vibration = None, "", None
        if self.praat_on_radar or any(ending.startswith((_PLOT, _MODES, _VIBRATION)) for ending in outputs):
            vibration = demodulate(path, **self.reading)
        if self.reference:
            reference, source, alignment = self._lined_up(path, track)
            report += _comparison(f"{source}, {alignment}", track, reference)
        elif vibration and self.praat_on_radar:
            reference, source = self._praat(vibration), "Praat on the demodulated radar"
            report += _comparison(source, track, reference)
        if vibration:
            radar = ", simulated radar" if kinds.SIMULATED_CAPTURE.matches(path) else ""
            self._write_views(outputs, vibration, track, reference, source, title=path.name + radar)
        return report

    def _lined_up(self, path: Path, track: PitchTrack) -> tuple[PitchTrack, str, str]:
        """The reference on the radar's clock, where it came from, and its alignment."""
        from radarspeech.evaluation.pairs import Pair
        from radarspeech.evaluation.references import line_up, read_reference
        from radarspeech.io.capture import read_capture
        from radarspeech.radar.demodulation import demodulate
        from radarspeech.radar.pitch import track_pitch

        pair = Pair(path.stem.removesuffix(".radar"), path, self.reference, offset=self.offset)
        reference = read_reference(
            pair, capture=lambda: read_capture(path, **self.reading), praat=self._praat
        )
        usual: dict[str, Any] = self.tracking | {"method": "default"}
        guide = track if usual == self.tracking else track_pitch(path, **usual, **self.reading)
        lined_up = line_up(
            pair, reference, [guide, track], witness=lambda: self._praat(demodulate(path, **self.reading))
        )
        if fault := lined_up.mismatch or lined_up.doubt:
            warn(fault)
        return lined_up.track, reference.source, str(lined_up.alignment)

    def _write_views(
        self,
        outputs: dict[str, Path],
        vibration: Audio,
        track: PitchTrack,
        reference: PitchTrack | None,
        source: str,
        *,
        title: str,
    ) -> None:
        """Write the files that need the vibration."""
        from radarspeech import plots
        from radarspeech.io.audio import write_audio

        for ending, path in outputs.items():
            if ending == _VIBRATION:
                # The vibration is a thousandth of full scale, and many players refuse a rate of 2 kHz.
                write_audio(path, vibration.resampled(8000).normalized(), overwrite=self.overwrite)
            elif ending.startswith(_PLOT):
                figure = plots.pitch_figure(
                    track, reference=reference, vibration=vibration, reference_label=source, title=title
                )
                plots.save_figure(path, figure, **self.saving, overwrite=self.overwrite)
            elif ending.startswith(_MODES):
                ax = plots.new_figure().add_subplot()
                plots.radar.plot_modes_around(vibration, time=track.times[track.level.argmax()], ax=ax)
                plots.save_figure(path, ax, **self.saving, overwrite=self.overwrite)

    def _praat(self, audio: Audio) -> PitchTrack:
        from radarspeech.praat import praat_pitch

        return praat_pitch(audio, **self.praat_settings)


def _summary(track: PitchTrack) -> str:
    if not track.voiced.any():
        return "no voice found (radarspeech diagnose checks the set-up)"
    return f"{100 * track.voiced.mean():.0f} % voiced, median F0 {np.nanmedian(track.f0):.0f} Hz"


def _comparison(source: str, track: PitchTrack, reference: PitchTrack) -> str:
    from radarspeech.metrics import compare_pitch

    return f"\nAgainst {source}:\n{compare_pitch(track, reference)}"
