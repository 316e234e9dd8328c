"""Fit the network that aligns a face and tells it from anything else."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from fitting.lips.faces import Portrait
from fitting.lips.scenery import clutter, photographs
from fitting.lips.training import BATCH, Network
from fitting.lips.variation import random_change, varied
from radarspeech.lips.alignment import ALIGNER, FACE, contrast
from radarspeech.lips.geometry import Pose, Window
from radarspeech.signals.fields import Array

FACES = 24_000
STEPS = 9000

_SURROUNDINGS = Window(100, 104, density=22, center=FACE.center)
_UPRIGHT = Pose(-_SURROUNDINGS.corner * _SURROUNDINGS.density, _SURROUNDINGS.density)


class _Example(NamedTuple):
    picture: Array
    pose: Pose
    step: Array | None = None  # to the face, if one is within reach
    faceless: bool = False


def fit_aligner(portraits: list[Portrait], *, effort: float, rng: Generator) -> dict[str, Array]:
    """Return the arrays of `ALIGNER`."""
    chosen = (portraits[index] for index in rng.integers(len(portraits), size=round(effort * FACES)))
    faces = [_grey(varied(portrait, _SURROUNDINGS, Pose(0, 1), rng=rng).picture) for portrait in chosen]
    things = 20 * [cv2.pyrDown(_grey(picture)) for picture in photographs()]
    things += [clutter(rng) for _ in range(300)]
    # In use the aligner walks to whatever looks most like a face, so it is shown those places again.
    lookalikes: deque[_Example] = deque(maxlen=3000)
    network = Network(ALIGNER, inputs=1)

    def example() -> _Example:
        kind, face = rng.random(), faces[rng.integers(len(faces))]
        if kind < 0.1 and lookalikes:
            return lookalikes[rng.integers(len(lookalikes))]
        if kind < 0.22:
            thing = things[rng.integers(len(things))]
            place = complex(*rng.uniform(0.1, 0.9, 2) * thing.shape[::-1])
            turn = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.3)
            return _Example(thing, Pose(place, np.exp(complex(rng.uniform(1.8, 4), turn))), faceless=True)
        if kind < 0.3:
            return _Example(face, _UPRIGHT.moved(_far_off(rng)))
        error = random_change(0.02 + 0.3 * rng.random() ** 2, rng=rng)
        return _Example(face, _UPRIGHT.moved(error), error.change_to(Pose(0, 1)).as_step())

    def loss() -> torch.Tensor:
        batch = [example() for _ in range(BATCH)]
        inputs = np.array([contrast(FACE.cut(one.picture, one.pose)) for one in batch])
        answers = network(torch.from_numpy(inputs)[..., None])[..., 0, 0]
        for one, answer in zip(batch, answers.detach().numpy(), strict=True):
            if one.faceless and answer[4] > -4:
                lookalikes.append(
                    one._replace(pose=one.pose.moved(Pose.from_step(answer[:4].clip(-0.3, 0.3))))
                )
        is_face = torch.tensor([one.step is not None for one in batch])
        steps = torch.tensor(
            np.array([one.step for one in batch if one.step is not None]), dtype=torch.float32
        )
        misfit = functional.smooth_l1_loss(answers[is_face, :4], steps, beta=0.02)
        return misfit + 0.2 * functional.binary_cross_entropy_with_logits(answers[:, 4], is_face.float())

    return network.fit(loss, steps=round(effort * STEPS), rate=3e-3)


def _grey(picture: Array) -> Array:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if picture.ndim == 3 else picture


def _far_off(rng: Generator) -> Pose:
    """A pose on a part of a face: an eye, a chin, a row of teeth."""
    while True:
        step = rng.uniform((-1.5, -2, -1.5, -0.8), (1.5, 1.5, 0.1, 0.8))
        if np.linalg.norm(step) > 1:
            return Pose.from_step(step)
