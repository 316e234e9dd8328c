"""Which pixels are lips, and the oval that they make.

The paper's R + B - 2G is the starting score of each pixel. Alone it fails on pale lips, dark skin and beards,
so a small network corrects it from brightness, warmth and the shapes nearby: the dark line
between the lips, their corners, the teeth. All cues are scaled by the clip's own statistics.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from radarspeech.lips.geometry import Window
from radarspeech.lips.network import BATCH, Conv, ConvNet
from radarspeech.lips.steadying import MOUTH, Drift
from radarspeech.lips.threshold import REDNESS
from radarspeech.signals.fields import Array

MASK = Window(MOUTH.columns // 2, MOUTH.rows // 2, MOUTH.density / 2, MOUTH.center)

SEGMENTER = ConvNet(
    "segmenter",
    (
        Conv(16, 4, 2),
        Conv(32, 4, 2),
        Conv(32),
        Conv(32, dilation=2, padding=2),
        Conv(32, dilation=4, padding=4),
        Conv(4),
    ),
)
"""From the cues to corrections of the score, for two by two pixels of `MASK` at each place."""

# Redness, brightness and warmth, from the logarithms of red, green and blue.
CUES = np.array([REDNESS, [0.3, 0.6, 0.1], [1, 0, -1]], np.float32).T
LEAST_SPREAD = np.array([0.03, 0.03, 0.1], np.float32)  # so that a grey picture's noise stays small
_AROUND_THE_MOUTH = np.s_[:, 8:40:2, 10:54:2]


class Segmenter:
    """Segments the batches of one clip, whose colour statistics it learns on the way."""

    def __init__(self) -> None:
        self._spread = Drift()

    def cues(self, evened: Array) -> Iterator[Array]:
        """Yield the three cues of patches that `Light` has evened, as many at a time as stay in cache."""
        _, deviations = cv2.meanStdDev(np.concatenate(_logarithms(evened[_AROUND_THE_MOUTH]) @ CUES))
        spreads = self._spread.update(np.hypot(deviations[:, 0], LEAST_SPREAD), len(evened))
        mixes = (CUES / spreads[:, None]).astype(np.float32)
        for start in range(0, len(evened), BATCH):
            logs = _logarithms(evened[start : start + BATCH])
            yield (logs.reshape(len(logs), -1, 3) @ mixes[start : start + BATCH]).reshape(logs.shape)

    def masks(self, evened: Array) -> Array:
        """Return how likely each pixel of `MASK` is to be within the outer lips, shape (n, rows, columns)."""
        return np.concatenate([0.5 + 0.5 * np.tanh(_scores(cues) / 2) for cues in self.cues(evened)])


def _logarithms(evened: Array) -> Array:
    """0 for skin. The offset keeps the dark of an open mouth from swamping the rest."""
    logs = evened + 0.15
    logs *= 1 / 1.15
    return np.log(logs, out=logs)


def _scores(cues: Array) -> Array:
    corrections = SEGMENTER(cues).reshape(-1, MASK.rows // 2, MASK.columns // 2, 2, 2).swapaxes(2, 3)
    redness = cv2.extractChannel(cues.reshape(-1, MOUTH.columns, 3), 0)
    redness = cv2.resize(redness, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return (redness + corrections.reshape(redness.shape)).reshape(-1, MASK.rows, MASK.columns)


def fit_ovals(masks: Array) -> Array:
    """Return width, height, x and y in mouth widths, and an overlap, for each mask; shape (n, 5).

    The oval has the mask's moments, so it moves by less than a pixel at a time. Pixels well outside it are
    then dropped and it is fitted again. The overlap is Dice's, of mask and oval.
    """
    x, y = MASK.places.real.ravel().astype(np.float32), MASK.places.imag.ravel().astype(np.float32)
    masks = kept = masks.reshape(len(masks), -1) + 1e-9
    for _ in range(2):
        shares = kept / kept.sum(axis=1, keepdims=True)
        middle_x, middle_y = shares @ x, shares @ y
        across, down = (x - middle_x[:, None]) ** 2, (y - middle_y[:, None]) ** 2
        # A filled oval is four standard deviations long.
        width, height = (4 * np.sqrt((shares * squares).sum(axis=1) + 1e-9) for squares in (across, down))
        radius = 2 * np.sqrt(across / width[:, None] ** 2 + down / height[:, None] ** 2)
        kept = masks * (radius < 1.8)
    overlap = 2 * (masks * (radius < 1)).sum(axis=1) / (masks.sum(axis=1) + (radius < 1).sum(axis=1))
    return np.column_stack([width, height, middle_x, middle_y, overlap])
