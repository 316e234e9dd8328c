"""Standardising with statistics that are measured once, on training data only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarspeech.signals import Array


@dataclass(frozen=True, eq=False)
class Scaler:
    """The map ``(x - mean) / deviation``."""

    mean: Array
    deviation: Array

    def __call__(self, x: Array) -> Array:
        return ((x - self.mean) / self.deviation).astype(np.float32)

    @classmethod
    def fit(cls, arrays: Sequence[Array], *, per_channel: bool) -> "Scaler":
        """Measure arrays of shape (rows, channels) as one. A constant channel is only centred."""
        rows = sum(map(len, arrays))

        def average(sums: list[Array]) -> Array:
            means = np.sum(sums, axis=0) / rows
            return means if per_channel else np.full_like(means, means.mean())

        mean = average([x.sum(axis=0, dtype=float) for x in arrays])
        deviation = np.sqrt(average([((x - mean) ** 2).sum(axis=0) for x in arrays]))
        rounding = 1e-7 * np.abs(mean) + 1e-9 * deviation.max()
        return cls(mean, np.where(deviation > rounding, deviation, 1))


def standardised(x: Array) -> Array:
    """Give `x` a mean of 0 and a deviation of 1 by its own statistics."""
    return ((x - x.mean()) / (x.std() or 1)).astype(np.float32)
