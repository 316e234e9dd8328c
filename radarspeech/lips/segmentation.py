"""Which pixels are lips, and the oval that they make.

The paper's R + B - 2G is the starting score of each pixel. Alone it fails on pale lips, dark skin and beards,
so a small stack of fitted filters corrects it from brightness, warmth and the shapes nearby: the dark line
between the lips, their corners, the teeth. All cues are scaled by the clip's own statistics.
"""

import numpy as np

from radarspeech.lips.geometry import Window
from radarspeech.lips.network import FilterStack, Layer
from radarspeech.lips.steadying import MOUTH, Drift, divide_channels
from radarspeech.lips.threshold import REDNESS
from radarspeech.signals.fields import Array

MASK = Window(MOUTH.columns // 2, MOUTH.rows // 2, MOUTH.density / 2, MOUTH.center)

SEGMENTER = FilterStack(
    "segmenter",
    (
        Layer(16, 4, 2),
        Layer(32, 4, 2),
        Layer(32),
        Layer(32, dilation=2, padding=2),
        Layer(32, dilation=4, padding=4),
        Layer(4),
    ),
)
"""From the cues to corrections of the score, for two by two pixels of `MASK` at each place."""

# Redness, brightness and warmth, from the logarithms of red, green and blue.
_CUES = np.array([REDNESS, [0.3, 0.6, 0.1], [1, 0, -1]], np.float32).T
_LEAST_SPREAD = np.array([0.03, 0.03, 0.1], np.float32)  # so that a grey picture's noise stays small
_AROUND_THE_MOUTH = np.s_[:, 8:40:2, 10:54:2]


class Segmenter:
    """Segments the batches of one clip, whose colour statistics it learns on the way."""

    def __init__(self) -> None:
        self._spread = Drift()

    def cues(self, evened: Array) -> Array:
        """Return the three cues of patches that `Light` has evened, shape (n, rows, columns, 3)."""
        cues = (np.log(evened + 0.15) - np.float32(np.log(1.15))).reshape(-1, 3) @ _CUES
        cues = cues.reshape(evened.shape)
        spread = np.hypot(cues[_AROUND_THE_MOUTH].reshape(-1, 3).std(axis=0), _LEAST_SPREAD)
        return divide_channels(cues, self._spread.update(spread, len(cues)))

    def masks(self, evened: Array) -> Array:
        """Return how likely each pixel of `MASK` is to be within the outer lips, shape (n, rows, columns)."""
        cues = self.cues(evened)
        corrections = SEGMENTER(cues).reshape(-1, MASK.rows // 2, MASK.columns // 2, 2, 2).swapaxes(2, 3)
        redness = sum(cues[:, row::2, column::2, 0] for row in (0, 1) for column in (0, 1)) / 4
        scores = redness + corrections.reshape(-1, MASK.rows, MASK.columns)
        return 0.5 + 0.5 * np.tanh(scores / 2)


def fit_ovals(masks: Array) -> Array:
    """Return width, height, x and y in mouth widths, and a confidence, for each mask; shape (n, 5).

    The oval has the mask's moments, so it moves by less than a pixel at a time. Pixels well outside it are
    then dropped and it is fitted again. Confidence is the overlap of mask and oval.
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


def shows_mouth(confidence: Array) -> Array:
    """Return which patches of a batch have a fair confidence, and one not far below this clip's usual."""
    return confidence >= max(0.4, 0.7 * np.median(confidence))
