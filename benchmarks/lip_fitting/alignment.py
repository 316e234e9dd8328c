"""Fit the regressions that align a face, and the one that tells a face from anything else."""

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.lip_fitting.faces import Portrait
from benchmarks.lip_fitting.variation import blotches, random_change, varied
from radarspeech.lips.alignment import FACE, edges
from radarspeech.lips.geometry import Pose, Window
from radarspeech.signals.fields import Array

SPREADS = (0.22, 0.13, 0.08, 0.05, 0.035)  # of the errors of pose that each step learns to undo
FACES = 6000

_SURROUNDINGS = Window(104, 112, density=24, center=FACE.center)
_UPRIGHT = Pose(-_SURROUNDINGS.corner * _SURROUNDINGS.density, _SURROUNDINGS.density)


def fit_alignment(portraits: list[Portrait], *, rng: Generator) -> dict[str, Array]:
    """Return the arrays of ``alignment.npz``."""
    chosen = (portraits[index] for index in rng.integers(len(portraits), size=FACES))
    faces = [varied(portrait, _SURROUNDINGS, Pose(0, 1), rng=rng).picture for portrait in chosen]
    greys = [cv2.cvtColor(face, cv2.COLOR_RGB2GRAY) for face in faces]

    steps = []
    for spread in SPREADS:
        errors = [random_change(spread, rng=rng) for _ in range(3 * FACES)]
        features = [_edges(grey, error) for grey, error in zip(3 * greys, errors, strict=True)]
        steps.append(_ridge(features, [error.change_to(Pose(0, 1)).as_step() for error in errors]))

    aligned = [_edges(grey, random_change(0.04, rng=rng)) for grey in greys]
    others = [_edges(grey, _far_off(rng)) for grey in greys] + [
        _edges(_clutter(rng), Pose(0, 1)) for _ in greys
    ]
    return {"steps": np.array(steps), "likeness": _ridge(aligned + others, [1] * FACES + [0] * len(others))}


def _edges(grey: Array, error: Pose) -> Array:
    return edges(FACE.cut(grey, _UPRIGHT.moved(error)).astype(np.float32))


def _far_off(rng: Generator) -> Pose:
    """A pose on a face that is too wrong to measure lips by."""
    while True:
        error = random_change(rng.uniform(0.2, 0.8), rng=rng)
        if np.linalg.norm(error.as_step()) > 0.4:
            return error


def _clutter(rng: Generator) -> Array:
    shape = _SURROUNDINGS.rows, _SURROUNDINGS.columns
    pattern = sum(rng.random() ** 2 * blotches(shape, size, rng=rng) for size in (2, 6, 15, 40))
    return (128 + 100 * rng.random() * np.tanh(pattern * rng.uniform(0.5, 5))).astype(np.uint8)


def _ridge(features: list[Array], targets: list, penalty: float = 0.02) -> Array:
    """A strong penalty, because the many samples show few people."""
    x, y = np.array(features)[:, :-1], np.array(targets, np.float32)
    mean = x.mean(axis=0)
    x -= mean
    weights = np.linalg.solve(x.T @ x / len(x) + penalty * np.eye(len(mean)), x.T @ y / len(x))
    return np.concatenate([weights, [y.mean(axis=0) - mean @ weights]])
