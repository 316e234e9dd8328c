"""Follow a head from frame to frame, to a fraction of a pixel, by a picture of its rigid part."""

import cv2
import numpy as np

from radarspeech.lips.geometry import Closeup, Pose, Window
from radarspeech.signals.fields import Array

# Brows to nostrils. The mouth and the jaw are left out, so that speech does not move the head.
_RIGID = Window(36, 26, density=16, center=-1.15j)
_SETTLED = 0.01  # mouth widths; a step this small leaves an error far smaller
_MOST_STEPS = 12


class Template:
    """One view of a person, against which later frames are aligned (inverse compositional Lucas-Kanade)."""

    def __init__(self, closeup: Closeup, pose: Pose) -> None:
        detail = _detail(closeup.cut_grey(_RIGID, pose))
        self._detail, self._look = detail, _weighted(detail)
        down, across = np.gradient(detail, 1 / _RIGID.density)
        slope = across - 1j * down
        motions = np.stack([(slope * motion).real for motion in (1, 1j, _RIGID.places, 1j * _RIGID.places)])
        motions = (motions * _WEIGHTS).reshape(4, -1) / (np.linalg.norm(detail * _WEIGHTS) + 1e-6)
        motions -= np.outer(motions @ self._look, self._look)  # a change of contrast is no motion
        self._solver = np.linalg.pinv(motions.T).astype(np.float32)

    def follow(self, closeup: Closeup, pose: Pose) -> tuple[Pose, float]:
        """Return the pose near `pose` that fits best, and the correlation with the template there."""
        for _ in range(_MOST_STEPS):
            look = _weighted(_detail(closeup.cut_grey(_RIGID, pose)))
            match = float(look @ self._look)
            x, y, growth, roll = (self._solver @ look / -max(match, 0.5)).clip(-0.2, 0.2).tolist()
            pose = pose.moved(Pose(complex(x, y), complex(1 + growth, roll)))
            if max(abs(x), abs(y), abs(growth), abs(roll)) < _SETTLED:
                break
        return pose, match

    def jump(self, closeup: Closeup, pose: Pose) -> Pose:
        """Return the best shift of `pose` within a mouth width, for motion too quick for `follow`."""
        margin = round(_RIGID.density)
        wide = Window(_RIGID.columns + 2 * margin, _RIGID.rows + 2 * margin, _RIGID.density, _RIGID.center)
        matches = cv2.matchTemplate(_detail(closeup.cut_grey(wide, pose)), self._detail, cv2.TM_CCOEFF_NORMED)
        row, column = divmod(int(matches.argmax()), matches.shape[1])
        return pose.moved(Pose(complex(column - margin, row - margin) / _RIGID.density, 1))


def _detail(grey: Array) -> Array:
    """Contrast against the neighbourhood, which a change of lamp leaves nearly as it is."""
    around = cv2.blur(grey, (9, 9))
    return (cv2.GaussianBlur(grey, (3, 3), 0) - around) / (around + 4)


def _weighted(detail: Array) -> Array:
    look = (detail * _WEIGHTS).ravel()
    return look / (np.sqrt(look @ look) + 1e-6)


def _weights() -> Array:
    """Trust the nose most, which is nearest to the mouth, and the eyes least, since they blink."""
    x, y = _RIGID.places.real, _RIGID.places.imag
    inside = np.clip((1.15 - np.abs(x) - 0.45 * np.maximum(y + 1.1, 0)) / 0.25, 0, 1)
    eyes = np.exp(-(((np.abs(x) - 0.6) / 0.36) ** 4) - ((y + 1.28) / 0.2) ** 4)
    nose = np.exp(-((x / 0.6) ** 2) - ((y + 0.6) / 0.3) ** 2)
    return (inside * (1 - 0.9 * eyes) * (1 + 1.5 * nose)).astype(np.float32)


_WEIGHTS = _weights()
