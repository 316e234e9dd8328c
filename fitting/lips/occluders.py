"""Things that people hold or wear before their mouths, drawn on a `MOUTH` patch.

Each function returns how much of each pixel the thing covers, and its RGB from 0 to 1.
"""

import numpy as np
from numpy.random import Generator

from fitting.lips.variation import blotches
from radarspeech.lips.steadying import MOUTH
from radarspeech.signals.fields import Array

_PLACES = MOUTH.places.astype(np.complex64)


def hand(at: complex, skin: Array, rng: Generator) -> tuple[Array, Array]:
    """Rounded fingers side by side. The dark line between two of them is much like closed lips."""
    places = _turned(at, rng.normal(0, 0.7) + np.pi * rng.integers(2))
    breadth, count = rng.uniform(0.26, 0.48), rng.choice([2, 3, 4, 4, 4])
    cover, shade = np.zeros((2, *places.shape), np.float32)
    gap, knuckle = rng.uniform(0.15, 0.8), rng.normal(0, 0.4)
    for finger in np.arange(count) - (count - 1) / 2:
        along = (places - 1j * finger * breadth * rng.uniform(0.9, 1.1)) * complex(1, rng.normal(0, 0.04))
        radius = np.hypot(np.maximum(along.real - rng.uniform(0.3, 1.2), 0), along.imag) / (0.55 * breadth)
        crease = np.exp(-(((along.real - knuckle - rng.normal(0, 0.1)) / 0.06) ** 2))
        lit = (1 - gap * np.minimum(radius, 1) ** 3 - 0.15 * crease) * (1 - 0.4 * along.imag)
        here = _inside(radius, 0.15)
        cover, shade = np.maximum(cover, here), shade + here * (lit * rng.uniform(0.9, 1.15) - shade)
    shade = shade.clip(0.05, 1.4)[..., None] ** (1 + rng.uniform(0, 0.5) * np.array([-0.6, 0.3, 0.2]))
    return cover, _like(skin, rng) * shade * (1 + 0.05 * _noise(0.3, rng))[..., None]


def cloth(at: complex, skin: Array, rng: Generator) -> tuple[Array, Array]:
    """A mask, a scarf, tape or a palm: one colour, with pleats, creases or neither."""
    places = _turned(at, rng.normal(0, 0.15) if rng.random() < 0.7 else rng.uniform(0, np.pi))
    y = places.imag + rng.normal(0, 0.12) * places.real**2 + 0.04 * rng.random() * _noise(0.6, rng)
    shade = 1 + 0.25 * rng.random() ** 2 * _noise(rng.uniform(0.08, 0.8), rng)
    spacing, breadth, depth = rng.uniform(0.15, 0.9), rng.uniform(0.02, 0.09), rng.uniform(-0.15, 0.6)
    pleats = np.exp(-((((y + rng.random()) % spacing - spacing / 2) / breadth) ** rng.choice([2, 6])))
    shade *= 1 - depth * pleats * (rng.random() < 0.7)
    colour = _like(skin, rng) if rng.random() < 0.4 else rng.random() * rng.uniform(0.4, 1, 3) ** rng.random()
    return _outline(places, rng), colour * shade[..., None]


def printed(at: complex, picture: Array, rng: Generator) -> tuple[Array, Array]:
    """A book, a cup, a phone or a patterned mask, which shows `picture`."""
    return _outline(_turned(at, rng.normal(0, 0.4)), rng), picture


def smear(face: Array, rng: Generator) -> tuple[Array, Array]:
    """What a decoder makes of lost data: one row above the mouth, drawn downwards."""
    row = rng.integers(4, 15)
    return (_PLACES.imag > _PLACES[row, 0].imag).astype(np.float32), np.broadcast_to(face[row], face.shape)


def _outline(places: Array, rng: Generator) -> Array:
    """From an oval to a box."""
    power = rng.choice([2, 2, 4, 10])
    x, y = places.real / rng.uniform(0.55, 1.8), places.imag / rng.uniform(0.35, 1.1)
    return _inside((x**power + y**power) ** (1 / power), rng.uniform(0.02, 0.1))


def _turned(at: complex, angle: float) -> Array:
    return (_PLACES - complex(at)) * complex(np.exp(1j * angle))


def _inside(radius: Array, softness: float) -> Array:
    return np.clip(0.5 + (1 - radius) / softness, 0, 1)


def _like(skin: Array, rng: Generator) -> Array:
    return skin * np.exp(rng.normal(0.03, 0.2) + rng.normal(0, 0.04, 3))


def _noise(size: float, rng: Generator) -> Array:
    return blotches(_PLACES.shape, size * MOUTH.density, rng=rng)
