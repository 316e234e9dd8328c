"""Bring a rough pose to the same place on any face, by a few linear regressions on edge directions."""

import cv2
import numpy as np

from radarspeech.lips.geometry import Closeup, Pose, Window
from radarspeech.lips.parameters import fitted
from radarspeech.signals.fields import Array

FACE = Window(48, 56, density=19, center=-0.7j)

_CELLS = 12, 14
_ANGLES = np.arange(8) * np.pi / 4
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)


def align(closeup: Closeup, pose: Pose) -> Pose:
    """Return the pose of the face that lies within about half a mouth width of `pose`."""
    for regression in fitted("alignment")["steps"]:
        pose = pose.moved(Pose.from_step(edges(closeup.cut_grey(FACE, pose)) @ regression))
    return pose


def misalignment(closeup: Closeup, pose: Pose) -> Array:
    """Return the step that is still to go from a pose that is nearly right."""
    return edges(closeup.cut_grey(FACE, pose)) @ fitted("alignment")["steps"][-1]


def face_likeness(closeup: Closeup, pose: Pose) -> float:
    """Return about 1 for a face that is aligned under `pose`, and about 0 for anything else."""
    return float(edges(closeup.cut_grey(FACE, pose)) @ fitted("alignment")["likeness"])


def edges(grey: Array) -> Array:
    """Return the strength of edges in 8 directions over a grid of cells, and a final 1 for the bias."""
    shade = np.sqrt(grey * (100 / (grey.mean() + 1)))
    slope = cv2.merge([cv2.Sobel(shade, -1, 1, 0), cv2.Sobel(shade, -1, 0, 1)])
    strength = cv2.magnitude(slope[..., 0], slope[..., 1])[..., None]
    directed = np.maximum(slope @ _DIRECTIONS - 0.7 * strength, 0)
    cells = cv2.resize(cv2.blur(directed, (3, 3)), _CELLS, interpolation=cv2.INTER_AREA)
    contrast = cv2.blur(cells.sum(axis=2), (3, 3))[..., None]
    return np.append(np.sqrt(cells / (contrast + 0.1)), np.float32(1))
