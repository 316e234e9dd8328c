"""Ways to look for faces in a whole picture. Each gives rough poses, which `align` then judges."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from radarspeech.lips.alignment import FACE, assess
from radarspeech.lips.cascade import WINDOW, detect_faces
from radarspeech.lips.geometry import Pose, Window
from radarspeech.signals.fields import Array

Search = Callable[[Array], list[Pose]]
"""From a grey picture of uint8 to the poses that may be on faces."""

_MOUTH_IN_BOX = Pose(0.29j, 0.29)  # in box widths from the middle of the box


def cascade_poses(grey: Array, *, smallest: float, largest: float = 1, roll: float = 0) -> list[Pose]:
    """Return a pose for each face that the cascade sees.

    Parameters
    ----------
    grey : ndarray of uint8, shape (rows, columns)
    smallest, largest : float
        Widths of the faces to look for, as shares of the picture's shorter side.
    roll : float
        Radians, clockwise. The cascade sees faces within about 0.25 of it.
    """
    small, whole = _shrunk(grey, WINDOW / (smallest * min(grey.shape)))
    rows, columns = small.shape
    # The margin lets the cascade see a face that fills the frame.
    view = Window(columns + WINDOW // 2, rows + WINDOW // 2, density=1)
    turned = Pose(complex(columns - 1, rows - 1) / 2, complex(np.exp(1j * roll)))
    widest = max(1.2 * largest * min(columns, rows), WINDOW)
    return [
        whole.moved(turned).moved(Pose(view.corner + middle, width)).moved(_MOUTH_IN_BOX)
        for middle, width in detect_faces(view.cut(small, turned, fineness=1), widest=widest)
    ]


def grid_poses(grey: Array) -> list[Pose]:
    """Return the places on a coarse grid that the aligner likes best.

    This finds the turned, bearded and unevenly lit faces that the cascade does not know.
    """
    small, whole = _shrunk(grey, 200 / min(grey.shape))
    rows, columns = small.shape
    poses = [
        Pose(complex(x, y), unit)
        for unit in min(rows, columns) * np.array([0.085, 0.125, 0.18, 0.26])
        if unit > WINDOW / 4
        for x in np.arange(unit, columns - 0.5 * unit, 0.8 * unit)
        for y in np.arange(1.5 * unit, rows, 0.8 * unit)
    ]
    if not poses:
        return []
    steps, odds = assess([FACE.cut(small, pose) for pose in poses])
    return [whole.moved(poses[best]).moved(Pose.from_step(steps[best])) for best in odds.argsort()[-5:]]


def search_like(pose: Pose, grey: Array) -> list[Pose]:
    """Look anywhere for faces of the size and roll of `pose`."""
    face = abs(pose.axis / _MOUTH_IN_BOX.axis) / min(grey.shape)
    return cascade_poses(grey, smallest=0.7 * face, largest=1.4 * face, roll=float(np.angle(pose.axis)))


SEARCHES: tuple[Search, ...] = (
    partial(cascade_poses, smallest=0.3),
    partial(cascade_poses, smallest=0.16, largest=0.4),
    partial(cascade_poses, smallest=0.2, roll=0.45),
    partial(cascade_poses, smallest=0.2, roll=-0.45),
    grid_poses,
    partial(cascade_poses, smallest=0.075, largest=0.16),
)
"""The cheap and likely come first."""


def _shrunk(grey: Array, factor: float) -> tuple[Array, Pose]:
    """Return a picture made no larger than it is, and the map from its pixels back to the original's."""
    factor = max(min(factor, 1), 1 / min(grey.shape))
    small = cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    return small, Pose((1 + 1j) * (1 / factor - 1) / 2, 1 / factor)
