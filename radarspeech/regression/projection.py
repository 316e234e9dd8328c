"""Linear projections of feature vectors."""

from dataclasses import dataclass

import numpy as np

from radarspeech.signals import Array

ROWS_FOR_STATISTICS = 20_000


@dataclass(frozen=True, eq=False)
class Projection:
    """The map ``(x - mean) @ axes``."""

    mean: Array
    axes: Array

    def __call__(self, x: Array) -> Array:
        return (x.astype(np.float32, copy=False) - self.mean) @ self.axes


def principal_axes(x: Array, size: int, *, weights: Array | float = 1.0) -> Projection:
    """Return the projection on the `size` directions in which ``x * weights`` varies most."""
    x = thin(x)
    mean = x.mean(axis=0)
    centred = (x - mean) * np.float32(weights)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :size]
    return Projection(mean, (axes.T * weights).T.astype(np.float32))


def thin(x: Array, most: int = ROWS_FOR_STATISTICS) -> Array:
    """Return at most `most` evenly spaced rows."""
    return x[:: -(-len(x) // most)]


def spread(x: Array) -> float:
    """Return the RMS distance of the rows of `x` from their mean, or 1 if they are all the same."""
    return float(np.sqrt(x.var(axis=0).sum())) or 1.0
