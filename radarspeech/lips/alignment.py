"""Bring a rough pose to the same place on any face, and tell a face from anything else."""

import cv2
import numpy as np

from radarspeech.lips.geometry import Closeup, Pose, Sighting, Window
from radarspeech.lips.network import Conv, ConvNet
from radarspeech.signals.fields import Array

FACE = Window(48, 48, density=15, center=-0.6j)

ALIGNER = ConvNet(
    "aligner",
    (Conv(16, 4, 2), Conv(32, 4, 2), Conv(32), Conv(48, 4, 2), Conv(48), Conv(5, 6, padding=0)),
)
"""From the `contrast` of a `FACE` patch to the step that would align it, and the log odds of a face."""

# Log odds.
A_FACE = 0.5
SURELY_A_FACE = 4


def assess(patches: list[Array]) -> tuple[Array, Array]:
    """Return the step that each grey `FACE` patch is off by, shape (n, 4), and its log odds of a face."""
    answers = ALIGNER(np.array([contrast(patch) for patch in patches])[..., None])[:, 0, 0]
    return answers[:, :4].clip(-0.7, 0.7), answers[:, 4]


def align(picture: Array, pose: Pose) -> tuple[float, Sighting]:
    """Return the log odds of a face within about half a mouth width of `pose`, and its sighting."""
    closeup = Closeup(picture, pose)
    for _ in range(5):
        (step,), (odds,) = assess([closeup.cut_grey(FACE, pose)])
        pose = pose.moved(Pose.from_step(step))
        if np.abs(step).max() < 0.015:
            break
    return float(odds), Sighting(Closeup(picture, pose), pose)


def contrast(grey: Array) -> Array:
    """Return a patch with the level of light, its shading and the strength of its contrast taken out."""
    shade = np.log(grey.astype(np.float32) + np.float32(0.1 * grey.mean() + 1))
    detail = shade - cv2.blur(shade, (11, 11))
    return detail / np.sqrt(0.5 * cv2.blur(detail**2, (15, 15)) + 0.5 * np.mean(detail**2) + 1e-4)
