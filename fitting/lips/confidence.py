"""Fit the confidence of the lips: ``python -m fitting.lips.confidence FACES --people ... --fitted FOLDER``.

FOLDER holds networks that were fitted without those people, so that their errors are those of a new face.
The weights are printed, for `radarspeech.lips.confidence`.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from fitting.lips.faces import PORTRAIT, Portrait, person, portraits, read_labels
from fitting.lips.variation import photograph, random_change
from fitting.lips.visibility import Scenes
from fitting.lips.weights import use_weights
from radarspeech.lips.confidence import TOLERANCE, evidence
from radarspeech.lips.geometry import Pose
from radarspeech.lips.segmentation import Segmenter, fit_ovals
from radarspeech.lips.steadying import MOUTH, Light
from radarspeech.lips.threshold import threshold_lips
from radarspeech.lips.visibility import A_MOUTH, mouth_odds
from radarspeech.signals.fields import Array

# The varied scenes alone are harder than real video, and would make the confidence too low.
VARIED, PLAIN = 2000, 5000

OUTLINES = {
    "default": lambda patch: fit_ovals(Segmenter().masks(Light().even(patch[None])))[0],
    "paper": threshold_lips,
}


def fit_confidence(scenes: list[Portrait], method: str) -> Array:
    """Return the weights of the `evidence`, from those scenes in which the tracker would see a mouth."""
    odds = mouth_odds(np.array([scene.picture for scene in scenes]))
    seen = [scene for scene, chance in zip(scenes, odds, strict=True) if chance >= A_MOUTH]
    outlines = np.array([OUTLINES[method](scene.picture) for scene in seen])
    truth = np.array([[scene.width, scene.height, scene.center.real, scene.center.imag] for scene in seen])
    width, height, x, y = np.abs(outlines[:, :4] - truth).T
    right = np.max([width, height, np.hypot(x, y)], axis=0) < TOLERANCE * truth[:, 0]
    inputs, measured = evidence(odds[odds >= A_MOUTH], outlines), outlines[:, 4] > 0
    return LogisticRegression(C=100, fit_intercept=False).fit(inputs[measured], right[measured]).coef_[0]


def _plain(face: Portrait, rng: np.random.Generator) -> Portrait:
    """The person as they are, through another camera."""
    change = random_change(0.04, rng=rng)
    patch = MOUTH.cut(face.picture, Pose(-PORTRAIT.corner * PORTRAIT.density, PORTRAIT.density).moved(change))
    sizes = face.width / abs(change.axis), face.height / abs(change.axis)
    return Portrait(
        photograph(patch / 255, MOUTH, rng=rng), *sizes, change.change_to(Pose(face.center, 1)).origin
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces", type=Path, help="folder of clips and their lips.csv")
    parser.add_argument("--people", nargs="+", required=True)
    parser.add_argument("--fitted", type=Path, required=True)
    options = parser.parse_args()
    use_weights(options.fitted)
    clips = [clip for clip in read_labels(options.faces).items() if person(clip[0]) in options.people]
    faces, rng = [portrait for clip in clips for portrait in portraits(*clip)], np.random.default_rng(0)
    maker = Scenes(faces, rng)
    scenes = [scene for _ in range(VARIED) for scene in maker.next()]
    scenes += [_plain(faces[index], rng) for index in rng.integers(len(faces), size=PLAIN)]
    print({method: tuple(fit_confidence(scenes, method).round(2).tolist()) for method in OUTLINES})


if __name__ == "__main__":
    main()
