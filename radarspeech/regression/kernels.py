"""The Gaussian kernel, and a fitted LSSVM as a sum of such kernels.

Work is done in the precision of the samples, so single precision is twice as fast.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radarspeech.errors import require_shape
from radarspeech.signals import Array

CELLS_AT_ONCE = 12_000_000


class GaussianKernel:
    """``exp(-|x - c|^2 / (2 sigma^2))`` between any samples and fixed centres."""

    def __init__(self, centers: Array, sigma: float) -> None:
        self.centers = centers.astype(np.result_type(centers, np.float32), copy=False)
        # Far from the origin, the expanded square would lose its digits.
        self._origin, self._sigma = self.centers.mean(axis=0), float(sigma)
        self._right = self._lifted(self.centers, square_at=-1).T

    def __call__(self, x: Array) -> Array:
        exponent = self._lifted(x, square_at=-2) @ self._right
        return np.exp(exponent, out=exponent)

    def blocks(self, x: Array) -> Iterator[tuple[slice, Array]]:
        """Yield the kernel matrix some rows at a time, so that memory does not grow with `x`."""
        step = max(1, CELLS_AT_ONCE // len(self.centers))
        for start in range(0, len(x), step):
            yield slice(start, start + step), self(x[start : start + step])

    @cached_property
    def among_centers(self) -> Array:
        """The kernel matrix of the centres themselves."""
        return self(self.centers)

    def _lifted(self, x: Array, *, square_at: int) -> Array:
        """Two more columns, a one and the square, make the whole exponent one matrix product."""
        scaled = (x - self._origin) / self._sigma
        lifted = np.ones((len(x), x.shape[1] + 2), scaled.dtype)
        lifted[:, :-2], lifted[:, square_at] = scaled, np.einsum("ij,ij->i", scaled, scaled) / -2
        return lifted


@dataclass(frozen=True, eq=False)
class Expansion:
    """A fitted LSSVM as plain arrays: ``y(x) = K(x, centers) @ alpha + bias``. Each output has a sigma."""

    centers: Array
    alpha: Array
    bias: Array
    sigma: Array

    def __post_init__(self) -> None:
        require_shape("An LSSVM's centers", self.centers, None, None)
        require_shape("An LSSVM's alpha", self.alpha, len(self.centers), None)
        require_shape("An LSSVM's bias", self.bias, self.alpha.shape[1])
        require_shape("An LSSVM's sigma", self.sigma, self.alpha.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of inputs and of outputs."""
        return self.centers.shape[1], len(self.bias)

    def predict(self, x: Array) -> Array:
        """Map samples of shape (n, features) to (n, outputs)."""
        y = np.empty((len(x), len(self.bias)), np.result_type(x, self.bias))
        for outputs, kernel, alpha in self._by_sigma:
            for rows, values in kernel.blocks(x):
                y[rows, outputs] = values @ alpha
        return y + self.bias

    @cached_property
    def _by_sigma(self) -> list[tuple[Array | slice, GaussianKernel, Array]]:
        sigmas, parts = np.unique(self.sigma), []
        for sigma in sigmas:
            outputs = self.sigma == sigma if len(sigmas) > 1 else slice(None)
            kernel = GaussianKernel(self.centers, sigma)
            parts.append((outputs, kernel, self.alpha[:, outputs].astype(kernel.centers.dtype, copy=False)))
        return parts
