"""The paper's evaluation: leave two speakers out, train each rung of the ladder of streams, and judge it."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from math import nan
from os import PathLike
from pathlib import Path
from types import NoneType

import numpy as np

from radarspeech.deep.arguments import check_run
from radarspeech.deep.multimodal.fitting import SCHEDULE, fit_multimodal
from radarspeech.deep.multimodal.noise import degrade
from radarspeech.deep.multimodal.probes import Probe, linear_probe
from radarspeech.deep.multimodal.rvtall import PAPER_STREAMS
from radarspeech.deep.multimodal.trials import Trial
from radarspeech.deep.multimodal.wav2vec import WAV2VEC, Embedder
from radarspeech.deep.multimodal.whisper import TUNING, WHISPER, Transcriber, word_accuracy
from radarspeech.deep.training import Schedule
from radarspeech.errors import RadarSpeechError, require_integers, require_list, require_numbers, require_type
from radarspeech.progress import Progress, part_of
from radarspeech.signals import Array, Audio
from radarspeech.signals.fields import freeze

MICROPHONE, NOISE = "microphone", "microphone at -8 dB"
CALIBRATION_SHARE = 0.3


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """The settings of `run_protocol`.

    Attributes
    ----------
    ladder : sequence of sequences of str
        The sets of streams to compare. The last is also trained end to end, for the ablation.
    folds : int, optional
        Stop after this many; by default every speaker is left out once.
    calibrate : bool
        Move 30 % of each left-out speaker's trials of each content into training.
    content_embedding, window, schedule, seed
        For `fit_multimodal`.
    whisper, wav2vec : str or Path
        Names on huggingface.co, or folders.
    tuning : Schedule or None
        For fine-tuning Whisper on each condition's training sounds. None leaves that out.

    Examples
    --------
    >>> from radarspeech import deep
    >>> deep.Experiment(ladder=[["laser"], ["laser", "uwb1"]], folds=1)
    Experiment(ladder=(('laser',), ('laser', 'uwb1')), folds=1)
    """

    ladder: Sequence[Sequence[str]] = (PAPER_STREAMS[:1], PAPER_STREAMS[:2], PAPER_STREAMS)
    folds: int | None = None
    calibrate: bool = False
    content_embedding: bool = False
    window: float = 6.0
    schedule: Schedule = SCHEDULE
    seed: int = 0
    whisper: str | Path = WHISPER
    wav2vec: str | Path = WAV2VEC
    tuning: Schedule | None = TUNING

    def __post_init__(self) -> None:
        rungs = require_list("ladder", self.ladder, list, tuple)
        freeze(self, ladder=tuple(tuple(require_list("A rung", rung, str)) for rung in rungs))
        if not (self.ladder and all(self.ladder)):
            raise RadarSpeechError('The ladder or a rung is empty; give lists of streams, as in [["laser"]].')
        if self.folds is not None:
            require_integers(least=1, folds=self.folds)
        require_integers(least=0, seed=self.seed)
        require_numbers(window=self.window)
        require_type("schedule", self.schedule, Schedule)
        require_type("tuning", self.tuning, Schedule, NoneType)
        require_type("whisper", self.whisper, str, PathLike)
        require_type("wav2vec", self.wav2vec, str, PathLike)

    def __repr__(self) -> str:
        changed = [one.name for one in fields(self) if getattr(self, one.name) != one.default]
        settings = ", ".join(f"{name}={getattr(self, name)!r}" for name in changed)
        return textwrap.fill(f"Experiment({settings})", 160)


@dataclass(frozen=True, eq=False)
class Score:
    """How one test trial fared in one condition. An accuracy that was not measured is NaN."""

    condition: str
    trial: Trial
    stock_accuracy: float
    tuned_accuracy: float
    embedding: Array
    original_embedding: Array

    def __repr__(self) -> str:
        return f"Score({self.condition!r}, {self.trial.name!r}, {self.stock_accuracy:.0f} % of words)"


@dataclass(frozen=True, eq=False)
class Fold:
    """The scores of one fold, and its probes by condition and layer."""

    scores: list[Score]
    probes: dict[tuple[str, str], Probe]

    def __repr__(self) -> str:
        return f"Fold({len(self.scores)} scores, {len(self.probes)} probes)"


def leave_two_out(
    trials: Sequence[Trial], *, calibrate: bool = False, rng: np.random.Generator
) -> list[tuple[list[Trial], list[Trial]]]:
    """Return the training and test trials of each fold. Speakers are paired in the order they come in."""
    speakers = list(dict.fromkeys(trial.speaker for trial in trials))
    if len(speakers) < 3:
        raise RadarSpeechError(f"Leaving two speakers out needs at least 3, and there are {len(speakers)}.")
    folds = []
    for first in range(0, len(speakers), 2):
        strata = defaultdict(list)
        for n, trial in enumerate(trials):
            if trial.speaker in speakers[first : first + 2]:
                strata[trial.speaker, trial.content].append(n)
        share = CALIBRATION_SHARE if calibrate else 0
        tested = {n for own in strata.values() for n in rng.permutation(own)[round(share * len(own)) :]}
        folds.append(
            ([t for n, t in enumerate(trials) if n not in tested], [trials[n] for n in sorted(tested)])
        )
    return folds


def run_protocol(
    trials: Sequence[Trial],
    *,
    experiment: Experiment,
    checkpoints: str | Path | None = None,
    progress: Progress = lambda share: None,
) -> Iterator[Fold]:
    """Leave two speakers out at a time, train each set of streams, and judge the recovered speech.

    Parameters
    ----------
    trials : sequence of Trial
        Of at least three speakers, as `read_rvtall` gives them.
    experiment : Experiment
        The settings.
    checkpoints : str or Path, optional
        A folder from which the recovery networks resume. The judging is done again.
    progress : callable, optional
        Called with the share of the work that is done, from 0 to 1.

    Yields
    ------
    Fold
        The ``scores`` and ``probes`` of each fold as it is finished; `write_results` sums them up.

    Examples
    --------
    >>> from radarspeech import deep
    >>> trials = deep.read_rvtall("Processed_cut_data")  # doctest: +SKIP
    >>> folds = list(deep.run_protocol(trials, experiment=deep.Experiment(folds=1)))  # doctest: +SKIP
    """
    trials = require_list("trials", trials, Trial)
    require_type("experiment", experiment, Experiment)
    check_run(checkpoints, progress)
    rng = np.random.default_rng(experiment.seed)
    splits = leave_two_out(trials, calibrate=experiment.calibrate, rng=rng)[: experiment.folds]
    judges = _Judges(Transcriber(experiment.whisper), Embedder(experiment.wav2vec), experiment)
    variants = [(streams, True) for streams in experiment.ladder] + [(experiment.ladder[-1], False)]
    for number, (training, test) in enumerate(splits):
        taught = [trial for trial in training if trial.text and experiment.tuning]
        originals = [judges.embedder.embed(trial.audio) for trial in test]
        crowd = [trial.audio for trial in training]
        noisy = [replace(trial, audio=degrade(trial.audio, others=crowd, rng=rng)) for trial in taught + test]
        scores = judges.score(MICROPHONE, taught + test, test, originals)
        scores += judges.score(NOISE, noisy, test, originals)
        probes = {}
        for part, (streams, pretrain) in enumerate(variants, start=number * len(variants)):
            model = fit_multimodal(
                training,
                streams=streams,
                pretrain=pretrain,
                content_embedding=experiment.content_embedding,
                window=experiment.window,
                schedule=experiment.schedule,
                seed=experiment.seed,
                checkpoints=checkpoints,
                progress=part_of(progress, part=part, parts=len(splits) * len(variants)),
            )
            condition = "+".join(streams) + ("" if pretrain else ", end to end")
            recovered = [
                replace(t, audio=model.recover(t.streams, content=model.content_of(t))) for t in taught + test
            ]
            scores += judges.score(condition, recovered, test, originals)
            for layer, probe in linear_probe(model, training=training, test=test).items():
                probes[condition, layer] = probe
        yield Fold(scores, probes)


@dataclass(frozen=True)
class _Judges:
    stock: Transcriber
    embedder: Embedder
    experiment: Experiment

    def score(
        self, condition: str, heard: list[Trial], test: list[Trial], originals: list[Array]
    ) -> list[Score]:
        """`heard` has the condition's audio: first of the trials to tune Whisper on, and then of `test`."""
        taught, judged = heard[: -len(test)], heard[-len(test) :]
        tuned = None
        if taught and (schedule := self.experiment.tuning):
            sounds, texts = [trial.audio for trial in taught], [trial.text for trial in taught]
            tuned = self.stock.fine_tuned(sounds, texts=texts, schedule=schedule, seed=self.experiment.seed)
        return [
            Score(
                condition,
                trial,
                _accuracy(self.stock, one.audio, trial.text),
                _accuracy(tuned, one.audio, trial.text),
                self.embedder.embed(one.audio),
                original,
            )
            for trial, one, original in zip(test, judged, originals, strict=True)
        ]


def _accuracy(transcriber: Transcriber | None, speech: Audio, text: str) -> float:
    return word_accuracy(transcriber.transcribe(speech), said=text) if transcriber and text else nan
