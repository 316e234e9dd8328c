"""A mixture of local LSSVMs, each of which answers for the samples near its gate.

Regression alone would answer a doubt between two classes of target with their average, which is neither. So
each expert also scores the classes that it has met, and moves its answer toward the likeliest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radarspeech.errors import RadarSpeechError, require_shape
from radarspeech.regression.clustering import squared_distances
from radarspeech.regression.kernels import Expansion
from radarspeech.signals import Array


@dataclass(frozen=True, eq=False)
class Expert:
    """An LSSVM in reduced rank, and the mean target of each of its classes.

    ``lssvm.predict(x) * scales @ readout`` is the target, followed by a score for each class.
    """

    lssvm: Expansion
    scales: Array
    readout: Array
    class_means: Array

    def __post_init__(self) -> None:
        require_shape("An expert's class means", self.class_means, None, None)
        require_shape("An expert's readout", self.readout, self.lssvm.shape[1], sum(self.class_means.shape))
        require_shape("An expert's scales", self.scales, len(self.readout))

    def predict(self, x: Array, decision: "Decision") -> Array:
        readout, class_means = self._in_single_precision
        return decision(self.lssvm.predict(x) @ readout, class_means)

    @cached_property
    def _in_single_precision(self) -> tuple[Array, Array]:
        return self.scales[:, None] * self.readout, self.class_means.astype(np.float32)


@dataclass(frozen=True)
class Decision:
    """Scores, to the power `sharpness`, weigh the classes; the answer moves a share `pull` that way."""

    sharpness: float
    pull: float

    def __call__(self, outputs: Array, class_means: Array) -> Array:
        target, scores = outputs[:, : class_means.shape[1]], outputs[:, class_means.shape[1] :]
        belief = np.maximum(scores, 1e-4) ** self.sharpness
        return target + self.pull * (belief / belief.sum(axis=1, keepdims=True) - scores) @ class_means


@dataclass(frozen=True, eq=False)
class Mixture:
    """Experts and their gates, which read samples times `scale`. The nearest few answer each sample."""

    experts: Sequence[Expert]
    gates: Array
    scale: float
    experts_per_sample: int
    decision: Decision

    def __post_init__(self) -> None:
        require_shape("A mixture's gates", self.gates, len(self.experts), None)
        for expert in self.experts:
            if (expert.lssvm.shape[0], expert.class_means.shape[1]) != self.shape:
                raise RadarSpeechError("A mixture's experts differ in their inputs or outputs.")

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of inputs and of outputs."""
        return self.gates.shape[1], self.experts[0].class_means.shape[1]

    def predict(self, x: Array) -> Array:
        """Map samples of shape (n, inputs) to targets."""
        x, y = x * np.float32(self.scale), np.zeros((len(x), self.shape[1]), np.float32)
        for expert, shares in zip(self.experts, gate(x, self.gates, self.experts_per_sample).T, strict=True):
            if len(rows := np.flatnonzero(shares)):
                y[rows] += shares[rows, None] * expert.predict(x[rows], self.decision)
        return y


def gate(x: Array, gates: Array, nearest: int) -> Array:
    """Return each expert's share in each sample; shape (samples, experts).

    A share falls to zero as another gate comes nearer, so the output never jumps between experts.
    """
    weights = np.ones((len(x), len(gates)), np.float32)
    if len(gates) > nearest:
        distances = squared_distances(x, gates)
        first_left_out = np.partition(distances, nearest, axis=1)[:, [nearest]]
        weights = np.maximum(first_left_out - distances, 0)
        weights[np.arange(len(x)), distances.argmin(axis=1)] += 1e-9
    return weights / weights.sum(axis=1, keepdims=True)
