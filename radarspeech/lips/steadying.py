"""Patches of the mouth that stay the same wherever the head is and whatever the lamp."""

import cv2
import numpy as np

from radarspeech.lips.geometry import Window
from radarspeech.signals.fields import Array

MOUTH = Window(64, 48, density=28, center=0.1j)
"""The patch in which the lips are looked for."""
CROP_SHAPE = 40, 48, 3
"""Rows, columns and colours of each picture in `LipTrack.crops`."""
SKIN = 150
"""The grey level that the skin is brought to."""

_CROP = np.s_[:, 5:45, 8:56]
_NOSE_AND_CHEEKS = np.s_[:, :10, 10:54]
_SHADING_SCALE = 9  # pixels
_MEMORY = 100  # frames


class Drift:
    """A quantity that is measured once a batch, and must change smoothly from frame to frame."""

    def __init__(self, memory: int = _MEMORY) -> None:
        self._memory = memory  # frames
        self._value: Array | None = None
        self._seen = 0

    def update(self, measured: Array, frames: int) -> Array:
        """Return a value for each frame of a batch, moving from the last batch's towards `measured`."""
        memory = min(self._seen, self._memory)  # so that a short first batch is soon outweighed
        self._seen += frames
        if self._value is None:
            self._value = measured
            return np.broadcast_to(measured, (frames, *measured.shape))
        shares = np.arange(1, frames + 1, dtype=np.float32) / (frames + memory)
        values = self._value + np.multiply.outer(shares, measured - self._value)
        self._value = values[-1].copy()
        return values


class Light:
    """Takes exposure and colour cast out of each frame, and the slower shading out of each batch."""

    def __init__(self, memory: int = _MEMORY) -> None:
        self._shading = Drift(memory)

    def even(self, patches: Array) -> Array:
        """Return `MOUTH` patches, shape (n, rows, columns, 3), as float32 in which skin is about 1."""
        evened = np.add(patches, 4, dtype=np.float32)  # keeps a nearly black channel from amplifying noise
        skin = evened[_NOSE_AND_CHEEKS].sum(axis=1).sum(axis=1)
        evened /= np.repeat(skin[:, None, None], MOUTH.columns, axis=2)  # NumPy is faster a row at a time
        shading = cv2.GaussianBlur(evened.mean(axis=0), (0, 0), _SHADING_SCALE)
        evened /= self._shading.update(shading, len(patches))
        return evened


def crops_of(evened: Array) -> Array:
    """Return the mouth crops, as uint8, of patches that `Light` has evened."""
    return cv2.convertScaleAbs(evened.reshape(len(evened), -1), alpha=SKIN).reshape(evened.shape)[_CROP]
