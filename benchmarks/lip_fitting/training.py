"""Fit a `FilterStack` by gradient descent. Only the fitting needs PyTorch."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from radarspeech.lips.network import FilterStack
from radarspeech.signals.fields import Array

BATCH = 64


class Network(nn.Module):
    """The same sums as a `FilterStack`, with batch normalisation while fitting."""

    def __init__(self, stack: FilterStack, *, inputs: int) -> None:
        super().__init__()
        depths = [inputs, *(layer.depth for layer in stack.layers)]
        self.filters = nn.ModuleList(
            nn.Conv2d(before, depth, size, stride, padding, dilation)
            for before, (depth, size, stride, dilation, padding) in zip(depths, stack.layers, strict=False)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(depth) for depth in depths[1:-1])
        nn.init.zeros_(self.filters[-1].weight)
        self.to(memory_format=torch.channels_last)

    def forward(self, maps: Tensor) -> Tensor:
        """From (n, rows, columns, inputs) to (n, depth, rows, columns)."""
        maps = maps.permute(0, 3, 1, 2)
        with torch.autocast("cpu", torch.bfloat16):
            for layer, norm in zip(self.filters, self.norms, strict=False):
                response = norm(layer(maps)).relu()
                maps = response + maps if maps.shape == response.shape else response
            return self.filters[-1](maps).float()

    def fit(self, next_loss: Callable[[], Tensor], *, steps: int, rate: float) -> dict[str, Array]:
        """Lower the loss of one random batch after another, and return the stack's arrays."""
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps, pct_start=0.15)
        for _ in range(steps):
            optimizer.zero_grad()
            next_loss().backward()
            optimizer.step()
            schedule.step()
        self.eval()
        fused = [*map(nn.utils.fuse_conv_bn_eval, self.filters, self.norms), self.filters[-1]]
        weights = {f"weights{index}": layer.weight.permute(2, 3, 1, 0) for index, layer in enumerate(fused)}
        biases = {f"bias{index}": layer.bias for index, layer in enumerate(fused)}
        return {
            name: np.array(values.detach().numpy(), np.float16, order="C")
            for name, values in (weights | biases).items()
        }
