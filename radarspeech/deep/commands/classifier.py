"""The command classifier, in the manner of scikit-learn."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import get_args

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import Tensor
from torch.nn import functional

from radarspeech.deep.arguments import as_reals, check_run
from radarspeech.deep.commands.augmentation import varied
from radarspeech.deep.commands.features import Command, FeatureMaker, Features, Spectrum
from radarspeech.deep.commands.network import Fusion, FusionNetwork, Layout
from radarspeech.deep.files import TensorFormat
from radarspeech.deep.hardware import seeded
from radarspeech.deep.scaling import Scaler
from radarspeech.deep.training import Schedule, fit_network
from radarspeech.deep.weights import Weights, arrays_of, with_weights
from radarspeech.errors import (
    RadarSpeechError,
    require_integers,
    require_list,
    require_numbers,
    require_shape,
)
from radarspeech.progress import Progress
from radarspeech.regression.projection import Projection
from radarspeech.signals import Array

NONE_OF_THESE = "none of these"
"""The answer for what is no command. Training examples may have it as their label."""

EPOCHS, FEWEST_UPDATES = 25, 300
BATCH_SIZE = 64
COMMANDS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Learned:
    """All that `CommandClassifier.fit` finds."""

    labels: list[str]
    features: FeatureMaker
    layout: Layout
    weights: Weights

    @cached_property
    def network(self) -> FusionNetwork:
        return with_weights(partial(FusionNetwork, self.layout), weights=self.weights)


@dataclass(eq=False, repr=False, kw_only=True)
class CommandClassifier(ClassifierMixin, BaseEstimator):
    """Tells which of a few commands was said. It learns from whichever streams the examples have.

    Parameters
    ----------
    fusion : {"transformer", "early"}
        "early" joins the streams frame by frame, and is there for comparison.
    spectrum : {"mel", "mfcc"}
        What the speech branch reads.
    min_confidence : float
        `predict` answers `NONE_OF_THESE` when no label is this probable.
    epochs : int, optional
        By default 25, or more for a small set.
    seed : int
        For the first weights, the order of the examples and their augmentation.

    Attributes
    ----------
    classes_ : ndarray of str
        The labels in sorted order, as the columns of `predict_proba` are.

    Examples
    --------
    >>> from radarspeech import deep
    >>> times = np.linspace(0, 0.5, 25)
    >>> up, down = (deep.Command(motion=deep.Series(times, slope * times)) for slope in (1, -1))
    >>> classifier = deep.CommandClassifier(epochs=20).fit([up, down] * 4, ["up", "down"] * 4)
    >>> classifier.predict([down, up]).tolist()
    ['down', 'up']
    """

    fusion: Fusion = "transformer"
    spectrum: Spectrum = "mel"
    min_confidence: float = 0.2
    epochs: int | None = None
    seed: int = 0
    learned_: Learned = field(init=False)

    def fit(
        self,
        commands: Sequence[Command],
        labels: Sequence[str],
        *,
        checkpoints: str | Path | None = None,
        progress: Progress = lambda share: None,
    ) -> "CommandClassifier":
        """Learn from examples, and return the classifier.

        Parameters
        ----------
        commands : sequence of Command
            Each has at least one stream.
        labels : sequence of str
            One for each command; at least two must differ.
        checkpoints : str or Path, optional
            A folder in which training is saved as it goes, and from which it resumes.
        progress : callable, optional
            Called with the share of the work that is done, from 0 to 1.
        """
        commands, labels = (
            require_list("commands", commands, Command),
            require_list("labels", labels, Hashable),
        )
        check_run(checkpoints, progress)
        self.check_settings()
        _check_labels(commands, labels)
        names, answers = np.unique(np.asarray(labels, str), return_inverse=True)
        maker = FeatureMaker.fit(commands, spectrum=self.spectrum)
        features, layout = _stacked(commands, maker), Layout(*maker.sizes, len(names), self.fusion)
        if not (sensed := features.durations.any(axis=1)).all():
            raise RadarSpeechError(f"Command {sensed.argmin()} has neither speech nor motion; leave it out.")
        with seeded(self.seed):
            network = FusionNetwork(layout)

        def batch(numbers: Array, rng: np.random.Generator) -> list[Array]:
            return [answers[numbers], *varied(Features(*(part[numbers] for part in features)), rng)]

        def loss(answer: Tensor, *streams: Tensor) -> Tensor:
            return functional.cross_entropy(network(*streams), answer, label_smoothing=0.1)

        enough = max(EPOCHS, math.ceil(FEWEST_UPDATES / math.ceil(len(commands) / BATCH_SIZE)))
        fit_network(
            network,
            batch=batch,
            loss=loss,
            count=len(commands),
            schedule=Schedule(enough if self.epochs is None else self.epochs, BATCH_SIZE, 3e-3, 0.1),
            seed=self.seed,
            checkpoints=checkpoints,
            data=[answers, *features],
            progress=progress,
        )
        self.learned_ = Learned(names.tolist(), maker, layout, arrays_of(network.state_dict()))
        return self

    @property
    def classes_(self) -> Array:
        return np.array(self.learned_.labels)

    def predict_proba(self, commands: Sequence[Command]) -> Array:
        """Return shape (commands, classes). The row is zero for a command with no stream that was learned."""
        commands = require_list("commands", commands, Command)
        chances = np.zeros((len(commands), len(self._learned.labels)))
        for start in range(0, len(commands), COMMANDS_AT_ONCE):
            features = _stacked(commands[start : start + COMMANDS_AT_ONCE], self.learned_.features)
            if len(sensed := np.flatnonzero(features.durations.any(axis=1))):
                with torch.inference_mode():
                    logits = self.learned_.network(*(torch.from_numpy(part[sensed]) for part in features))
                chances[start + sensed] = logits.double().softmax(dim=1).numpy()
        return chances

    def predict(self, commands: Sequence[Command]) -> Array:
        """Return the likeliest label of each command, or `NONE_OF_THESE`."""
        return self.decide(self.predict_proba(commands))

    def decide(self, chances: Array) -> Array:
        """Turn the result of `predict_proba` into that of `predict`."""
        require_numbers(min_confidence=self.min_confidence)
        chances = as_reals("chances", chances)
        require_shape("chances", chances, None, len(self._learned.labels))
        is_sure = (chances.max(axis=1) >= self.min_confidence) & chances.any(axis=1)
        return np.where(is_sure, self.classes_[chances.argmax(axis=1)], NONE_OF_THESE)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the fitted classifier at exactly `path`."""
        CLASSIFIER_FILE.write(path, self.contents(), overwrite=overwrite)

    @classmethod
    def load(cls, path: str | Path) -> "CommandClassifier":
        """Read what `save` wrote."""
        return cls.from_contents(CLASSIFIER_FILE.read(path))

    def contents(self) -> dict:
        """Return what a file must hold of the classifier."""
        return {"settings": self.get_params(), "learned": self._learned}

    @classmethod
    def from_contents(cls, contents: dict) -> "CommandClassifier":
        """Undo `contents`."""
        classifier = cls(**contents["settings"])
        classifier.learned_ = contents["learned"]
        return classifier

    def check_settings(self) -> None:
        """Raise unless `fit` can use the settings, which scikit-learn wants stored unchecked."""
        require_numbers(min_confidence=self.min_confidence)
        require_integers(least=0, seed=self.seed)
        if self.epochs is not None:
            require_integers(least=1, epochs=self.epochs)
        for value, choices in ((self.fusion, get_args(Fusion)), (self.spectrum, get_args(Spectrum))):
            if value not in choices:
                raise RadarSpeechError(f"There is no setting {value!r}; choose {' or '.join(choices)}.")

    @property
    def _learned(self) -> Learned:
        if not hasattr(self, "learned_"):
            raise RadarSpeechError("The classifier has learned nothing yet; call fit first.")
        return self.learned_


def _check_labels(commands: Sequence[Command], labels: Sequence[str]) -> None:
    if len(commands) != len(labels):
        raise RadarSpeechError(f"There are {len(commands)} commands and {len(labels)} labels; give one each.")
    if len(set(labels)) < 2:
        raise RadarSpeechError("There is nothing to tell apart; give examples of at least two labels.")


def _stacked(commands: Sequence[Command], maker: FeatureMaker) -> Features:
    return Features(*map(np.stack, zip(*map(maker, commands), strict=True)))


CLASSIFIER_FILE = TensorFormat(
    "command classifier",
    2,
    {
        "classifier": Learned,
        "features": FeatureMaker,
        "layout": Layout,
        "projection": Projection,
        "scaler": Scaler,
    },
    dict,
    {
        "Learned": Learned,
        "FeatureMaker": FeatureMaker,
        "Layout": Layout,
        "Projection": Projection,
        "Scaler": Scaler,
    },
)
