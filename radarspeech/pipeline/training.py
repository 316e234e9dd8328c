"""Training a speaker model."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.takes import Take, find_takes
from radarspeech.pipeline.examples import load_examples
from radarspeech.pipeline.methods import Method
from radarspeech.progress import Progress
from radarspeech.regression.mixture import FOLDS
from radarspeech.signals import FRAME_RATE, Example
from radarspeech.speaker.appearance import MouthBasis
from radarspeech.speaker.default_model import WEIGHTS, fit_sentence_tract
from radarspeech.speaker.model import SpeakerModel, Tract, TrainingReport
from radarspeech.speaker.paper_model import fit_paper_tract
from radarspeech.speaker.synchrony import Synchrony
from radarspeech.speaker.utterances import training_utterances

FEWEST_UTTERANCES = 2
MOST_SPEECH_HOURS = 10
MEASURING = 0.5  # share of the work


def train(
    takes: Sequence[Take] | str | Path,
    *,
    method: Method = "default",
    sensors: Sequence[str] = ("lips", "radar"),
    regressor: Any = None,
    epochs: int | None = None,
    checkpoints: str | Path | None = None,
    cache: str | Path | None = None,
    jobs: int = -1,
    rng: np.random.Generator | None = None,
    progress: Progress = lambda share: None,
) -> SpeakerModel:
    """Learn how one person's speech goes with their lips and their throat.

    Parameters
    ----------
    takes : list of Take, or a folder or manifest for `find_takes`
        Each needs a microphone. One that cannot be used is left out, with a warning.
    method : {"default", "paper", "deep"}
        The paper's suits isolated vowels and letters only. "deep" needs the ``deep`` extra.
    sensors : sequence of "lips" and "radar"
        What the model may read to shape the sound. F0 and voicing always come from the radar.
    regressor : scikit-learn regressor, optional
        A copy of it replaces the LSSVMs. `save_model` cannot write the result.
    epochs : int, optional
        For the deep method: passes over the takes.
    checkpoints : str or Path, optional
        For the deep method: a folder in which training is saved as it goes, and from which it resumes.
    cache : str or Path, optional
        A folder in which to keep each take's measurements between runs.
    jobs : int
        Workers that measure takes; -1 is every core.
    rng : Generator, optional
        By default it is seeded, so that equal takes give an equal model.
    progress : callable, optional
        Called with the share of the work that is done.

    Returns
    -------
    SpeakerModel
        Its ``report`` has the cross-validated figures, and names the takes that were left out.
    """
    _check(method, sensors, regressor, epochs)
    takes = find_takes(takes) if isinstance(takes, str | Path) else takes
    examples, left_out = load_examples(
        takes, method=method, cache=cache, jobs=jobs, progress=lambda share: progress(MEASURING * share)
    )
    return fit_speaker(
        examples,
        method=method,
        sensors=sensors,
        regressor=regressor,
        epochs=epochs,
        checkpoints=checkpoints,
        left_out=left_out,
        rng=rng,
        progress=lambda share: progress(MEASURING + (1 - MEASURING) * share),
    )


def fit_speaker(
    examples: list[Example],
    *,
    method: Method = "default",
    sensors: Sequence[str] = ("lips", "radar"),
    regressor: Any = None,
    epochs: int | None = None,
    checkpoints: str | Path | None = None,
    left_out: Sequence[str] = (),
    rng: np.random.Generator | None = None,
    progress: Progress = lambda share: None,
) -> SpeakerModel:
    """The second half of `train`, for examples from `load_examples` or with tracks of your own."""
    _check(method, sensors, regressor, epochs)
    rng = np.random.default_rng(0) if rng is None else rng
    utterances = training_utterances(examples, folds=FOLDS)
    seconds = sum(utterance.frames.stop - utterance.frames.start for utterance in utterances) / FRAME_RATE
    if len(utterances) < FEWEST_UTTERANCES:
        reason = f" The first take left out was {left_out[0]}" if left_out else ""
        raise RadarSpeechError(
            f"Training needs at least {FEWEST_UTTERANCES} utterances and found {len(utterances)}; "
            f"record three minutes of sentences, with pauses between them.{reason}"
        )
    if seconds > 3600 * MOST_SPEECH_HOURS:
        raise RadarSpeechError(f"There is over {MOST_SPEECH_HOURS} hours of speech; train on fewer takes.")

    mouth = MouthBasis.fit(utterances, rng)
    synchrony = Synchrony.fit(utterances, mouth)
    regressor = None if regressor is None else _with_many_outputs(regressor)
    tract: Tract
    if method == "paper":
        tract, figures = fit_paper_tract(utterances, regressor=regressor)
    elif method == "deep":
        from radarspeech.deep.speaker.fitting import fit_deep_tract

        tract, figures = fit_deep_tract(
            utterances,
            mouth=mouth,
            sensors=sensors,
            epochs=epochs,
            checkpoints=checkpoints,
            rng=rng,
            progress=progress,
        )
    else:
        tract, figures = fit_sentence_tract(
            utterances, synchrony=synchrony, sensors=sensors, regressor=regressor, rng=rng, progress=progress
        )
    validation = "Held-out" if method == "deep" else "Cross-validated"
    report = TrainingReport(len(examples), len(utterances), seconds, list(left_out), figures, validation)
    return SpeakerModel(method, tract, synchrony, report)


def _check(method: str, sensors: Sequence[str], regressor: Any, epochs: int | None) -> None:
    if method not in get_args(Method):
        raise RadarSpeechError(f"There is no method {method!r}; choose from {', '.join(get_args(Method))}.")
    if not sensors or not set(sensors) <= set(WEIGHTS):
        raise RadarSpeechError(f"sensors is {sensors!r}; give ['lips'], ['radar'] or both.")
    if method == "deep":
        import_module("radarspeech.deep")  # a missing extra is reported before any take is measured
        if regressor is not None:
            raise RadarSpeechError("The deep method has no place for a regressor; leave one of them out.")
    elif epochs is not None:
        raise RadarSpeechError(f"The {method} method has no epochs; leave them out, or use the deep method.")


def _with_many_outputs(regressor: Any) -> Any:
    from sklearn.base import clone
    from sklearn.multioutput import MultiOutputRegressor
    from sklearn.utils import get_tags

    regressor = clone(regressor)
    return regressor if get_tags(regressor).target_tags.multi_output else MultiOutputRegressor(regressor)
