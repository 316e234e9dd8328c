"""A boosted cascade of multi-block local binary patterns (Liao and others 2007), which proposes faces.

The classifiers are those that scikit-image ships, in OpenCV's format. Its own detector takes four times as
long, which is a tenth of the time of tracking a short clip, and 0.4 s to import.
"""

from functools import cache
from xml.etree import ElementTree

import cv2
import numpy as np
from skimage.data import lbp_frontal_face_cascade_filename

from radarspeech.dsp.compiling import compiled
from radarspeech.signals.fields import Array

WINDOW = 24
"""The side of the cascade's window, and so of the smallest face, in pixels."""

_SCALE_STEP = 1.2
# Row and column of the eight outer blocks of a feature, from the code's highest bit to its lowest.
_RING = (0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)


def detect_faces(grey: Array, *, widest: float) -> list[tuple[complex, float]]:
    """Return the middle and the width of each face in a picture of uint8, up to `widest` pixels wide."""
    features, votes, thresholds = _classifiers()
    middles, widths = [], []
    scale = 1.0
    while WINDOW * scale <= min(widest, *grey.shape):
        sums = cv2.integral(cv2.resize(grey, None, fx=1 / scale, fy=1 / scale))
        passed = np.zeros((sums.shape[0] - WINDOW, sums.shape[1] - WINDOW), bool)
        corners = (features @ (sums.shape[1], 1)).astype(np.uint64)
        _scan(sums.ravel(), corners, votes, thresholds, passed)
        for row, column in np.argwhere(passed):
            middles.append((complex(column, row) + (1 + 1j) * WINDOW / 2) * scale - (0.5 + 0.5j))
            widths.append(WINDOW * scale)
        scale *= _SCALE_STEP
    return _merged(np.array(middles), np.array(widths))


def _merged(middles: Array, widths: Array) -> list[tuple[complex, float]]:
    """Average the windows that lie on one face, starting where they lie thickest."""
    alike = np.abs(middles - middles[:, None]) / widths + np.abs(np.log(widths / widths[:, None])) / 2 < 0.5
    faces = []
    while alike.any():
        group = alike[alike.sum(axis=1).argmax()].copy()
        faces.append((complex(middles[group].mean()), float(widths[group].mean())))
        alike[group] = alike[:, group] = False
    return faces


@cache
def _classifiers() -> tuple[Array, Array, Array]:
    """Return for each weak classifier the corners of its blocks, its vote for each code, and a threshold.

    The shapes are (n, 4, 4, 2), (n, 256) and (n,). The threshold is NaN except at the end of a stage.
    """

    def numbers(element: ElementTree.Element, tag: str) -> Array:
        return np.array(element.findtext(tag, "").split(), float)

    root = ElementTree.parse(lbp_frontal_face_cascade_filename())
    blocks = [numbers(feature, "rect").astype(int) for feature in root.iterfind("cascade/features/_")]
    grid = np.moveaxis(np.indices((4, 4)), 0, 2)
    features, votes, thresholds = [], [], []
    for stage in root.iterfind("cascade/stages/_"):
        for classifier in stage.iterfind("weakClassifiers/_"):
            node = numbers(classifier, "internalNodes").astype("<i4")
            left, top, width, height = blocks[node[2]]
            features.append((top, left) + grid * (height, width))
            in_set = np.unpackbits(node[3:].view(np.uint8), bitorder="little")
            votes.append(np.where(in_set, *numbers(classifier, "leafValues")))
            thresholds.append(np.nan)
        thresholds[-1] = numbers(stage, "stageThreshold")[0]
    return np.array(features), np.array(votes), np.array(thresholds)


@compiled()
def _scan(sums: Array, corners: Array, votes: Array, thresholds: Array, passed: Array) -> None:
    """Mark the windows that pass every stage, from the flat integral image."""

    def block(window: Array, i: int, row: int, column: int) -> int:
        above = window[corners[i, row, column + 1]] - window[corners[i, row, column]]
        return window[corners[i, row + 1, column + 1]] - window[corners[i, row + 1, column]] - above

    for top in range(passed.shape[0]):
        for left in range(passed.shape[1]):
            window, total = sums[top * (passed.shape[1] + WINDOW) + left :], 0.0
            for i in range(len(votes)):
                middle, code = block(window, i, 1, 1), 0
                for row, column in _RING:
                    code = 2 * code + (block(window, i, row, column) >= middle)
                total += votes[i, code]
                if total < thresholds[i]:
                    break
                if total >= thresholds[i]:
                    total = 0.0
            else:
                passed[top, left] = True
