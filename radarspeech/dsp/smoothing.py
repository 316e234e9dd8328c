"""Smoothing in time."""

import numpy as np

from radarspeech.dsp.context import filter_bank
from radarspeech.signals import Array


def smooth(x: Array, frames: float) -> Array:
    """Smooth the columns of `x` with a Gaussian of deviation `frames`, holding the ends."""
    # scipy.ndimage has this, but takes 0.15 s to import, in each worker of a recovery.
    reach = smoothing_reach(frames)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2)
    held = x.take(np.arange(-reach, len(x) + reach), axis=0, mode="clip")
    return filter_bank(weights[None] / weights.sum(), held)


def smoothing_reach(frames: float) -> int:
    """Return the number of rows on each side that `smooth` reads."""
    return int(3 * frames) + 1


def local_mean(x: Array, frames: float, *, weights: Array | float = 1.0) -> Array:
    """Like `smooth`, but each row counts by its weight, of shape (n, 1), and nothing lies beyond the ends."""
    weighted = np.column_stack([x, np.ones(len(x), x.dtype)]) * weights
    sums = smooth(np.pad(weighted, ((1, 1), (0, 0))), frames)[1:-1]
    return sums[:, :-1] / (sums[:, -1:] + 1e-6)
