"""Training and using the classifier on takes: the radar is the speech signal, and the lips are the motion."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from types import NoneType

import numpy as np

from radarspeech.deep.arguments import check_run
from radarspeech.deep.commands.classifier import CLASSIFIER_FILE, NONE_OF_THESE, CommandClassifier
from radarspeech.deep.commands.recordings import (
    MARGIN,
    Recording,
    Timing,
    fit_timing,
    sense_recording,
    voice_levels,
)
from radarspeech.deep.commands.segments import Segment, as_segments, covered
from radarspeech.deep.files import TensorFormat
from radarspeech.dsp.context import Context
from radarspeech.errors import RadarSpeechError, require_functions, require_integers, require_type, warn
from radarspeech.io.takes import Take
from radarspeech.lips.region import Region
from radarspeech.pipeline.batch import run_reporting
from radarspeech.pipeline.measuring import as_takes
from radarspeech.progress import Progress, part_of
from radarspeech.regression.projection import Projection
from radarspeech.signals import Array, frame_times
from radarspeech.speaker import migration
from radarspeech.speaker.synchrony import CuePredictor

DOUBTFUL = 0.05  # confidence of an offset
QUIET = 0.3  # of the commands' level; a stretch that stays below it is a pause
TRIES = 10  # at finding a pause, for each segment


def _timing_1(axes: Projection, regression: Array) -> Timing:
    linear = Projection.affine(regression[:-1], regression[-1])
    return Timing(
        axes, CuePredictor(Context.symmetric(4, 8, 13, 20, fade=40), linear, None, **migration.CUES)
    )


MODEL_FILE = TensorFormat(
    "command model",
    2,
    {**CLASSIFIER_FILE.records, "timing": Timing, "cue predictor": CuePredictor, "context": Context},
    list,
    {**CLASSIFIER_FILE.format_1, "Timing": _timing_1},
)


@dataclass(frozen=True, eq=False)
class CommandModel:
    """What `train_commands` learned.

    Attributes
    ----------
    classifier : CommandClassifier
        Fitted to the demodulated radar and the lips.
    timing : Timing or None
        Finds a take's offset from its lips. None if no training take showed a face.

    Examples
    --------
    >>> from radarspeech import deep
    >>> known = [deep.Segment("take01", 0.4, 0.9, "go"), deep.Segment("take01", 1.0, 1.5, "stop")]
    >>> brief = deep.CommandClassifier(epochs=2)
    >>> model = deep.train_commands("data_samples/train", segments=known, classifier=brief)
    >>> model.save("commands.safetensors")
    >>> deep.CommandModel.load("commands.safetensors")
    CommandModel(... labels, finds offsets)
    """

    classifier: CommandClassifier
    timing: Timing | None

    def __repr__(self) -> str:
        offsets = "finds offsets" if self.timing else "needs offsets"
        return f"CommandModel({len(self.classifier.classes_)} labels, {offsets})"

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the model at exactly `path`."""
        MODEL_FILE.write(path, [self.classifier.contents(), self.timing], overwrite=overwrite)

    @classmethod
    def load(cls, path: str | Path) -> "CommandModel":
        """Read what `save` wrote."""
        classifier, timing = MODEL_FILE.read(path)
        return cls(CommandClassifier.from_contents(classifier), timing)


def train_commands(
    takes: Sequence[Take] | str | Path,
    *,
    segments: Sequence[Segment] | str | Path,
    classifier: CommandClassifier | None = None,
    region: Region | None = None,
    checkpoints: str | Path | None = None,
    jobs: int = -1,
    progress: Progress = lambda share: None,
) -> CommandModel:
    """Learn to tell commands apart by the radar and the lips. No microphone is needed.

    Pauses between the segments are learned as `NONE_OF_THESE`. A take that cannot be read is left out,
    with a warning.

    Parameters
    ----------
    takes : sequence of Take, or str or Path
        Takes, or a folder or manifest of them. Only those that the segments name are read.
    segments : sequence of Segment, or str or Path
        The labelled commands, or a file for `read_segments`.
    classifier : CommandClassifier, optional
        It is fitted in place; by default, a new one.
    region : (left, top, width, height), optional
        As for `track_lips`, in every take.
    checkpoints : str or Path, optional
        A folder in which training is saved as it goes, and from which it resumes.
    jobs : int
        Processes that read the takes; -1 is one for each core.
    progress : callable, optional
        Called with the share of the work that is done, from 0 to 1.

    Returns
    -------
    CommandModel

    Examples
    --------
    >>> from radarspeech import deep
    >>> known = [deep.Segment("take01", 0.4, 0.9, "go"), deep.Segment("take01", 1.0, 1.5, "stop")]
    >>> brief = deep.CommandClassifier(epochs=2)
    >>> model = deep.train_commands("data_samples/train", segments=known, classifier=brief)
    >>> model.classifier.classes_.tolist()
    ['go', ...'stop']
    """
    takes, segments = as_takes(takes, region=region), as_segments(segments, labelled=True)
    require_type("classifier", classifier, CommandClassifier, NoneType)
    check_run(checkpoints, progress)
    classifier = classifier or CommandClassifier()
    classifier.check_settings()
    recordings = _sense(takes, segments, True, jobs, part_of(progress, part=0, parts=2))
    timing = fit_timing(recordings, segments=segments)
    recordings = {name: timing.placed(one) if timing else one for name, one in recordings.items()}
    segments = [segment for segment in segments if segment.take in recordings]
    commands, labels = [], []
    for segment in segments + _pauses(recordings, segments, np.random.default_rng(classifier.seed)):
        command = recordings[segment.take].command(segment)
        if command.speech or command.motion:
            commands.append(command)
            labels.append(segment.label)
        else:
            warn(f"Left out {segment}: neither the radar nor the lips cover it.")
    classifier.fit(commands, labels, checkpoints=checkpoints, progress=part_of(progress, part=1, parts=2))
    return CommandModel(classifier, timing)


