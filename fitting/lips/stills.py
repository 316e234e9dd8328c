"""Portraits from photographs with no labels, which show the verifier more people than the clips have.

Their lips are model-labelled, by the package's own aligner and segmenter.
"""

from pathlib import Path

import cv2
import numpy as np

from fitting.lips.faces import PORTRAIT, Portrait
from radarspeech.lips.following import HeadFollower
from radarspeech.lips.geometry import Pose
from radarspeech.lips.segmentation import Segmenter, fit_ovals
from radarspeech.lips.steadying import MOUTH, Light
from radarspeech.signals.fields import Array

_SKIN, _LIPS = np.array([[1.25, 0.93, 0.75], [1.35, 0.86, 0.8]])  # RGB for a grey of 1


def still_portraits(folder: Path) -> list[Portrait]:
    """Return a portrait, read in grey and coloured, for each picture of a face under a folder."""
    greys = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted(folder.rglob("*.*")))
    return [portrait for grey in greys if grey is not None and (portrait := _portrait(grey))]


def _portrait(grey: Array) -> Portrait | None:
    picture = np.dstack(3 * [cv2.copyMakeBorder(grey, 10, 10, 20, 20, cv2.BORDER_REPLICATE)])
    follower = HeadFollower()
    if not (sighting := follower.see(picture, 0)):
        return None
    pose = sighting.pose.moved(Pose.from_step(follower.review([sighting])[0]))
    width, height, x, y, _ = fit_ovals(Segmenter().masks(Light().even(MOUTH.cut(picture, pose)[None])))[0]
    offset = PORTRAIT.places - complex(x, y)
    lips = np.clip((1.1 - 2 * np.hypot(offset.real / width, offset.imag / height)) / 0.3, 0, 1)
    coloured = PORTRAIT.cut(picture, pose) * (_SKIN + lips[..., None] * (_LIPS - _SKIN)) * 0.9
    return Portrait(coloured.clip(0, 255).astype(np.uint8), float(width), float(height), complex(x, y))
