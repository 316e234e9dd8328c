"""Smoothing in time."""

import numpy as np

from radarspeech.dsp.context import filter_bank
from radarspeech.signals import Array


def smooth(x: Array, frames: float, *, causal: bool = False) -> Array:
    """Smooth the columns of `x` with a Gaussian of deviation `frames`, or its past half, holding the ends."""
    # scipy.ndimage has no causal form, and takes 0.2 s to import, in each worker of a recovery.
    back = smoothing_reach(frames)
    ahead = 0 if causal else back
    weights = np.exp(-0.5 * (np.arange(-back, ahead + 1) / frames) ** 2)
    held = x.take(np.arange(-back, len(x) + ahead), axis=0, mode="clip")
    return filter_bank(weights[None] / weights.sum(), held)


def smoothing_reach(frames: float) -> int:
    """Return the number of rows on each side that `smooth` reads."""
    return int(3 * frames) + 1


def local_mean(x: Array, frames: float, *, weights: Array | float = 1.0, causal: bool = False) -> Array:
    """Like `smooth`, but each row counts by its weight, of shape (n, 1), and nothing lies beyond the ends."""
    weighted = np.column_stack([x, np.ones(len(x), x.dtype)]) * weights
    sums = smooth(np.pad(weighted, ((1, 1), (0, 0))), frames, causal=causal)[1:-1]
    return sums[:, :-1] / (sums[:, -1:] + 1e-6)
