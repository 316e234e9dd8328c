"""Tell a mouth in plain view from one behind a hand or a mask, and from a pattern that is no mouth."""

import cv2
import numpy as np

from radarspeech.lips.network import Conv, ConvNet
from radarspeech.lips.segmentation import CUES, LEAST_SPREAD
from radarspeech.lips.steadying import MOUTH
from radarspeech.signals.fields import Array

VERIFIER = ConvNet(
    "verifier", (Conv(16, 4, 2), Conv(32, 4, 2), Conv(32), Conv(48, 4, 2), Conv(48), Conv(1, padding=0))
)
"""From the `standardised` patch to the log odds of a mouth, at two places side by side."""

# Log odds.
A_MOUTH = 0
_CLEARLY_A_FACE = 6  # the aligner gives real faces 5 to 10, and the signs that it takes for faces 0 to 5


def mouth_odds(patches: Array, *, face_odds: float = np.inf) -> Array:
    """Return the log odds that each RGB `MOUTH` patch shows a whole mouth, shape (n,).

    Doubt of the face around it, whose log odds are `face_odds`, counts against the mouth.
    """
    return VERIFIER(standardised(patches)).mean(axis=(1, 2, 3)) - 1.5 * max(_CLEARLY_A_FACE - face_odds, 0)


def standardised(patches: Array) -> Array:
    """Return the cues of `MOUTH` patches at half size, each scaled by its own statistics.

    Those of the clip would let a hand in one frame change the verdict on another.
    """
    shape = len(patches), MOUTH.rows // 2, MOUTH.columns // 2, 3
    small = cv2.resize(np.concatenate(patches), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    planes = np.array(cv2.split(small), np.float32).reshape(3, len(patches), -1)
    planes += 0.15 * planes.mean(axis=2, keepdims=True) + 4
    cues = np.tensordot(CUES.T, np.log(planes), 1)
    cues -= cues.mean(axis=2, keepdims=True)
    cues /= np.sqrt((cues**2).mean(axis=2, keepdims=True) + LEAST_SPREAD[:, None, None] ** 2)
    return cv2.merge(list(cues)).reshape(shape)
