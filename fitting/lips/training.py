"""Fit a `ConvNet` by gradient descent. Only the fitting needs PyTorch."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from radarspeech.lips.network import ConvNet
from radarspeech.signals.fields import Array

BATCH = 64


class Network(nn.Module):
    """The same sums as a `ConvNet`, with batch normalisation while fitting."""

    def __init__(self, net: ConvNet, *, inputs: int) -> None:
        super().__init__()
        channels = [inputs, *(layer.channels for layer in net.layers)]
        self.layers = nn.ModuleList(
            nn.Conv2d(before, after, kernel, stride, padding, dilation)
            for before, (after, kernel, stride, dilation, padding) in zip(channels, net.layers, strict=False)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(count) for count in channels[1:-1])
        nn.init.zeros_(self.layers[-1].weight)
        self.to(memory_format=torch.channels_last)

    def forward(self, maps: Tensor) -> Tensor:
        """From (n, rows, columns, inputs) to (n, channels, rows, columns)."""
        maps = maps.permute(0, 3, 1, 2)
        for layer, norm in zip(self.layers, self.norms, strict=False):
            response = norm(layer(maps)).relu()
            maps = response + maps if maps.shape == response.shape else response
        return self.layers[-1](maps)

    def fit(self, next_loss: Callable[[], Tensor], *, steps: int, rate: float) -> dict[str, Array]:
        """Lower the loss of one random batch after another, and return the network's arrays."""
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps, pct_start=0.15)
        for _ in range(steps):
            optimizer.zero_grad()
            next_loss().backward()
            optimizer.step()
            schedule.step()
        self.eval()
        fused = [*map(nn.utils.fuse_conv_bn_eval, self.layers, self.norms), self.layers[-1]]
        weights = {f"weights{index}": layer.weight.permute(2, 3, 1, 0) for index, layer in enumerate(fused)}
        biases = {f"bias{index}": layer.bias for index, layer in enumerate(fused)}
        return {
            name: np.array(values.detach().numpy(), np.float16, order="C")
            for name, values in (weights | biases).items()
        }
