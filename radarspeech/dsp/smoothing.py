"""Smoothing in time."""

import numpy as np

from radarspeech.dsp.context import _slide
from radarspeech.signals import Array


def smooth(x: Array, frames: float) -> Array:
    """Smooth along the first axis with a Gaussian of deviation `frames`, holding the ends."""
    reach = int(3 * frames) + 1
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2)
    padded = np.pad(x, ((reach, reach), (0, 0)), mode="edge")
    return _slide(weights[None] / weights.sum(), padded)
