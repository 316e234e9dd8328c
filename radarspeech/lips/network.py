"""Small stacks of fitted image filters (convolutional networks), run as matrix products.

``benchmarks/lip_fitting`` fitted the numbers to drawn faces and to people of the GRID corpus (Cooke, Barker,
Cunningham and Shao 2006, CC BY 4.0), whose lips are model-labelled.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from radarspeech.signals.fields import Array

_AT_ONCE = 8  # pictures, few enough for the processor's cache


class Layer(NamedTuple):
    """`depth` filters of `size` by `size` pixels."""

    depth: int
    size: int = 3
    stride: int = 1
    dilation: int = 1
    padding: int = 1


@dataclass
class FilterStack:
    """Layers that each rectify their response and add their input, if it fits. The last is linear."""

    name: str
    layers: tuple[Layer, ...]

    @property
    def path(self) -> Path:
        """The file of weights, shape (size, size, inputs, depth), and biases."""
        return Path(__file__).with_name(f"{self.name}.npz")

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return read_arrays(self.path)

    def __call__(self, maps: Array) -> Array:
        """Return the last layer's response to float32 maps of shape (n, rows, columns, inputs)."""
        return np.concatenate([self._respond(maps[i : i + _AT_ONCE]) for i in range(0, len(maps), _AT_ONCE)])

    def _respond(self, maps: Array) -> Array:
        for index, layer in enumerate(self.layers):
            response = _correlate(maps, self.arrays[f"weights{index}"], layer)
            response += self.arrays[f"bias{index}"]
            if index < len(self.layers) - 1:
                np.maximum(response, 0, out=response)
                maps = response + maps if maps.shape == response.shape else response
        return response


def read_arrays(path: Path) -> dict[str, Array]:
    """Read the weights and biases of a stack, which are stored at half precision."""
    with np.load(path) as file:
        return {key: file[key].astype(np.float32) for key in file}


def _correlate(maps: Array, weights: Array, layer: Layer) -> Array:
    n, rows, columns, inputs = maps.shape
    depth, size, stride, dilation, padding = layer
    padded = np.zeros((n, rows + 2 * padding, columns + 2 * padding, inputs), np.float32)
    padded[:, padding : padding + rows, padding : padding + columns] = maps
    rows, columns = ((side - dilation * (size - 1) - 1) // stride + 1 for side in padded.shape[1:3])
    picture, row, column, item = padded.strides
    strides = picture, stride * row, stride * column, dilation * row, dilation * column, item
    windows = as_strided(padded, (n, rows, columns, size, size, inputs), strides)
    return (windows.reshape(n * rows * columns, -1) @ weights.reshape(-1, depth)).reshape(
        n, rows, columns, depth
    )
