"""Small tools for making feature vectors: context in time, principal axes, and clusters."""

from dataclasses import dataclass

import numpy as np

from radarspeech.signals import Array

ROWS_FOR_STATISTICS = 20_000


@dataclass(frozen=True, eq=False)
class Projection:
    """The map ``(x - mean) @ axes``."""

    mean: Array
    axes: Array

    def __call__(self, x: Array) -> Array:
        return (x.astype(np.float32, copy=False) - self.mean) @ self.axes


def principal_axes(x: Array, size: int, *, weights: Array | float = 1.0) -> Projection:
    """Return the projection on the `size` directions in which ``x * weights`` varies most."""
    x = thin(x)
    mean = x.mean(axis=0)
    centred = (x - mean) * np.float32(weights)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :size]
    return Projection(mean, (axes.T * weights).T.astype(np.float32))


def thin(x: Array, most: int = ROWS_FOR_STATISTICS) -> Array:
    """Return at most `most` evenly spaced rows."""
    return x[:: -(-len(x) // most)]


def spread(x: Array) -> float:
    """Return the RMS distance of the rows of `x` from their mean, or 1 if they are all the same."""
    return float(np.sqrt(x.var(axis=0).sum())) or 1.0


def blur(x: Array, frames: float) -> Array:
    """Smooth along the first axis with a Gaussian of deviation `frames`, holding the ends."""
    reach = int(3 * frames) + 1
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2)
    padded = np.pad(x, ((reach, reach), (0, 0)), mode="edge")
    return _slide(weights[None] / weights.sum(), padded)


def with_context(x: Array, frames: slice, *, lags: tuple[int, ...], fade: float) -> Array:
    """Put beside each of `frames` the rows that lie `lags` before and after it.

    Far rows are averaged over the gap to their neighbours, so that small changes of tempo matter little,
    and count less, by 1/e in `fade` frames.
    """
    reach = 2 * lags[-1]
    offsets = np.array([*(-lag for lag in lags[::-1]), 0, *lags])
    distance = (np.arange(-reach, reach + 1) - offsets[:, None]) / (0.4 * np.gradient(offsets)[:, None])
    taps = np.exp(-0.5 * distance**2)
    taps *= (np.exp(-np.abs(offsets) / fade) / taps.sum(axis=1))[:, None]
    padded = x[np.clip(np.arange(frames.start - reach, frames.stop + reach), 0, len(x) - 1)]
    return _slide(taps, padded.astype(np.float32))


def _slide(taps: Array, x: Array) -> Array:
    """Apply each row of `taps` to every run of rows of `x`, and set the results side by side."""
    windows = np.lib.stride_tricks.sliding_window_view(np.ascontiguousarray(x), taps.shape[1], axis=0)
    return (taps.astype(x.dtype) @ windows.swapaxes(1, 2)).reshape(len(windows), -1)


def squared_distances(x: Array, centers: Array) -> Array:
    """Return the squared distance of each row of `x` from each centre."""
    return (x**2).sum(axis=1, keepdims=True) - 2 * x @ centers.T + (centers**2).sum(axis=1)


def cluster(x: Array, count: int, rng: np.random.Generator) -> Array:
    """Return the centres of a rough k-means clustering."""
    from sklearn.cluster import KMeans  # recovery has no need of it

    sample = np.unique(thin(x, max(5000, 40 * count)), axis=0)
    kmeans = KMeans(
        min(count, len(sample)), init="random", n_init=1, max_iter=8, random_state=rng.integers(2**31)
    )
    return kmeans.fit(sample).cluster_centers_


def memberships(x: Array, centers: Array) -> Array:
    """Return 1 for the nearest centre of each row and 0 for the others."""
    return np.eye(len(centers), dtype=np.float32)[squared_distances(x, centers).argmin(axis=1)]


def class_means(member: Array, x: Array) -> Array:
    """Return the mean row of `x` in each class."""
    return member.T @ x / np.maximum(member.sum(axis=0), 1)[:, None]
