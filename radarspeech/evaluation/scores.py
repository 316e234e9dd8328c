"""How close recovered speech comes to the microphone's.

The microphone is lined up with the result through the radar's F0, so an offset that the lips got slightly
wrong does not count twice. Errors are mean relative errors, in percent, over frames voiced in both.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pystoi

from radarspeech.errors import RadarSpeechError, warn
from radarspeech.io.takes import Take, find_takes
from radarspeech.metrics import compare_pitch
from radarspeech.pipeline.batch import run_reporting
from radarspeech.pipeline.measuring import Measured, formants_of, measure, read_microphone
from radarspeech.pipeline.recovery import Recovery, recover
from radarspeech.progress import Progress
from radarspeech.signals import Array, Audio, FormantTrack, PitchTrack
from radarspeech.speaker.model import SpeakerModel
from radarspeech.speaker.paper_model import PaperTract

FORMANT_NAMES = ("F1", "F2", "F3", "F4")


@dataclass(frozen=True, eq=False)
class TakeScore:
    """One take's recovery beside the microphone, on the video's clock. A figure that cannot be had is NaN.

    Attributes
    ----------
    take : Take
    recovery : Recovery
    microphone : Audio
    reference_pitch, reference_formants
        Praat's reading of the microphone.
    formants : FormantTrack
        F1 to F4 as scored: Praat's reading of the recovered speech, or the paper method's fitted ones.
    scored : ndarray of bool
        The frames that count for F0 and formants.
    f0_error, stoi, estoi : float
    """

    take: Take
    recovery: Recovery
    microphone: Audio
    reference_pitch: PitchTrack
    reference_formants: FormantTrack
    formants: FormantTrack
    scored: Array
    f0_error: float
    stoi: float
    estoi: float

    def formant_errors(self, guess: Array | None = None) -> Array:
        """Return the errors of F1 to F4, or those of a constant `guess` at them."""
        if not self.scored.any():
            return np.full(4, np.nan)
        estimate = self.formants.frequencies[self.scored] if guess is None else guess
        return 100 * np.abs(estimate / self.reference_formants.frequencies[self.scored] - 1).mean(axis=0)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The scores of some takes, and for each take that could not be scored its name and the reason."""

    scores: list[TakeScore]
    left_out: list[str]

    def figures(self, scores: Sequence[TakeScore] | None = None) -> dict[str, float]:
        """Return each figure's mean over `scores`, by default all.

        The constant guess is the median formant of all the takes, which flatters it.
        """
        names = ["F0 error, %", *(f"{name} error, %" for name in FORMANT_NAMES)]
        names += [*(f"{name} constant guess, %" for name in FORMANT_NAMES), "STOI", "ESTOI"]
        rows = np.ma.masked_invalid(
            [
                [s.f0_error, *s.formant_errors(), *s.formant_errors(self._constant_guess), s.stoi, s.estoi]
                for s in scores or self.scores
            ]
        )
        return dict(zip(names, rows.mean(axis=0).filled(np.nan).tolist(), strict=True))

    @cached_property
    def _constant_guess(self) -> Array:
        heard = np.vstack([score.reference_formants.frequencies[score.scored] for score in self.scores])
        return np.median(heard, axis=0) if len(heard) else np.full(4, np.nan)

    def __str__(self) -> str:
        figures = self.figures()
        lines = [f"Scored {len(self.scores)} takes.", f"F0 error: {figures['F0 error, %']:.1f} %"]
        for name in FORMANT_NAMES:
            error, constant = figures[f"{name} error, %"], figures[f"{name} constant guess, %"]
            lines.append(f"{name} error: {error:.1f} % (a constant guess: {constant:.1f} %)")
        return "\n".join([*lines, f"STOI: {figures['STOI']:.3f}", f"ESTOI: {figures['ESTOI']:.3f}"])


