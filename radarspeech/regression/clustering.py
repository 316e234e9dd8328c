"""Clusters of feature vectors."""

import numpy as np

from radarspeech.regression.projection import thin
from radarspeech.signals import Array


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
