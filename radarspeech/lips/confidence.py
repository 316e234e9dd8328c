"""The chance that measured lips are right."""

import numpy as np

from radarspeech.signals.fields import Array

TOLERANCE = 0.15
"""Lips are right if their width, height and centre are each this near the truth, as shares of its width."""

# Logistic regressions on the `evidence`, from ``python -m fitting.lips.confidence``.
_WEIGHTS = {"default": (-1.82, 0.16, -1.64, -3.51, -6.68), "paper": (-1.38, -0.19, -2.32, -10.01, -5.31)}


def confidence(odds: Array, outlines: Array, *, method: str) -> Array:
    """Return the chance that each outline is within `TOLERANCE`, or 0 where there is none.

    Parameters
    ----------
    odds : ndarray, shape (n,)
        Log odds that the patch shows a mouth.
    outlines : ndarray, shape (n, 5)
        Width, height, x and y in mouth widths, and the overlap with the pixels that were taken for lips.
    method : {"default", "paper"}
        How the outlines were found.
    """
    return np.nan_to_num(0.5 + 0.5 * np.tanh(evidence(odds, outlines) @ _WEIGHTS[method] / 2))


def evidence(odds: Array, outlines: Array) -> Array:
    """Return 1, the odds of a mouth, and how ragged, odd in width and far off centre each outline is."""
    width, _, x, y, overlap = outlines.T
    signs = np.minimum(odds, 8), np.log(1.01 - overlap), np.abs(np.log(width)), np.hypot(x, y)
    return np.column_stack([np.ones(len(odds)), *signs])
