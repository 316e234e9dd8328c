"""Linear projections of feature vectors."""

from dataclasses import dataclass

import numpy as np

from radarspeech.errors import require_shape
from radarspeech.signals import Array

ROWS_FOR_STATISTICS = 20_000


@dataclass(frozen=True, eq=False)
class Projection:
    """The map ``(x - mean) @ axes``."""

    mean: Array
    axes: Array

    def __post_init__(self) -> None:
        require_shape("A projection's mean", self.mean, None)
        require_shape("A projection's axes", self.axes, len(self.mean), None)

    @classmethod
    def affine(cls, weights: Array, bias: Array) -> "Projection":
        """Return the map ``x @ weights + bias``, which must have fewer outputs than inputs."""
        return cls(np.linalg.lstsq(weights.T, -bias)[0], weights)

    @property
    def size(self) -> int:
        """The number of outputs."""
        return self.axes.shape[1]

    def __call__(self, x: Array) -> Array:
        return (x.astype(np.float32, copy=False) - self.mean) @ self.axes


def principal_axes(x: Array, size: int, *, weights: Array | float = 1.0) -> Projection:
    """Return the projection on the `size` directions in which ``x * weights`` varies most."""
    x = thin(x)
    mean = x.mean(axis=0)
    centred = (x - mean) * np.float32(weights)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :size]
    return Projection(mean, (axes.T * weights).T.astype(np.float32))


def leading_axes(x: Array, size: int, rng: np.random.Generator) -> Array:
    """Return nearly the first `size` right singular vectors of a wide `x`, by subspace iteration."""
    axes = rng.standard_normal((x.shape[1], min(size + 10, *x.shape)), np.float32)
    for _ in range(3):
        axes = np.linalg.qr(x.T @ (x @ axes))[0]
    projected = x @ axes
    return axes @ np.linalg.eigh(projected.T @ projected)[1][:, ::-1][:, :size]


def thin(x: Array, most: int = ROWS_FOR_STATISTICS) -> Array:
    """Return at most `most` evenly spaced rows."""
    return x[:: -(-len(x) // most)]


def spread(x: Array) -> float:
    """Return the RMS distance of the rows of `x` from their mean, or 1 if they are all the same."""
    return float(np.sqrt(x.var(axis=0).sum())) or 1.0
