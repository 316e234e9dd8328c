"""The linear algebra of a least-squares support vector machine with a Gaussian kernel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radarspeech.signals import Array

CELLS_AT_ONCE = 12_000_000


def gaussian_kernel(x: Array, centers: Array, sigma: float) -> Array:
    """``exp(-|x - c|^2 / (2 sigma^2))`` for each row of `x` and of `centers`."""
    origin = centers.mean(axis=0)  # far from the origin, the expanded square would lose its digits
    x, centers = (x - origin) / float(sigma), (centers - origin) / float(sigma)

    def half_square(rows: Array) -> Array:
        return np.einsum("ij,ij->i", rows, rows) / 2

    # Two more columns make the whole exponent one matrix product.
    left = np.column_stack([x, -half_square(x), np.ones(len(x), x.dtype)])
    right = np.column_stack([centers, np.ones(len(centers), x.dtype), -half_square(centers)])
    exponent = left @ right.T
    return np.exp(exponent, out=exponent)


def kernel_blocks(x: Array, centers: Array, sigma: float) -> Iterator[tuple[slice, Array]]:
    """Yield the kernel matrix some rows at a time, so that memory does not grow with `x`."""
    step = max(1, CELLS_AT_ONCE // len(centers))
    for start in range(0, len(x), step):
        rows = slice(start, start + step)
        yield rows, gaussian_kernel(x[rows], centers, sigma)


@dataclass(frozen=True, eq=False)
class Expansion:
    """A fitted LSSVM as plain arrays: ``y(x) = K(x, centers) @ alpha + bias``. Each output has a sigma."""

    centers: Array
    alpha: Array
    bias: Array
    sigma: Array

    def predict(self, x: Array) -> Array:
        """Map samples of shape (n, features) to (n, outputs)."""
        y = np.empty((len(x), len(self.bias)))
        sigmas = np.unique(self.sigma)
        for sigma in sigmas:
            outputs = self.sigma == sigma if len(sigmas) > 1 else slice(None)
            for rows, kernel in kernel_blocks(x, self.centers, sigma):
                y[rows, outputs] = kernel @ self.alpha[:, outputs]
        return y + self.bias


def solve_dual(x: Array, y: Array, gamma: float, sigma: float) -> tuple[Array, Array]:
    """Solve ``[[0, 1'], [1, K + I / gamma]] [b, alpha] = [0, y]``; return alpha and b."""
    x = x.astype(float)
    system = gaussian_kernel(x, x, sigma)
    system[np.diag_indices(len(x))] += 1 / gamma
    solved = _solve_positive(system, np.column_stack([np.ones(len(x)), y]))
    for_ones, for_y = solved[:, :1], solved[:, 1:]
    bias = for_y.sum(axis=0) / for_ones.sum()
    return for_y - for_ones * bias, bias


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """All that the fixed-size form needs to know of some samples. They add and subtract like the samples.

    With ``k`` a sample's kernel values at the centres, less a constant `shift`, `gram` is the sum of
    ``[k, 1]' [k, 1]`` and `moments` the sum of ``[k, 1]' y``.
    """

    gram: Array
    moments: Array
    center_kernel: Array
    shift: Array
    precision: float

    @classmethod
    def gather(cls, x: Array, y: Array, centers: Array, sigma: float) -> "NormalEquations":
        """Sum over the rows of `x` and `y`, in time that is linear in their number."""
        center_kernel = gaussian_kernel(centers, centers, sigma)
        shift = center_kernel.mean(axis=0)  # centred columns keep the digits of single precision
        size = len(centers) + 1
        gram, moments = np.zeros((size, size)), np.zeros((size, y.shape[1]))
        for rows, kernel in kernel_blocks(x, centers, sigma):
            design = np.ones((len(kernel), size), x.dtype)
            np.subtract(kernel, shift, out=design[:, :-1])
            gram += design.T @ design
            moments += design.T @ y[rows].astype(x.dtype)
        return cls(gram, moments, center_kernel, shift, float(np.finfo(x.dtype).eps))

    def __add__(self, other: "NormalEquations") -> "NormalEquations":
        return self._with(self.gram + other.gram, self.moments + other.moments)

    def __sub__(self, other: "NormalEquations") -> "NormalEquations":
        return self._with(self.gram - other.gram, self.moments - other.moments)

    def solve(self, gamma: float) -> tuple[Array, Array]:
        """Minimise the LSSVM's cost over functions spanned by the centres; return alpha and b."""
        system = self.gram.copy()
        system[:-1, :-1] += self.center_kernel / gamma
        # Close centres make the system singular; this much on the diagonal covers its rounding error.
        centres = np.arange(len(self.shift))
        system[centres, centres] += self.precision * (system.trace() + len(system) / gamma)
        solved = _solve_positive(system, self.moments)
        return solved[:-1], solved[-1] - self.shift @ solved[:-1]

    def _with(self, gram: Array, moments: Array) -> "NormalEquations":
        return NormalEquations(gram, moments, self.center_kernel, self.shift, self.precision)


def _solve_positive(system: Array, right: Array) -> Array:
    from scipy import linalg  # slow to import, and prediction has no need of it

    # The transpose is the same matrix in LAPACK's order, so it is factored in place.
    factor = linalg.cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, right, check_finite=False)
