"""Pictures with no face in them."""

import cv2
import numpy as np
from numpy.random import Generator
from skimage import data

from fitting.lips.variation import blotches
from radarspeech.signals.fields import Array

# These ship with scikit-image, in the public domain or under CC0.
_PHOTOGRAPHS = ("brick", "cell", "clock", "coffee", "coins", "grass", "gravel", "moon", "rocket", "text")


def photographs() -> list[Array]:
    """Return photographs of things, in grey or RGB."""
    return [getattr(data, name)() for name in _PHOTOGRAPHS]


def clutter(rng: Generator, side: int = 240) -> Array:
    """A heap of ovals and boxes of all sizes under uneven light, which has the statistics of a room."""
    heap = np.zeros((side, side), np.uint8)
    for size in np.sort(rng.pareto(1.3, rng.integers(40, 600)) * 6 + 4)[::-1].clip(0, side):
        shape = rng.uniform(0, side, 2).tolist(), (size, size * rng.uniform(0.1, 1)), rng.normal(0, 30)
        if rng.random() < 0.6:
            cv2.ellipse(heap, shape, rng.uniform(0, 255), cv2.FILLED)
        else:
            cv2.fillConvexPoly(heap, cv2.boxPoints(shape).astype(np.int32), rng.uniform(0, 255))
    light = sum(rng.random() ** 2 * blotches(heap.shape, size, rng=rng) for size in (2, 6, 15, 40))
    picture = cv2.GaussianBlur(heap, (0, 0), rng.uniform(0.5, 3)) * rng.uniform(0.2, 1) + 30 * light + 30
    return picture.clip(0, 255).astype(np.uint8)


def poster(rng: Generator, side: int = 240) -> Array:
    """Print on a plain ground: words, bars, rings and spots."""
    ground = rng.uniform(0, 255)
    sheet = np.full((side, side), ground, np.uint8)
    for _ in range(rng.integers(8, 70)):
        ink, place = (ground + rng.uniform(50, 205)) % 255, rng.integers(side, size=2).tolist()
        shape = place, (rng.uniform(6, 70), rng.uniform(2, 35)), rng.normal(0, 25) * rng.integers(2)
        kind, stroke = rng.random(), int(rng.integers(1, 4))
        if kind < 0.25:
            word = "".join(map(chr, rng.integers(48, 123, rng.integers(1, 9))))
            cv2.putText(sheet, word, place, int(rng.integers(5)), rng.uniform(0.4, 1.6), ink, stroke)
        elif kind < 0.4:
            cv2.fillConvexPoly(sheet, cv2.boxPoints(shape).astype(np.int32), ink)
        else:
            cv2.ellipse(sheet, shape, ink, stroke if kind < 0.5 else cv2.FILLED)
    return cv2.GaussianBlur(sheet, (0, 0), rng.uniform(0.4, 2))


def tinted(picture: Array, rng: Generator) -> Array:
    """Return a picture as RGB from 0 to 1. A grey one gets colours for its lights and its shadows."""
    shades = picture.astype(np.float32) / 255
    if picture.ndim == 3:
        return shades
    warm = rng.random() * np.array([[0.25, -0.2, -0.2], [0.2, 0, -0.2]]) * rng.integers(2)
    dark, light = np.exp(warm + rng.normal(0, 0.4 * rng.random() ** 2, (2, 3))).astype(np.float32)
    return shades[..., None] * (dark + shades[..., None] * (light - dark))
