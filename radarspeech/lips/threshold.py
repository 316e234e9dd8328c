"""The paper's rule: lips are where R + B - 2G is above a threshold."""

import cv2
import numpy as np

from radarspeech.lips.steadying import MOUTH
from radarspeech.signals.fields import Array

REDNESS = np.array([1, -2, 1], np.float32)
"""Weights of red, green and blue."""


def threshold_lips(patch: Array) -> tuple[float, float, float, float, float]:
    """Return width, height, x and y in mouth widths, and the share of that box which is filled.

    The threshold is Otsu's. Specks are wiped off, and the largest region that is left is the lips.
    """
    redness = patch @ REDNESS
    levels = (255 * (redness - redness.min()) / (np.ptp(redness) + 1e-6)).astype(np.uint8)
    _, mask = cv2.threshold(levels, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    regions = cv2.connectedComponentsWithStats(mask)[2][1:]
    if not len(regions):
        return np.nan, np.nan, np.nan, np.nan, 0
    left, top, width, height, area = regions[regions[:, cv2.CC_STAT_AREA].argmax()]
    center = MOUTH.corner + complex(left + (width - 1) / 2, top + (height - 1) / 2) / MOUTH.density
    return width / MOUTH.density, height / MOUTH.density, center.real, center.imag, area / (width * height)