def recognise_commands(
    takes: Sequence[Take] | str | Path,
    *,
    segments: Sequence[Segment] | str | Path,
    model: CommandModel | str | Path,
    region: Region | None = None,
    jobs: int = -1,
    progress: Progress = lambda share: None,
) -> tuple[list[Segment], list[float]]:
    """Tell which command was said in each segment. No sound track is read.

    Parameters
    ----------
    takes : sequence of Take, or str or Path
        Takes, or a folder or manifest of them. Only those that the segments name are read.
    segments : sequence of Segment, or str or Path
        The stretches to name, or a file for `read_segments`. They need no labels.
    model : CommandModel, or str or Path
        From `train_commands`, or its file.
    region : (left, top, width, height), optional
        As for `track_lips`, in every take.
    jobs : int
        Processes that read the takes; -1 is one for each core.
    progress : callable, optional
        Called with the share of the work that is done, from 0 to 1.

    Returns
    -------
    answers : list of Segment
        The segments with their labels filled in. Where a take cannot be read there is a warning, and the
        label is empty.
    confidences : list of float
        The probability of each one's likeliest label, or NaN.

    Examples
    --------
    >>> from radarspeech import deep
    >>> known = [deep.Segment("take01", 0.4, 0.9, "go"), deep.Segment("take01", 1.0, 1.5, "stop")]
    >>> brief = deep.CommandClassifier(epochs=2)
    >>> model = deep.train_commands("data_samples/train", segments=known, classifier=brief)
    >>> asked = [deep.Segment("take01", 0.4, 0.9)]
    >>> deep.recognise_commands("data_samples/train", segments=asked, model=model)
    ([Segment(take='take01', start=0.4, end=0.9, label='...')], [0...])
    """
    takes, segments = as_takes(takes, region=region), as_segments(segments, labelled=False)
    require_type("model", model, CommandModel, str, PathLike)
    require_functions(progress=progress)
    model = model if isinstance(model, CommandModel) else CommandModel.load(model)
    recordings = _sense(takes, segments, False, jobs, progress)
    for name, recording in recordings.items():
        recordings[name] = placed = model.timing.placed(recording) if model.timing else recording
        if placed.clock is None:
            warn(f"{name}: without lips the offset cannot be found, and 0 is used; give the offset.")
        elif placed.clock.confidence is not None and placed.clock.confidence < DOUBTFUL:
            warn(f"{name}: the {placed.clock} is doubtful; give the offset.")
    known = [n for n, segment in enumerate(segments) if segment.take in recordings]
    chances = model.classifier.predict_proba(
        [recordings[segments[n].take].command(segments[n]) for n in known]
    )
    answers, confidences = [replace(segment, label="") for segment in segments], [np.nan] * len(segments)
    for n, label, row in zip(known, model.classifier.decide(chances), chances, strict=True):
        answers[n], confidences[n] = replace(segments[n], label=str(label)), float(row.max())
    return answers, confidences


def _sense(
    takes: Sequence[Take], segments: Sequence[Segment], use_sound_track: bool, jobs: int, progress: Progress
) -> dict[str, Recording]:
    """Return the recording of each take that the segments name."""
    require_integers(jobs=jobs)
    by_name, names = {take.name: take for take in takes}, list(dict.fromkeys(one.take for one in segments))
    if unknown := [name for name in names if name not in by_name]:
        raise RadarSpeechError(
            f"The segments name a take {unknown[0]!r}, which is not there; "
            f"a take's name is like {next(iter(by_name), 'NAME')!r}, with no folder or extension."
        )
    recordings = {}
    sense = partial(sense_recording, use_sound_track=use_sound_track)
    for outcome in run_reporting(sense, [by_name[name] for name in names], jobs=jobs, progress=progress):
        if outcome.result:
            recordings[outcome.item.name] = outcome.result
        else:
            warn(f"Left out {outcome.item}: {outcome.error}")
    if not recordings:
        raise RadarSpeechError("None of the takes that the segments name could be read; mend one first.")
    return recordings


def _pauses(
    recordings: dict[str, Recording], segments: list[Segment], rng: np.random.Generator
) -> list[Segment]:
    """Draw as many silent, unlabelled stretches as a label has examples, as long as the commands are."""
    by_take = defaultdict(list)
    for segment in segments:
        by_take[segment.take].append(segment)
    pauses = []
    for name, own in by_take.items():
        recording, times = recordings[name], frame_times(recordings[name].duration)
        labelled = covered(times, segments=own)
        if recording.clock is None or not labelled.any():
            continue
        levels = voice_levels(recording.throat)
        levels = np.interp(recording.clock.radar_time(times), frame_times(recording.throat.duration), levels)
        busy = times[labelled | (levels >= QUIET * np.sqrt(np.mean(levels[labelled] ** 2)))]
        for length in rng.choice([one.end - one.start for one in own], TRIES * len(own)):
            start = rng.uniform(0, max(recording.duration - length, 0))
            if np.searchsorted(busy, start - MARGIN) == np.searchsorted(busy, start + length + MARGIN):
                pauses.append(Segment(name, start, start + length, NONE_OF_THESE))
    wanted = len(segments) // len({segment.label for segment in segments})
    return [pauses[n] for n in rng.permutation(len(pauses))[:wanted]]
