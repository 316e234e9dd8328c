"""The command classifier, in the manner of scikit-learn."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import Tensor
from torch.nn import functional

from radarspeech.deep.arguments import check_run
from radarspeech.deep.commands.augmentation import varied, with_decoys
from radarspeech.deep.commands.features import Command, FeatureMaker, Features, Spectrum
from radarspeech.deep.commands.learned import COMMANDS_AT_ONCE, SHARES, Learned
from radarspeech.deep.commands.network import Fusion, FusionNetwork, Layout
from radarspeech.deep.commands.verifier import STREAMS, Verifier, streams_of
from radarspeech.deep.files import TensorFormat
from radarspeech.deep.hardware import seeded
from radarspeech.deep.scaling import Scaler
from radarspeech.deep.training import Schedule, fit_network
from radarspeech.deep.weights import arrays_of
from radarspeech.errors import (
    RadarSpeechError,
    require_integers,
    require_list,
    require_numbers,
    warn,
)
from radarspeech.progress import Progress, part_of
from radarspeech.regression.projection import Projection
from radarspeech.signals import Array

NONE_OF_THESE = "none of these"
"""The answer for what is no command. Training examples may have it as their label."""

EPOCHS, FEWEST_UPDATES = 12, 300
BATCH_SIZE = 64
FOLDS = 3
CALIBRATED_CONFIDENCE, UNCALIBRATED_CONFIDENCE = 0.9, 0.2


@dataclass(eq=False, repr=False, kw_only=True)
class CommandClassifier(ClassifierMixin, BaseEstimator):
    """Tells which of a few commands was said. It learns from whichever streams the examples have.

    Parameters
    ----------
    fusion : {"transformer", "early"}
        "early" joins the streams frame by frame, and is there for comparison.
    spectrum : {"mel", "mfcc"}
        What the speech branch reads.
    min_confidence : float, optional
        Below it, `predict` answers `NONE_OF_THESE`. By default 0.9 after `calibrate`, which rejects nine
        in ten utterances of the labels that it held out; before, a probability of 0.2.
    epochs : int, optional
        By default 12, or more for a small set.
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
    min_confidence: float | None = None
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
        check_run(checkpoints, progress)
        self.check_settings()
        commands, said = _checked(commands, labels)
        maker = FeatureMaker.fit(commands, spectrum=self.spectrum)
        features = _stacked(commands, maker)
        if not (sensed := features.durations.any(axis=1)).all():
            raise RadarSpeechError(f"Command {sensed.argmin()} has neither speech nor motion; leave it out.")
        self.learned_ = self._learn(maker, features, said, checkpoints, progress)
        return self

    def calibrate(
        self,
        commands: Sequence[Command],
        labels: Sequence[str],
        *,
        checkpoints: str | Path | None = None,
        progress: Progress = lambda share: None,
    ) -> "CommandClassifier":
        """Measure how like a command other speech can be, and return the classifier.

        Call it after `fit`, with the same arguments. It trains three more networks, each without a third
        of the labels, whose examples are then speech that it never learned. With fewer than three labels
        it warns, and changes nothing.
        """
        check_run(checkpoints, progress)
        commands, said = _checked(commands, labels)
        features = _stacked(commands, self._learned.features)
        names = np.random.default_rng(self.seed).permutation(np.setdiff1d(said, [NONE_OF_THESE]))
        if len(names) < FOLDS:
            warn(
                f"With {len(names)} commands, other speech will be taken for one of them; train {FOLDS} or "
                f"more, or add other speech with the label {NONE_OF_THESE!r}."
            )
            return self
        found: list[list[Array]] = [[] for _ in STREAMS]
        for fold in range(FOLDS):
            held, advance = np.isin(said, names[fold::FOLDS]), part_of(progress, part=fold, parts=FOLDS)
            rest = self._learn(
                self.learned_.features, features.rows(~held), said[~held], checkpoints, advance
            )
            rest = rest.with_verifier(features.rows(~held), said[~held])
            for case, streams in enumerate(STREAMS):
                unknown = features.rows(held).only(streams)
                chances, likeness = rest.judge(unknown)
                is_command = np.array(rest.labels)[chances.argmax(axis=1)] != NONE_OF_THESE
                found[case].append((likeness * is_command)[streams_of(unknown) == case])
        # Where no example had these streams, no likeness is enough.
        quantiles = [np.quantile(x, SHARES) if len(x := np.concatenate(own)) else SHARES + 9 for own in found]
        self.learned_ = replace(self.learned_.with_verifier(features, said), unknown=np.array(quantiles))
        return self

    @property
    def classes_(self) -> Array:
        return np.array(self.learned_.labels)

    def predict_proba(self, commands: Sequence[Command]) -> Array:
        """Return shape (commands, classes). The row is zero for a command with no stream that was learned."""
        parts = (self.learned_.read(features)[0] for features in self._batches(commands))
        return np.vstack([np.zeros((0, len(self._learned.labels))), *parts])

    def predict(self, commands: Sequence[Command]) -> Array:
        """Return the likeliest label of each command, or `NONE_OF_THESE`."""
        return self.recognise(commands)[0]

    def recognise(
        self, commands: Sequence[Command], *, rejection: float = CALIBRATED_CONFIDENCE
    ) -> tuple[Array, Array]:
        """Return what `predict` does, and the confidence in each command's likeliest label, from 0 to 1.

        After `calibrate`, that is the share of untrained speech which is less like a command than this
        is, and `rejection` is the default of `min_confidence`. Before, it is the label's probability.
        """
        learned, least = self._learned, self.min_confidence
        if least is None:
            least = UNCALIBRATED_CONFIDENCE if learned.unknown is None else rejection
        require_numbers(min_confidence=least)
        labels, confidences = [np.zeros(0, str)], [np.zeros(0)]
        for features in self._batches(commands):
            chances, confidence = learned.confidence(features)
            is_sure = (confidence >= least) & chances.any(axis=1)
            labels.append(np.where(is_sure, self.classes_[chances.argmax(axis=1)], NONE_OF_THESE))
            confidences.append(confidence)
        return np.concatenate(labels), np.concatenate(confidences)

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
        if self.min_confidence is not None:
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

    def _batches(self, commands: Sequence[Command]) -> Iterator[Features]:
        commands = require_list("commands", commands, Command)
        for start in range(0, len(commands), COMMANDS_AT_ONCE):
            yield _stacked(commands[start : start + COMMANDS_AT_ONCE], self._learned.features)

    def _learn(
        self,
        maker: FeatureMaker,
        features: Features,
        labels: Array,
        checkpoints: str | Path | None,
        progress: Progress,
    ) -> Learned:
        names, answers = np.unique(labels, return_inverse=True)
        layout = Layout(*maker.sizes, len(names), self.fusion)
        targets = np.eye(len(names), dtype=np.float32)[answers]
        with seeded(self.seed):
            network = FusionNetwork(layout)

        def batch(numbers: Array, rng: np.random.Generator) -> list[Array]:
            return with_decoys(varied(features.rows(numbers), rng), targets[numbers], rng)

        def loss(target: Tensor, *streams: Tensor) -> Tensor:
            return functional.cross_entropy(network(*streams), target)

        enough = max(EPOCHS, math.ceil(FEWEST_UPDATES / math.ceil(len(labels) / BATCH_SIZE)))
        fit_network(
            network,
            batch=batch,
            loss=loss,
            count=len(labels),
            schedule=Schedule(enough if self.epochs is None else self.epochs, BATCH_SIZE, 3e-3, 0.1),
            seed=self.seed,
            checkpoints=checkpoints,
            data=[answers, *features],
            progress=progress,
        )
        return Learned(names.tolist(), maker, layout, arrays_of(network.state_dict()))


def _checked(commands: Sequence[Command], labels: Sequence[str]) -> tuple[list[Command], Array]:
    commands, labels = require_list("commands", commands, Command), require_list("labels", labels, Hashable)
    if len(commands) != len(labels):
        raise RadarSpeechError(f"There are {len(commands)} commands and {len(labels)} labels; give one each.")
    if len(set(labels)) < 2:
        raise RadarSpeechError("There is nothing to tell apart; give examples of at least two labels.")
    return commands, np.asarray(labels, str)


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
        "verifier": Verifier,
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
