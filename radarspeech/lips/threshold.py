"""The paper's rule: lips are where R + B - 2G is above a threshold."""

import cv2
import numpy as np

from radarspeech.lips.steadying import MOUTH
from radarspeech.signals.fields import Array

REDNESS = np.array([1, -2, 1], np.float32)
"""Weights of red, green and blue."""

# Kept tight, because the nose, the neck and a blue wall all pass the threshold too.
_BOX = np.s_[9:36, 12:52]


def threshold_lips(patch: Array) -> tuple[float, float, float, float, float]:
    """Return width, height, x and y in mouth widths, and the share of that box which is filled.

    The paper names no threshold: this one is a third of the way from the skin's value to the reddest lip's.
    Gaps are closed and specks wiped off, and the largest region that is left is the lips.
    """
    redness = cv2.GaussianBlur(patch[_BOX] @ REDNESS, (3, 3), 0)
    skin, lip = np.percentile(redness, [50, 98])
    mask = (redness > skin + (lip - skin) / 3).astype(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 3), np.uint8))
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    regions = cv2.connectedComponentsWithStats(mask)[2][1:]
    if not len(regions):
        return np.nan, np.nan, np.nan, np.nan, 0
    left, top, width, height, area = regions[regions[:, cv2.CC_STAT_AREA].argmax()]
    center = (
        MOUTH.places[_BOX][0, 0] + complex(left + (width - 1) / 2, top + (height - 1) / 2) / MOUTH.density
    )
    return width / MOUTH.density, height / MOUTH.density, center.real, center.imag, area / (width * height)
