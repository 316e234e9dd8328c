"""Running F0 trackers on captures, and scoring each against the capture's reference."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np

from radarspeech.errors import RadarSpeechError, require_functions, require_integers, require_type, warn
from radarspeech.evaluation.comparison import ComparedCapture, Comparison
from radarspeech.evaluation.comparison_files import outputs_of, write_comparison
from radarspeech.evaluation.pairs import Pair, as_pairs, check_name
from radarspeech.evaluation.references import LinedUp, Reference, line_up, read_reference
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs
from radarspeech.io.takes import Take
from radarspeech.pipeline.batch import run_each
from radarspeech.plots.sizes import Size, check_size
from radarspeech.praat import praat_pitch, praat_voice_quality
from radarspeech.progress import Progress
from radarspeech.radar.demodulation import demodulate
from radarspeech.radar.inputs import as_capture
from radarspeech.radar.pitch import track_pitch
from radarspeech.radar.tracker import check_settings
from radarspeech.radar.voice_quality import voice_quality
from radarspeech.signals import Audio, Capture, PitchTrack, frame_times

Tracker = Callable[[Capture], PitchTrack]

BUILT_IN = {
    "default": "our tracker, on the capture",
    "paper": "the published tracker, on the capture",
    "praat": "Praat on the radar, after our demodulation and hum removal",
}

_SHOWN_S = 15
_LEAD_IN_S = 1
_PLAYED_RATE = 16_000


def compare(
    source: str | Path | Sequence[Pair | Take],
    *,
    output: str | Path | None = None,
    trackers: Sequence[str | Tracker] | Mapping[str, str | Tracker] = tuple(BUILT_IN),
    offset: float | None = None,
    force: bool = False,
    fmin: float | None = None,
    fmax: float | None = None,
    praat: Mapping[str, Any] | None = None,
    rate: float | None = None,
    channels: str | None = None,
    most: int = 12,
    plot_format: str = "png",
    plot_size: Size | None = None,
    dpi: float | None = None,
    overwrite: bool = False,
    jobs: int = -1,
    progress: Progress = lambda share: None,
) -> Comparison:
    """Score F0 trackers on captures, each against its reference.

    A capture in which a tracker finds nothing, or fails, counts against that tracker. One that cannot be
    read, or whose reference is missing or of other speech, is named in a warning and in the results.

    Parameters
    ----------
    source : a folder, a manifest, or a list of Pair or Take
        In a folder, ``NAME.radar.wav`` goes with ``NAME.truth.csv``, ``NAME.mic.wav`` or a video's sound.
    output : str or Path, optional
        A folder for the tables, tracks, figures and ``report.html``.
    trackers : list, or mapping by name
        Of ``"default"``, ``"paper"``, ``"praat"``, and functions from a `Capture` to a `PitchTrack`.
    offset : float, optional
        The time in every capture, in seconds, at which its reference starts. By default each is found.
    force : bool
        Score a capture even if its reference does not match.
    fmin, fmax : float, optional
        The range of F0 in hertz, for the built-in trackers and for Praat on the microphone.
    praat : mapping, optional
        Other settings of `praat_pitch`, for the radar and the microphone alike.
    rate, channels : optional
        As in `read_capture`. A ``mic`` channel is the reference of a capture that has no other.
    most : int
        So many captures get a figure and players, spread from the worst to the best.
    plot_format : {"png", "svg", "pdf"}
        Of the figures in `output`.
    plot_size, dpi : optional
        Their width and height in inches, and pixels per inch.
    overwrite : bool
        Replace files even if they are no earlier results.
    jobs : int
        Workers; -1 is every core.
    progress : callable, optional
        Called with the share of the work that is done.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> print(rs.compare("data_samples/test", jobs=1))
    Scored 2 of 2 captures, ...
    default ...
    paper ...
    praat ...
    """
    check_settings(method="default", fmin=fmin, fmax=fmax)
    require_type("output", output, str, PathLike, NoneType)
    require_type("channels", channels, str, NoneType)
    require_integers(least=1, most=most)
    require_integers(jobs=jobs)
    require_functions(progress=progress)
    check_size(plot_size, dpi)
    if plot_format not in ("png", "svg", "pdf"):
        raise RadarSpeechError(f"plot_format is {plot_format!r}; give png, svg or pdf.")
    judge = _Judge(_named(trackers), {"fmin": fmin, "fmax": fmax}, _praat_settings(praat), force)
    given = {"offset": offset, "rate": rate, "channels": channels}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    pairs = [
        replace(pair, **changes)
        for pair in as_pairs(source, has_microphone="mic" in (channels or "").lower())
    ]
    if output is not None:
        manifest = [Path(source)] if isinstance(source, str | PathLike) else []
        inputs = manifest + [path for pair in pairs for path in pair.files]
        outputs = outputs_of(Path(output), [pair.name for pair in pairs], list(judge.trackers), plot_format)
        check_outputs(outputs, inputs=inputs, overwrite=overwrite)

    captures = []
    for outcome in run_each(judge.score, pairs, jobs=jobs):
        capture = outcome.result or ComparedCapture(
            outcome.item.name, faults=[f"Not scored. {outcome.error}"]
        )
        capture.notes.extend(outcome.warnings)
        for message in capture.faults + capture.notes:
            warn(f"{capture.name}: {message}")
        captures.append(capture)
        progress(len(captures) / (len(pairs) + (output is not None)))
    comparison = Comparison(captures, judge.descriptions(), judge.praat_settings())
    if output is not None:
        drawing: dict[str, Any] = {"plot_format": plot_format, "size": plot_size, "dpi": dpi}
        write_comparison(Path(output), comparison, most=most, overwrite=overwrite, **drawing)
    return comparison


@dataclass(frozen=True)
class _Judge:
    """What is done with each pair."""

    trackers: dict[str, str | Tracker]
    f0_range: dict[str, Any]
    praat: dict[str, Any]
    force: bool

    def descriptions(self) -> dict[str, str]:
        return {
            name: BUILT_IN[tracker] if isinstance(tracker, str) else "your function, on the capture"
            for name, tracker in self.trackers.items()
        }

    def praat_settings(self) -> str:
        usual = {
            name: one.default for name, one in list(inspect.signature(praat_pitch).parameters.items())[1:]
        }
        settings = usual | self.f0_range | self.praat
        return ", ".join(
            f"{name} {'from the voice' if value is None else value}" for name, value in settings.items()
        )

    def score(self, pair: Pair) -> ComparedCapture:
        capture = as_capture(pair.radar, rate=pair.rate, channels=pair.channels)
        radar = replace(capture, microphone=None)  # no tracker gets to hear the reference
        ours, vibration = track_pitch(radar, **self.f0_range), demodulate(radar)
        praat: Callable[[Audio], PitchTrack] = partial(praat_pitch, **self.f0_range | self.praat)
        built_in: dict[str, Tracker] = {
            "default": lambda _: ours,
            "paper": partial(track_pitch, method="paper", **self.f0_range),
            "praat": lambda _: praat(vibration),
        }
        is_simulated = not isinstance(pair.radar, Capture) and kinds.SIMULATED_CAPTURE.matches(
            Path(pair.radar)
        )
        result = ComparedCapture(pair.name, is_simulated=is_simulated)
        for name, tracker in self.trackers.items():
            try:
                track = (built_in[tracker] if isinstance(tracker, str) else tracker)(radar)
                require_type("Its result", track, PitchTrack)
            except Exception as error:  # a user's function may raise anything, and the others should go on
                result.faults.append(
                    f"{name} failed, and counts as unvoiced ({type(error).__name__}: {error})"
                )
                track = PitchTrack(frame_times(radar.duration), np.nan)
            result.tracks[name] = track
        try:
            reference = read_reference(pair, capture=lambda: capture, praat=praat)
            lined_up = line_up(
                pair, reference, [ours, *result.tracks.values()], witness=lambda: praat_pitch(vibration)
            )
        except (RadarSpeechError, OSError) as error:
            return replace(result, faults=[*result.faults, f"Not scored. {error}"])
        result = replace(result, source=reference.source)
        if lined_up.mismatch and not self.force:
            return replace(result, faults=[*result.faults, f"Not scored. {lined_up.mismatch}"])
        result.notes.extend(filter(None, [lined_up.mismatch, lined_up.doubt]))
        return self._with_voices(result, radar, ours, vibration, reference, lined_up)

    def _with_voices(
        self,
        result: ComparedCapture,
        radar: Capture,
        ours: PitchTrack,
        vibration: Audio,
        reference: Reference,
        lined_up: LinedUp,
    ) -> ComparedCapture:
        """Add the reference, the cycles of the scored stretch, and an excerpt of it to draw and play."""
        times, alignment = lined_up.track.times, lined_up.alignment
        within = (ours.times >= times[0]) & (ours.times <= times[-1])
        voices = {"radar": voice_quality(radar, pitch=replace(ours, f0=np.where(within, ours.f0, np.nan)))}
        first_voice = times[lined_up.track.voiced.argmax()]
        start = max(min(first_voice - _LEAD_IN_S, times[-1] - _SHOWN_S), times[0], 0)
        end = min(start + _SHOWN_S, times[-1])
        sounds = {}
        with suppress(RadarSpeechError):  # a stretch of a few frames has no excerpt and no voice report
            sounds["radar"] = replace(vibration, samples=np.array(vibration.cut(start, end).samples))
            if sound := reference.sound:
                first, last, *shown = np.maximum(alignment.other_time(np.r_[times[[0, -1]], start, end]), 0)
                excerpt = sound.cut(*shown).resampled(_PLAYED_RATE)
                sounds["microphone"] = replace(excerpt, samples=np.array(excerpt.samples))  # frees the rest
                heard = praat_voice_quality(sound.cut(first, last), **self.f0_range)
                voices["microphone"] = replace(heard, marks=alignment.radar_time(first + heard.marks))
        return replace(
            result, reference=lined_up.track, alignment=alignment, voices=voices, start=start, sounds=sounds
        )


def _named(trackers: Sequence[str | Tracker] | Mapping[str, str | Tracker]) -> dict[str, str | Tracker]:
    if isinstance(trackers, str) or not isinstance(trackers, Sequence | Mapping) or not trackers:
        raise RadarSpeechError(f"trackers is {trackers!r}; give a list such as ['default', my_function].")
    entries = (
        list(trackers.items())
        if isinstance(trackers, Mapping)
        else [
            (one if isinstance(one, str) else getattr(one, "__name__", "yours").strip("<>"), one)
            for one in trackers
        ]
    )
    for name, tracker in entries:
        check_name("A tracker's name", name)
        if not (callable(tracker) or (isinstance(tracker, str) and tracker in BUILT_IN)):
            raise RadarSpeechError(
                f"There is no tracker {tracker!r}; give {', '.join(BUILT_IN)} or a function."
            )
    if len({"reference", *(name.casefold() for name, _ in entries)}) <= len(entries):
        raise RadarSpeechError("Each tracker needs a name of its own, other than 'reference'.")
    return dict(entries)


def _praat_settings(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    require_type("praat", settings, Mapping, NoneType)
    _, *known = inspect.signature(praat_pitch).parameters
    if unknown := [name for name in settings or {} if name not in known]:
        raise RadarSpeechError(f"Praat has no setting {unknown[0]!r}; it has {', '.join(known)}.")
    praat_pitch(Audio(np.zeros(1000), 2000), **settings or {})  # a bad value fails here, not on each capture
    return dict(settings or {})
