"""Linear probes: how plainly a layer of the model holds what was said."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from radarspeech.deep.multimodal.streams import pooling
from radarspeech.deep.multimodal.system import MultimodalModel
from radarspeech.deep.multimodal.trials import Trial
from radarspeech.errors import RadarSpeechError, require_list, require_type
from radarspeech.signals import Array

LAYERS = ("encoders", "BiLSTM")


@dataclass(frozen=True)
class Probe:
    """The true label of each test span, and the probe's answer."""

    truth: list[str]
    answers: list[str]

    def __repr__(self) -> str:
        return f"Probe({self.accuracy:.1f} % of {len(self.truth)} answers right)"

    def __add__(self, other: "Probe") -> "Probe":
        return Probe(self.truth + other.truth, self.answers + other.answers)

    @property
    def accuracy(self) -> float:
        """The percentage of answers that are right."""
        return 100 * float(np.mean(np.equal(self.truth, self.answers)))

    @property
    def labels(self) -> list[str]:
        """The order of the rows and columns of `confusion`."""
        return sorted({*self.truth, *self.answers})

    @property
    def confusion(self) -> Array:
        """Counts, with a row for each true label and a column for each answer."""
        return confusion_matrix(self.truth, self.answers, labels=self.labels)


def linear_probe(
    model: MultimodalModel | str | Path, *, training: Sequence[Trial], test: Sequence[Trial]
) -> dict[str, Probe]:
    """Fit logistic regression to a layer's mean over each labelled span, and test it.

    Parameters
    ----------
    model : MultimodalModel, or str or Path
        From `fit_multimodal`, or its file.
    training, test : sequence of Trial
        Those to fit the probes on, and those to ask about. Each needs a `content`, or `words`.

    Returns
    -------
    dict of str to Probe
        For "encoders" and "BiLSTM". Each has an ``accuracy`` in percent, and a ``confusion`` matrix in the
        order of its ``labels``.

    Examples
    --------
    >>> from radarspeech import deep
    >>> times = np.arange(4000) / 8000
    >>> tones = {"low": np.sin(700 * times), "high": np.sin(2000 * times)}
    >>> tones = {name: rs.Audio(samples, 8000) for name, samples in tones.items()}
    >>> trials = [deep.Trial({"laser": tone}, tone, content=name) for name, tone in tones.items()]
    >>> model = deep.fit_multimodal(trials, window=0.5, schedule=deep.Schedule(epochs=2))
    >>> deep.linear_probe(model, training=trials, test=trials)["encoders"]
    Probe(100.0 % of 2 answers right)
    """
    require_type("model", model, MultimodalModel, str, PathLike)
    training, test = require_list("training", training, Trial), require_list("test", test, Trial)
    if not (training and test):
        raise RadarSpeechError("A probe needs trials to learn from and trials to test on; give both.")
    model = model if isinstance(model, MultimodalModel) else MultimodalModel.load(model)
    (known, labels), (asked, truth) = _pooled(model, training), _pooled(model, test)
    if len(set(labels)) < 2:
        raise RadarSpeechError("A probe has nothing to tell apart; give trials of at least two contents.")
    probes = {}
    for layer, x, y in zip(LAYERS, known, asked, strict=True):
        regression = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
        probes[layer] = Probe(truth, regression.fit(x, labels).predict(y).tolist())
    return probes


def _pooled(model: MultimodalModel, trials: Sequence[Trial]) -> tuple[list[Array], list[str]]:
    means, labels = [], []
    for trial in trials:
        if not trial.spans:
            raise RadarSpeechError("A probe needs labels; give every trial a content, or words.")
        codes, states, _ = model.layers(trial.streams, content=model.content_of(trial))
        weights = pooling(trial.spans, covered=len(codes))
        means.append((weights @ codes, weights @ states))
        labels += [label for *_, label in trial.spans]
    return [np.vstack(layer) for layer in zip(*means, strict=True)], labels
