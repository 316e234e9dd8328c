"""Fit the network that corrects the paper's colour rule."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from fitting.lips.faces import Portrait
from fitting.lips.training import BATCH, Network
from fitting.lips.variation import covered, random_change, varied
from radarspeech.lips.segmentation import MASK, SEGMENTER, Segmenter
from radarspeech.lips.steadying import MOUTH, Light
from radarspeech.signals.fields import Array

EXAMPLES = 80_000
STEPS = 9000

_X, _Y = (torch.tensor(part, dtype=torch.float32) for part in (MASK.places.real, MASK.places.imag))


def fit_segmenter(portraits: list[Portrait], *, effort: float, rng: Generator) -> dict[str, Array]:
    """Return the arrays of `SEGMENTER`."""
    cues, ovals = _examples(portraits, round(effort * EXAMPLES), rng)
    network = Network(SEGMENTER, inputs=3)

    def loss() -> Tensor:
        batch = rng.integers(len(cues), size=BATCH)
        inputs, targets = cues[batch].float(), ovals[batch]
        if rng.random() < 0.5:
            inputs, targets = inputs.flip(2), targets * torch.tensor([1, 1, -1, 1])
        redness = functional.avg_pool2d(inputs[..., 0], 2)
        return _loss(redness + functional.pixel_shuffle(network(inputs), 2)[:, 0], targets)

    return network.fit(loss, steps=round(effort * STEPS), rate=6e-3)


def _examples(portraits: list[Portrait], count: int, rng: Generator) -> tuple[Tensor, Tensor]:
    """Return cues, and width, height, x and y of the lips. A width of 0 stands for a covered mouth."""
    cues, ovals = (
        np.empty((count, MOUTH.rows, MOUTH.columns, 3), np.float16),
        np.zeros((count, 4), "f4"),
    )
    for index, choice in enumerate(rng.integers(len(portraits), size=count)):
        face = varied(portraits[choice], MOUTH, random_change(rng.uniform(0.03, 0.12), rng=rng), rng=rng)
        if rng.random() < 0.04:
            face = covered(face, MOUTH, rng=rng)
        cues[index] = next(Segmenter().cues(Light().even(face.picture[None])))[0]
        ovals[index] = face.width, face.height, face.center.real, face.center.imag
    return torch.from_numpy(cues), torch.from_numpy(ovals)


def _loss(scores: Tensor, ovals: Tensor) -> Tensor:
    """Pixels inside the labelled oval should score high, and the mask's moments should give that oval."""
    width, height, x, y = ovals.T[..., None, None]
    radius = 2 * torch.hypot((_X - x) / (width + 1e-6), (_Y - y) / (height + 1e-6))
    inside = ((1 - radius) * height * MASK.density / 2 + 0.5).clamp(0, 1) * (width > 0)

    shares = scores.sigmoid() + 1e-9
    shares = shares / shares.sum((1, 2), keepdim=True)
    middles = [(shares * axis).sum((1, 2), keepdim=True) for axis in (_X, _Y)]
    sizes = [
        4 * (shares * (axis - m) ** 2).sum((1, 2), keepdim=True).sqrt()
        for axis, m in zip((_X, _Y), middles, strict=True)
    ]
    misfit = (torch.cat(sizes + middles, dim=1)[..., 0] - ovals).abs().mean(dim=1) * (ovals[:, 0] > 0)
    return functional.binary_cross_entropy_with_logits(scores, inside) + 0.7 * misfit.mean()
