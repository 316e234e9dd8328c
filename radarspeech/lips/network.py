"""Inference for small convolutional networks.

``fitting/lips`` fitted the weights to drawn faces and to people of the GRID corpus (Cooke, Barker, Cunningham
and Shao 2006, CC BY 4.0), whose lips are model-labelled.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from radarspeech.dsp.compiling import compiled
from radarspeech.lips.simd import LANES, load, multiply_add, store
from radarspeech.signals.fields import Array

BATCH = 16  # pictures, few enough for the processor's cache
_TILE = 6  # pixels whose sums fill twelve of the sixteen registers of AVX2


class Conv(NamedTuple):
    """A convolutional layer with a square kernel and zero padding."""

    channels: int
    kernel: int = 3
    stride: int = 1
    dilation: int = 1
    padding: int = 1


@dataclass
class ConvNet:
    """Convolutions, each with a ReLU and, if it keeps the shape, a skip connection. The last is linear."""

    name: str
    layers: tuple[Conv, ...]

    @property
    def path(self) -> Path:
        """The file of weights, shape (kernel, kernel, inputs, channels), and biases, at half precision."""
        return Path(__file__).with_name(f"{self.name}.npz")

    @cached_property
    def parameters(self) -> list[Array]:
        """As `read_parameters` gives them."""
        return read_parameters(self.path)

    def __call__(self, inputs: Array) -> Array:
        """Return the last layer's output for inputs of shape (n, rows, columns, channels)."""
        inputs = np.ascontiguousarray(inputs, np.float32)
        return np.concatenate([self._forward(inputs[i : i + BATCH]) for i in range(0, len(inputs), BATCH)])

    def _forward(self, maps: Array) -> Array:
        for index, (layer, parameters) in enumerate(zip(self.layers, self.parameters, strict=True)):
            shape, *indices = _layout(maps.shape[1:], layer)
            outputs = np.empty((len(maps), *shape, len(parameters) * LANES), np.float32)
            hidden = index < len(self.layers) - 1
            padded = np.zeros((maps.shape[1] + 2 * layer.padding) * indices[-1], np.float32)
            flat = maps.reshape(*maps.shape[:2], -1), outputs.reshape(len(maps), -1)
            _convolve(*flat, padded, parameters, *indices, hidden)
            outputs = np.ascontiguousarray(outputs[..., : layer.channels])
            maps = np.add(outputs, maps, out=outputs) if hidden and outputs.shape == maps.shape else outputs
        return maps


def read_parameters(path: Path) -> list[Array]:
    """Return for each layer a row for each `LANES` channels: the biases, then the weights tap by tap."""
    layers = []
    with np.load(path) as file:
        for index in range(len(file) // 2):
            bias = file[f"bias{index}"]
            table = np.vstack([bias, file[f"weights{index}"].reshape(-1, len(bias))])
            groups = np.hsplit(np.pad(table, [(0, 0), (0, -len(bias) % LANES)]), -(-len(bias) // LANES))
            layers.append(np.array(groups, np.float32).reshape(len(groups), -1))
    return layers


@cache
def _layout(shape: tuple[int, ...], layer: Conv) -> tuple[tuple[int, ...], Array, Array, Array, int, int]:
    """Return the output's rows and columns, and where things lie in the flat, padded input.

    These are each window's corner, each tap from that corner, the range of taps that reach a row of the
    picture for each tile, the first pixel, and the length of a row.
    """
    rows, columns, channels = shape
    pitch = (columns + 2 * layer.padding) * channels
    reach = layer.dilation * np.arange(layer.kernel)
    tops, lefts = (np.arange(0, side + 2 * layer.padding - reach[-1], layer.stride) for side in shape[:2])
    corners = np.add.outer(tops * pitch, lefts * channels).ravel()
    tiles = np.pad(corners, (0, -len(corners) % _TILE), mode="edge").reshape(-1, _TILE)
    taps = (reach[:, None, None] * pitch + reach[:, None] * channels + np.arange(channels)).ravel()
    above = np.searchsorted(reach, layer.padding - tiles[:, -1] // pitch)
    below = np.searchsorted(reach, layer.padding + rows - tiles[:, 0] // pitch)
    ranges = np.column_stack([above, below]) * layer.kernel * channels
    # Unsigned, so that compiled code does not test them for counting from the end.
    indices = tiles.astype(np.uint64), taps.astype(np.uint64), ranges.astype(np.uint64)
    return (len(tops), len(lefts)), *indices, layer.padding * (pitch + channels), pitch


@compiled()
def _convolve(
    inputs: Array,
    outputs: Array,
    padded: Array,
    parameters: Array,
    tiles: Array,
    taps: Array,
    ranges: Array,
    first: int,
    pitch: int,
    relu: bool,
) -> None:
    channels = len(parameters) * LANES
    last_pixel = outputs.shape[1] // channels - 1
    for n in range(len(inputs)):
        output = outputs[n]
        for row in range(inputs.shape[1]):
            source, target = inputs[n, row], padded[first + row * pitch :]
            for i in range(len(source)):
                target[i] = source[i]
        for group in range(len(parameters)):
            weights = parameters[group, LANES:]
            for tile in range(len(tiles)):
                at = tiles[tile]
                x0, x1, x2 = padded[at[0] :], padded[at[1] :], padded[at[2] :]
                x3, x4, x5 = padded[at[3] :], padded[at[4] :], padded[at[5] :]
                y0 = y1 = y2 = y3 = y4 = y5 = load(parameters[group], 0)  # the biases
                for k in range(ranges[tile, 0], ranges[tile, 1]):
                    w, tap = load(weights, k * np.uint64(LANES)), taps[k]
                    y0, y1 = multiply_add(y0, w, x0[tap]), multiply_add(y1, w, x1[tap])
                    y2, y3 = multiply_add(y2, w, x2[tap]), multiply_add(y3, w, x3[tap])
                    y4, y5 = multiply_add(y4, w, x4[tap]), multiply_add(y5, w, x5[tap])
                for i, y in enumerate((y0, y1, y2, y3, y4, y5)):
                    store(output, min(tile * _TILE + i, last_pixel) * channels + group * LANES, y)
        if relu:
            for i in range(len(output)):
                output[i] = max(output[i], np.float32(0))
