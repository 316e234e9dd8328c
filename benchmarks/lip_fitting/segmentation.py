"""Fit the filters that correct the paper's colour rule. Only the fitting needs PyTorch."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.lip_fitting.faces import Portrait
from benchmarks.lip_fitting.variation import covered, random_change, varied
from radarspeech.lips.segmentation import FILTERS, MASK, Segmenter
from radarspeech.lips.steadying import MOUTH, Light
from radarspeech.signals.fields import Array

DEPTHS = (3, 16, 32, 32, 32, 32, 4)
EXAMPLES = 80_000
PASSES = 10
BATCH = 64

_X, _Y = (torch.tensor(part, dtype=torch.float32) for part in (MASK.places.real, MASK.places.imag))


def fit_segmentation(portraits: list[Portrait], *, rng: Generator) -> dict[str, Array]:
    """Return the arrays of ``segmentation.npz``."""
    torch.manual_seed(int(rng.integers(2**31)))
    cues, ovals = _examples(portraits, rng)
    network = _Network().to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=PASSES * EXAMPLES // BATCH)
    for _ in range(PASSES):
        for batch in torch.randperm(EXAMPLES).split(BATCH):
            inputs, targets = _mirrored_or_not(cues[batch].float(), ovals[batch])
            with torch.autocast("cpu", torch.bfloat16):
                scores = network(inputs.permute(0, 3, 1, 2))
            optimizer.zero_grad()
            _loss(scores.float(), targets).backward()
            optimizer.step()
            schedule.step()
    return network.eval().arrays()


class _Network(nn.Module):
    """The same sums as `radarspeech.lips.segmentation`, with batch normalisation while fitting."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.ModuleList(
            nn.Conv2d(DEPTHS[layer], DEPTHS[layer + 1], size, stride, padding=dilation, dilation=dilation)
            for layer, (size, stride, dilation) in enumerate(FILTERS)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(depth) for depth in DEPTHS[1:-1])
        nn.init.constant_(self.filters[-1].bias, -3)

    def forward(self, cues: Tensor) -> Tensor:
        maps = cues
        for layer, norm in zip(self.filters, self.norms, strict=False):
            response = norm(layer(maps)).relu()
            maps = response + maps if maps.shape == response.shape else response
        return (functional.avg_pool2d(cues[:, :1], 2) + functional.pixel_shuffle(self.filters[-1](maps), 2))[
            :, 0
        ]

    def arrays(self) -> dict[str, Array]:
        fused = [*map(nn.utils.fuse_conv_bn_eval, self.filters, self.norms), self.filters[-1]]
        weights = {f"weights{index}": layer.weight.permute(2, 3, 1, 0) for index, layer in enumerate(fused)}
        biases = {f"bias{index}": layer.bias for index, layer in enumerate(fused)}
        return {name: values.detach().contiguous().numpy() for name, values in (weights | biases).items()}


def _examples(portraits: list[Portrait], rng: Generator) -> tuple[Tensor, Tensor]:
    """Return cues, and width, height, x and y of the lips. A width of 0 stands for a covered mouth."""
    cues, ovals = (
        np.empty((EXAMPLES, MOUTH.rows, MOUTH.columns, 3), np.float16),
        np.zeros((EXAMPLES, 4), "f4"),
    )
    for index, choice in enumerate(rng.integers(len(portraits), size=EXAMPLES)):
        face = varied(portraits[choice], MOUTH, random_change(rng.uniform(0.03, 0.14), rng=rng), rng=rng)
        if rng.random() < 0.04:
            face = covered(face, MOUTH, rng=rng)
        cues[index] = Segmenter().cues(Light().even(face.picture[None]))[0]
        ovals[index] = face.width, face.height, face.center.real, face.center.imag
    return torch.from_numpy(cues), torch.from_numpy(ovals)


def _mirrored_or_not(cues: Tensor, ovals: Tensor) -> tuple[Tensor, Tensor]:
    return (cues, ovals) if torch.rand(1) < 0.5 else (cues.flip(2), ovals * torch.tensor([1, 1, -1, 1]))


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