def evaluate(
    takes: Sequence[Take] | str | Path,
    model: SpeakerModel,
    *,
    offset_from_sound: bool = False,
    cache: str | Path | None = None,
    jobs: int = -1,
    progress: Progress = lambda share: None,
) -> Evaluation:
    """Recover takes and score them against their microphones. Use takes that the model was not trained on.

    Parameters
    ----------
    takes : list of Take, or a folder or manifest for `find_takes`
    model : SpeakerModel
    offset_from_sound : bool
        Line radar and video up by the video's sound track, which recovery does not have.
    cache, jobs, progress
        As for `train`.
    """
    takes = find_takes(takes) if isinstance(takes, str | Path) else takes
    scores, left_out = [], []
    measure_one = partial(measure, method=model.method, cache=cache)
    for outcome in run_reporting(measure_one, takes, jobs=jobs, progress=progress):
        take, measured = outcome.item, outcome.result
        if measured:
            clock = measured.video_clock if offset_from_sound else None
            offset = clock.offset if clock else take.offset
            scores.append(_score(take, measured, model, offset))
        else:
            left_out.append(f"{take.name}: {outcome.error}")
            warn(f"Left out {left_out[-1]}")
    if not scores:
        raise RadarSpeechError(f"No take could be scored. {' '.join(left_out[:1])}")
    return Evaluation(scores, left_out)


def intelligibility(speech: Audio, reference: Audio) -> tuple[float, float]:
    """Return STOI and ESTOI of speech against a reference on the same clock; NaN under 0.4 s of speech."""
    clean = reference.samples.astype(float)
    heard = speech.resampled(reference.rate).samples[: len(clean)]
    heard = np.pad(heard, (0, len(clean) - len(heard)))
    if reference.duration < 0.4:
        return np.nan, np.nan
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        plain, extended = (float(pystoi.stoi(clean, heard, round(reference.rate), e)) for e in (False, True))
    return (np.nan, np.nan) if plain == 1e-5 else (plain, extended)  # pystoi's mark of too little speech


def _score(take: Take, measured: Measured, model: SpeakerModel, offset: float | None) -> TakeScore:
    recovery = recover(measured.pitch, measured.lips, model, offset=offset)
    times, speech = recovery.pitch.times, recovery.speech

    def microphone_time(video_times: Array) -> Array:
        return measured.microphone_clock.other_time(recovery.alignment.radar_time(video_times))

    recorded = read_microphone(take)
    nearest = np.round(microphone_time(speech.times) * recorded.rate).astype(int)
    microphone = Audio(
        np.pad(recorded.samples, 1)[np.clip(nearest + 1, 0, len(recorded.samples) + 1)], speech.rate
    )
    reference = replace(measured.voice.at(microphone_time(times)), times=times)
    reference_formants = formants_of(recorded, measured.voice).at(microphone_time(times))
    scored = reference.voiced & recovery.pitch.voiced & (times >= take.start) & (times <= take.end)

    if isinstance(model.tract, PaperTract):
        formants = FormantTrack(times, model.tract.fitted_formants(recovery.lips, times))
    elif speech.samples.any():
        formants = formants_of(speech, measured.voice).at(times)
    else:
        formants, scored = reference_formants, np.zeros_like(scored)
    f0_error = (
        compare_pitch(recovery.pitch, reference.at(times[scored])).relative_error if scored.any() else np.nan
    )
    stretch = (speech.times >= take.start) & (speech.times <= take.end)
    stoi, estoi = np.nan, np.nan
    if stretch.any():
        stoi, estoi = intelligibility(
            *(Audio(audio.samples[stretch], audio.rate) for audio in (speech, microphone))
        )
    without_crops = replace(recovery, lips=replace(recovery.lips, crops=None))
    reference_formants = replace(reference_formants, times=times)
    return TakeScore(
        take,
        without_crops,
        microphone,
        reference,
        reference_formants,
        formants,
        scored,
        f0_error,
        stoi,
        estoi,
    )
