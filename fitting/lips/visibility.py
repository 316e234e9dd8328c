"""Fit the network that tells a mouth in plain view from anything else."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from fitting.lips import occluders
from fitting.lips.faces import PORTRAIT, Portrait
from fitting.lips.scenery import clutter, photographs, poster, tinted
from fitting.lips.training import BATCH, Network
from fitting.lips.variation import photograph, random_change, repainted
from radarspeech.lips.geometry import Pose
from radarspeech.lips.steadying import MOUTH
from radarspeech.lips.visibility import VERIFIER, standardised
from radarspeech.signals.fields import Array

FACES = 45_000
STEPS = 14_000

# Shares of the lips that are covered. Between the two, either answer will do.
_IN_VIEW, _HIDDEN = 0.03, 0.3


def fit_verifier(portraits: list[Portrait], *, effort: float, rng: Generator) -> dict[str, Array]:
    """Return the arrays of `VERIFIER`."""
    scenes = Scenes(portraits, rng)
    examples = [scene for _ in range(round(effort * FACES)) for scene in scenes.next()]
    patches = [scene.picture for scene in examples]
    targets = torch.tensor([scene.width > 0 for scene in examples], dtype=torch.float32)
    network = Network(VERIFIER, inputs=3)
    # Most examples are soon learnt, so those that were wrong when last seen are shown more often.
    chances = np.ones(len(patches))

    def loss() -> torch.Tensor:
        offered = rng.integers(len(patches), size=20 * BATCH)
        batch = rng.choice(offered, BATCH, replace=False, p=chances[offered] / chances[offered].sum())
        inputs = torch.from_numpy(standardised(np.array([_jolted(patches[i], rng) for i in batch])))
        odds = network(inputs).mean((1, 2, 3))
        chances[batch] = 0.1 + (odds.detach().sigmoid() - targets[batch]).abs().numpy()
        return functional.binary_cross_entropy_with_logits(odds, targets[batch])

    return network.fit(loss, steps=round(effort * STEPS), rate=5e-3)


class Scenes:
    """Makes `MOUTH` patches, each with its lips. A width of 0 stands for none in view."""

    def __init__(self, portraits: list[Portrait], rng: Generator) -> None:
        self._portraits, self._rng = portraits, rng
        self._things = 20 * photographs() + [make(rng) for make in 150 * [clutter] + 300 * [poster]]

    def next(self) -> list[Portrait]:
        """Return one face, the same with something before it, and sometimes a thing alone."""
        rng = self._rng
        portrait = self._portraits[rng.integers(len(self._portraits))]
        face = repainted(portrait, MOUTH, random_change(rng.uniform(0.02, 0.11), rng=rng), rng=rng)
        if rng.random() < 0.3:
            face.gloss()
        scenes = [(face.rgb, True)]

        # Things beside the mouth teach that it is the mouth that counts, and not the thing.
        at = face.center + complex(*rng.normal(0, 0.25, 2))
        at += rng.uniform(0.8, 1.6) * np.exp(1j * rng.uniform(-0.5, 3.6)) * (rng.random() < 0.25)
        cover, colours = self._occluder(at, face.rgb)
        hidden = (cover * face.lips).sum() / (face.lips.sum() + 1e-6)
        shadow = rng.uniform(0, 0.5) * cv2.GaussianBlur(cover, (0, 0), 2)[..., None]
        if not _IN_VIEW < hidden < _HIDDEN:
            behind = face.rgb * (1 - shadow)
            scenes.append((behind + cover[..., None] * (colours - behind), hidden <= _IN_VIEW))
        if rng.random() < 0.5:
            scenes.append((self._thing() if rng.random() < 0.8 else self._beside_the_mouth(portrait), False))
        lips = face.width, face.height, face.center
        return [Portrait(self._filmed(rgb), *(lips if in_view else (0, 0, 0))) for rgb, in_view in scenes]

    def _occluder(self, at: complex, face: Array) -> tuple[Array, Array]:
        kind, skin = self._rng.random(), face[:10, 10:54].mean(axis=(0, 1))
        if kind < 0.03:
            return occluders.smear(face, self._rng)
        if kind < 0.75:
            return (occluders.hand if kind < 0.35 else occluders.cloth)(at, skin, self._rng)
        other = self._portraits[self._rng.integers(len(self._portraits))]
        return occluders.printed(
            at, self._thing() if kind < 0.92 else self._beside_the_mouth(other), self._rng
        )

    def _thing(self) -> Array:
        """Of a few views of a thing, the darkest where lips would be, which the aligner would pick."""
        rng = self._rng
        thing = self._things[rng.integers(len(self._things))]
        views = [
            MOUTH.cut(
                thing, Pose(complex(*place), np.exp(complex(rng.uniform(2.6, 4.2), rng.normal(0, 0.2))))
            )
            for place in rng.uniform(0.1, 0.9, (rng.choice([1, 8]), 2)) * thing.shape[1::-1]
        ]
        return tinted(min(views, key=lambda view: view[17:26, 20:44].mean() - view[6:38, 8:56].mean()), rng)

    def _beside_the_mouth(self, portrait: Portrait) -> Array:
        """Real skin: an eye, a cheek, a nose, a chin."""
        rng = self._rng
        while abs(place := complex(rng.uniform(-1.2, 1.2), rng.uniform(-2.3, 1.4))) < 0.85:
            pass
        pose = Pose(place - PORTRAIT.corner, np.exp(complex(rng.uniform(-0.9, 0), rng.normal(0, 0.4))))
        return tinted(MOUTH.cut(portrait.picture, Pose(0, PORTRAIT.density).moved(pose)), rng)

    def _filmed(self, rgb: Array) -> Array:
        """Sometimes from afar, in the dark, or cut off by the edge of the picture."""
        rng = self._rng
        patch = photograph(rgb.clip(0, None), MOUTH, rng=rng)
        if rng.random() < 0.2:  # a hard lamp, or a camera that sharpens
            boost = rng.uniform(0.3, 1.2)
            patch = cv2.addWeighted(
                patch, 1 + boost, cv2.GaussianBlur(patch, (0, 0), rng.uniform(1, 4)), -boost, 0
            )
        if rng.random() < 0.15:
            patch = (patch * rng.uniform(0.15, 0.5) + rng.normal(0, rng.uniform(0, 2.5), patch.shape)).clip(
                0, 255
            )
            patch = patch.astype(np.uint8)
        if rng.random() < 0.2:
            patch = cv2.GaussianBlur(patch, (0, 0), rng.uniform(0.6, 1.8))
        if rng.random() < 0.1:
            top, bottom, left, right = rng.integers(0, (10, 13, 12, 12)).tolist()
            inner = patch[top : MOUTH.rows - bottom, left : MOUTH.columns - right]
            patch = cv2.copyMakeBorder(inner, top, bottom, left, right, cv2.BORDER_REPLICATE)
        return patch


def _jolted(patch: Array, rng: Generator) -> Array:
    """A little moved, perhaps mirrored and perhaps grey, so that no example is seen twice."""
    top, left = rng.integers(5, size=2).tolist()
    patch = cv2.copyMakeBorder(patch, top, 4 - top, left, 4 - left, cv2.BORDER_REPLICATE)[2:-2, 2:-2]
    if rng.random() < 0.15:
        patch = cv2.cvtColor(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return cv2.flip(patch, 1) if rng.random() < 0.5 else patch
