"""Clusters of feature vectors."""

import numpy as np

from radarspeech.regression.projection import thin
from radarspeech.signals import Array

_ROUNDS = 6


def squared_distances(x: Array, centers: Array) -> Array:
    """Return the squared distance of each row of `x` from each centre."""
    return (x**2).sum(axis=1, keepdims=True) - 2 * x @ centers.T + (centers**2).sum(axis=1)


def cluster(x: Array, count: int, rng: np.random.Generator) -> Array:
    """Return the centres of a rough k-means clustering."""
    # scikit-learn has k-means, but takes as long to import as all the rest of fitting a small model.
    sample = thin(x, max(5000, 40 * count))
    centers = np.unique(rng.choice(sample, min(count, len(sample)), replace=False), axis=0)
    for _ in range(_ROUNDS):
        member = memberships(sample, centers)
        centers = class_means(member, sample)[member.any(axis=0)]
    return centers


def memberships(x: Array, centers: Array) -> Array:
    """Return 1 for the nearest centre of each row and 0 for the others."""
    nearest = (x @ centers.T - (centers**2).sum(axis=1) / 2).argmax(axis=1)
    return np.eye(len(centers), dtype=np.float32)[nearest]


def class_means(member: Array, x: Array) -> Array:
    """Return the mean row of `x` in each class."""
    return member.T @ x / np.maximum(member.sum(axis=0), 1)[:, None]


def discriminant_axes(x: Array, member: Array, size: int) -> Array:
    """Return the `size` directions that best tell the classes apart: shrunk discriminant analysis."""
    from scipy.linalg import eigh  # recovery has no need of it

    explained = member @ class_means(member, x)
    between, within = np.cov(explained.T, dtype=np.float32), np.cov((x - explained).T, dtype=np.float32)
    shrunk = within + (within.diagonal().mean() + 1e-9) * np.eye(len(within))
    return eigh(between, shrunk)[1][:, ::-1][:, :size].astype(np.float32)
