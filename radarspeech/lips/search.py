"""Rough places of the faces in a picture, from scikit-image's LBP cascade."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from radarspeech.lips.geometry import Pose, Window
from radarspeech.signals.fields import Array

_CELL = 24  # the cascade's own size in pixels
_MOUTH_IN_BOX = Pose(0.29j, 0.29)  # in box widths from the middle of the box


def rough_poses(grey: Array, *, smallest: float, largest: float = 1, roll: float = 0) -> list[Pose]:
    """Return a pose for each face, right to about a fifth of a mouth width.

    Parameters
    ----------
    grey : ndarray of uint8, shape (rows, columns)
    smallest, largest : float
        Widths of the faces to look for, as shares of the picture's shorter side.
    roll : float
        Radians, clockwise. The cascade sees faces within about 0.25 of it.
    """
    shrink = min(_CELL / (smallest * min(grey.shape)), 1)
    columns, rows = (max(round(side * shrink), 1) for side in grey.shape[::-1])
    small = cv2.resize(grey, (columns, rows), interpolation=cv2.INTER_AREA)
    # The margin lets the cascade see a face that fills the frame.
    view = Window(columns + _CELL // 2, rows + _CELL // 2, density=1)
    turn = complex(np.exp(1j * roll))
    upright = view.cut(small, Pose(complex(columns - 1, rows - 1) / 2, turn), fineness=1)
    widest = round(1.2 * largest * min(columns, rows))
    boxes = _cascade().detect_multi_scale(
        upright,
        scale_factor=1.2,
        step_ratio=1,
        min_size=(_CELL, _CELL),
        max_size=(widest, widest),
        min_neighbor_number=1,
    )
    whole = Pose(complex(grey.shape[1] - 1, grey.shape[0] - 1) / 2, turn / shrink)
    middles = (view.corner + complex(box["c"], box["r"]) + (1 + 1j) * (box["width"] - 1) / 2 for box in boxes)
    return [
        whole.moved(Pose(middle, box["width"])).moved(_MOUTH_IN_BOX)
        for middle, box in zip(middles, boxes, strict=True)
    ]


@cache
def _cascade() -> Any:
    from skimage.data import lbp_frontal_face_cascade_filename
    from skimage.feature import Cascade

    return Cascade(lbp_frontal_face_cascade_filename())
