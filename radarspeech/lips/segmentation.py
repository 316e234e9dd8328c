import numpy as np

from radarspeech.lips.threshold import threshold_lips
from radarspeech.signals.fields import Array


def segment_lips(evened: Array) -> Array:
    """Return width, height, x, y and confidence for each patch."""
    return np.array([threshold_lips(patch) for patch in evened])
