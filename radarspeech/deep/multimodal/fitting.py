"""The two stages of training, and the end-to-end variant that has only the second."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from types import NoneType

import numpy as np
from torch import Tensor

from radarspeech.deep.arguments import check_run
from radarspeech.deep.hardware import seeded
from radarspeech.deep.multimodal.loss import hybrid_loss
from radarspeech.deep.multimodal.networks import Pretraining, RecoveryNetwork
from radarspeech.deep.multimodal.streams import GRID_RATE, Normalization, Stream, fitted_to, pooling
from radarspeech.deep.multimodal.system import MEL, MultimodalModel
from radarspeech.deep.multimodal.trials import Trial
from radarspeech.deep.scaling import Scaler
from radarspeech.deep.training import Schedule, fit_network
from radarspeech.deep.weights import arrays_of
from radarspeech.errors import (
    RadarSpeechError,
    require_integers,
    require_list,
    require_numbers,
    require_type,
    warn,
)
from radarspeech.progress import Progress, part_of
from radarspeech.signals import Array, Audio

SCHEDULE = Schedule(epochs=40, learning_rate=3e-3)


def fit_multimodal(
    trials: Sequence[Trial],
    *,
    streams: Sequence[str] | None = None,
    pretrain: bool = True,
    content_embedding: bool = False,
    normalization: Mapping[str, Normalization] | None = None,
    window: float = 6.0,
    schedule: Schedule = SCHEDULE,
    seed: int = 0,
    checkpoints: str | Path | None = None,
    progress: Progress = lambda share: None,
) -> MultimodalModel:
    """Learn to recover the trials' audio from their streams. All statistics come from `trials` alone.

    Parameters
    ----------
    trials : sequence of Trial
        The training utterances.
    streams : sequence of str, optional
        The names of those to read; by default, all that the first trial has. Each gets an encoder.
    pretrain : bool
        Whether Stage I first teaches the encoders the trials' labels, after which they are frozen. Without
        it the whole network is trained end to end, and needs no labels.
    content_embedding : bool
        Tell the BiLSTM each trial's content, in training and in use. This gives the answer away.
    normalization : mapping of str to {"global", "feature", "instance"}, optional
        By default UWB and mmWave maps get "instance", other waveforms "global" and other rows "feature".
    window : float
        Seconds to which each training trial is padded or cut.
    schedule : Schedule
        For each stage.
    seed : int
        For the first weights and the order of the trials.
    checkpoints : str or Path, optional
        A folder in which training is saved as it goes, and from which it resumes.
    progress : callable, optional
        Called with the share of the work that is done, from 0 to 1.

    Returns
    -------
    MultimodalModel

    Examples
    --------
    >>> from radarspeech import deep
    >>> times = np.arange(4000) / 8000
    >>> tones = {"low": np.sin(700 * times), "high": np.sin(2000 * times)}
    >>> tones = {name: rs.Audio(samples, 8000) for name, samples in tones.items()}
    >>> trials = [deep.Trial({"laser": tone}, tone, content=name) for name, tone in tones.items()]
    >>> model = deep.fit_multimodal(trials, window=0.5, schedule=deep.Schedule(epochs=2))
    >>> model.recover({"laser": tones["low"]}).duration
    0.5
    """
    trials = require_list("trials", trials, Trial)
    streams = None if streams is None else require_list("streams", streams, str)
    require_type("normalization", normalization, Mapping, NoneType)
    require_type("schedule", schedule, Schedule)
    require_numbers(window=window)
    require_integers(least=0, seed=seed)
    check_run(checkpoints, progress)
    names = list(trials[0].streams if streams is None and trials else streams or ())
    if unused := set(normalization or ()) - set(names):
        raise RadarSpeechError(f"normalization names {unused.pop()!r}; the streams are {', '.join(names)}.")
    frames = round(window * GRID_RATE) if np.isfinite(window) else 0
    if not trials or not names or frames < 2:
        raise RadarSpeechError(
            "There is nothing to learn from; give trials, a stream and a window in seconds."
        )
    if (pretrain and not all(t.spans for t in trials)) or (
        content_embedding and not all(t.content for t in trials)
    ):
        raise RadarSpeechError(
            "A trial has no content; label it, or turn pretrain and content_embedding off."
        )
    if cut := sum(trial.audio.duration > window + 1 / GRID_RATE for trial in trials):
        warn(
            f"{cut} of {len(trials)} trials are cut to {window:g} s for training; a longer window keeps them."
        )

    readings, chosen = [trial.streams for trial in trials], normalization or {}
    fitted = [Stream.fit(name, training=readings, normalization=chosen.get(name)) for name in names]
    inputs = [np.stack([stream.on_grid(reading, frames=frames) for reading in readings]) for stream in fitted]
    contents = sorted({trial.content for trial in trials}) if content_embedding else []
    with seeded(seed):
        network = RecoveryNetwork(fitted, len(contents))
    fit = partial(fit_network, count=len(trials), schedule=schedule, seed=seed, checkpoints=checkpoints)

    if pretrain:
        covered = [min(max(stream.frames_in(reading) for stream in fitted), frames) for reading in readings]
        arrays = [*_labelled_spans(trials, covered, frames), *inputs]
        with seeded(seed):
            first = Pretraining(network.encoders, int(arrays[1].max()) + 1)
        fit(
            first,
            batch=partial(_rows, arrays),
            loss=first,
            data=arrays,
            progress=part_of(progress, part=0, parts=2),
        )
        network.encoders.requires_grad_(False)
        progress = part_of(progress, part=1, parts=2)

    def loss(truth: Tensor, *given: Tensor) -> Tensor:
        return hybrid_loss(network(*given)[2], truth)

    spectrograms = [_spectrogram(trial.audio, frames) for trial in trials]
    scaler = Scaler.fit(spectrograms, per_channel=False)
    numbers = np.array([contents.index(trial.content) if contents else 0 for trial in trials])
    arrays = [np.stack(list(map(scaler, spectrograms))), numbers, *inputs]
    fit(network, batch=partial(_rows, arrays), loss=loss, data=arrays, progress=progress)
    return MultimodalModel(fitted, frames, scaler, contents, arrays_of(network.state_dict()))


def _rows(arrays: list[Array], numbers: Array, rng: np.random.Generator) -> list[Array]:
    return [array[numbers] for array in arrays]


def _spectrogram(audio: Audio, frames: int) -> Array:
    samples = audio.resampled(MEL.rate).normalized().samples
    return MEL.log_mel(Audio(fitted_to(samples, round(frames * MEL.hop * MEL.rate)), MEL.rate))[:frames]


def _labelled_spans(trials: Sequence[Trial], covered: list[int], frames: int) -> tuple[Array, Array]:
    """Return pooling weights of shape (trials, spans, frames), and each span's class or -1."""
    classes = {label: n for n, label in enumerate(sorted({s[2] for trial in trials for s in trial.spans}))}
    most = max(len(trial.spans) for trial in trials)
    weights, labels = np.zeros((len(trials), most, frames), np.float32), np.full((len(trials), most), -1)
    for n, (trial, count) in enumerate(zip(trials, covered, strict=True)):
        weights[n, : len(trial.spans), :count] = pooling(trial.spans, covered=count)
        labels[n, : len(trial.spans)] = [classes[label] for *_, label in trial.spans]
    return weights, labels
