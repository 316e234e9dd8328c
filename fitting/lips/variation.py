"""Make many people out of a few: other shapes, beards, skin and lip colours, lamps and cameras."""

import cv2
import numpy as np
from numpy.random import Generator

from fitting.lips.faces import PORTRAIT, Portrait
from fitting.lips.reshaping import Reshaping
from radarspeech.lips.geometry import Pose, Window
from radarspeech.signals.fields import Array

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def random_change(spread: float, *, rng: Generator) -> Pose:
    """Return an error of pose; `spread` is the standard deviation of its position in mouth widths."""
    return Pose.from_step(spread * rng.normal(size=4) * (1, 1, 0.7, 0.9))


def varied(portrait: Portrait, window: Window, change: Pose, *, rng: Generator) -> Portrait:
    """Return a new face under `window`, seen from a pose that is wrong by `change`."""
    face = repainted(portrait, window, change, rng=rng)
    return Portrait(photograph(face.rgb, window, rng=rng), face.width, face.height, face.center)


def repainted(portrait: Portrait, window: Window, change: Pose, *, rng: Generator) -> "Face":
    """As `varied`, before the camera has seen it."""
    grinning = rng.random() < 0.2
    face = Face(portrait, Reshaping(grinning=grinning, rng=rng), window, change, rng)
    steps = [
        (0.7, face.recolour_lips),
        (0.9 if grinning else 0.2, face.whiten_teeth),
        (0.35, face.grow_beard),
        (0.8 if grinning else 0.2, face.crease),
        (0.4, face.cover_brow),
        (0.6, face.retone),
        (0.8, face.relight),
    ]
    for chance, step in steps:
        if rng.random() < chance:
            step()
    return face


def covered(face: Portrait, window: Window, *, rng: Generator) -> Portrait:
    """Return a face whose mouth is behind a hand or a thing, or lost to a smear of the decoder's."""
    shape, offset = face.picture.shape, window.places - face.center - complex(*rng.normal(0, 0.08, 2))
    cover = np.hypot(offset.real / rng.uniform(0.85, 2), offset.imag / rng.uniform(0.55, 1.2)) < 1
    if rng.random() < 0.3:
        cover = offset.imag > -rng.uniform(0.35, 0.8)
    skin = face.picture.mean(axis=(0, 1))
    colour = skin * rng.uniform(0.7, 1.2) if rng.random() < 0.5 else rng.uniform(0, 255, 3) * rng.random()
    thing = colour * (1 + 0.2 * rng.random() ** 2 * blotches(shape, rng.uniform(2, 20), rng=rng))[..., None]
    return Portrait(np.where(cover[..., None], thing.clip(0, 255), face.picture).astype(np.uint8), 0, 0, 0)


def blotches(shape: tuple[int, ...], size: float, *, rng: Generator) -> Array:
    """Return smooth noise of about unit variance, with features `size` pixels across."""
    coarse = rng.standard_normal((int(shape[0] / size) + 2, int(shape[1] / size) + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


class Face:
    """A portrait being repainted. `x` and `y` are where each pixel was on the original face."""

    def __init__(
        self, portrait: Portrait, shape: Reshaping, window: Window, change: Pose, rng: Generator
    ) -> None:
        self.rng, self.density = rng, window.density
        places = shape.old_places((change.origin + change.axis * window.places).astype(np.complex64))
        source = (places - PORTRAIT.corner) * PORTRAIT.density
        maps = np.ascontiguousarray(source.real, np.float32), np.ascontiguousarray(source.imag, np.float32)
        self.rgb = cv2.remap(portrait.picture, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        self.rgb = self.rgb.astype(np.float32) / 255
        self.x, self.y = places.real, places.imag
        across = (self.x - portrait.center.real) / (portrait.width / 2)
        self.radius = np.hypot(across, (self.y - portrait.center.imag) / (portrait.height / 2))
        self.lips = np.clip((1.1 - self.radius) / 0.25, 0, 1)
        self.skin = portrait.picture[84:108, 56:120].mean(axis=(0, 1), dtype=np.float32) / 255

        corner, lip = portrait.width / 2, 1j * portrait.height / 2
        left, right, top, bottom = shape.new_places(portrait.center + np.array([-corner, corner, -lip, lip]))
        self.width = abs(right.real - left.real) / abs(change.axis)
        self.height = (bottom.imag - top.imag) / abs(change.axis)
        self.center = (complex((left + right).real, (top + bottom).imag) / 2 - change.origin) / change.axis

    def _noise(self, size: float) -> Array:
        return blotches(self.x.shape, size * self.density, rng=self.rng)

    def _paint(self, cover: Array, colour: Array) -> None:
        self.rgb += np.clip(cover, 0, 1)[..., None] * (colour - self.rgb)

    def recolour_lips(self) -> None:
        """From lips of the skin's own hue to lipstick, with one lip darker than the other."""
        rng = self.rng
        plain = (self.rgb @ _LUMA)[..., None] * (self.skin / (self.skin @ _LUMA))
        self.rgb = plain + (self.rgb - plain) * rng.uniform(0.1, 1.5)
        shade = rng.normal(0, 0.13) + rng.normal(0, 0.1) * np.tanh(self.y / 0.05)
        tint = np.exp(rng.normal(0, 0.03, 3) + (rng.random() < 0.1) * np.array([0, -0.4, -0.25]))
        self._paint(self.lips, self.rgb * np.exp(shade)[..., None] * tint.astype(np.float32))

    def whiten_teeth(self) -> None:
        """Fill the dark of an open mouth with a row of teeth, as in a smile."""
        dark = (0.62 - cv2.blur(self.rgb @ _LUMA, (3, 3)) / (self.skin @ _LUMA)) / 0.15
        row = np.clip((self.rng.uniform(0.45, 0.8) - self.radius) / 0.15, 0, 1)
        enamel = (0.3 * self.skin + 0.7 * self.skin.mean()) * self.rng.uniform(0.8, 1.5)
        self._paint(row * np.clip(dark, 0, 1), enamel * (1 + 0.1 * self._noise(0.07) - self.x**2)[..., None])

    def grow_beard(self) -> None:
        rng, x, y = self.rng, np.abs(self.x), self.y
        below_nose = np.clip((y + rng.uniform(0.35, 0.55) - rng.uniform(-0.15, 0.6) * x * x) / 0.12, 0, 1)
        sides = np.clip((rng.choice([0.65, 0.8, 2]) - x) / 0.15, 0, 1)
        chin = np.clip((rng.choice([0.05, 3, 3]) - y) / 0.1, 0, 1)
        bare = np.clip((self.radius - rng.uniform(0.85, 1.1) - rng.uniform(0, 0.6) * (y > 0)) / 0.25, 0, 1)
        density = np.clip(rng.uniform(0.3, 1.1) + 0.2 * self._noise(0.25) + 0.2 * self._noise(0.05), 0, 1)
        colour = (self.skin / self.skin.mean()) ** rng.uniform(0, 1.2) * self.skin.mean()
        hair = rng.choice([0.12, 0.25, 0.5, 0.8, 1.2]) * (1 + 0.2 * self._noise(0.04))
        self._paint(below_nose * sides * chin * bare * density, (hair[..., None] * colour).astype(np.float32))

    def gloss(self) -> None:
        """Wet lips, which on dark skin are lighter than the face, and the gaps between teeth."""
        rng = self.rng
        self.rgb *= (1 - rng.uniform(0, 0.6) * (1 - self.lips))[..., None]
        rim = self.lips * np.clip((self.radius - 0.35) / 0.3, 0, 1)
        glints = np.clip(self._noise(rng.uniform(0.06, 0.25)) + rng.uniform(-0.5, 1), 0, 2)
        self.rgb += (rng.uniform(0.1, 0.6) * self.rgb.mean() * rim * glints)[..., None]
        gaps = np.sin(self.x * rng.uniform(18, 30) + rng.uniform(0, 3)) ** 8
        self.rgb *= (1 - rng.uniform(0, 0.6) * gaps * np.clip((0.65 - self.radius) / 0.15, 0, 1))[..., None]

    def crease(self) -> None:
        """Folds from the nose to beside the mouth."""
        rng = self.rng
        fold = np.abs(self.x) - rng.uniform(0.65, 0.9) + rng.uniform(0.5, 1.2) * (self.y - 0.05) ** 2
        line = np.exp(-((fold / rng.uniform(0.03, 0.09)) ** 2) - ((self.y + 0.15) / 0.5) ** 4)
        self.rgb *= (1 - rng.uniform(0.1, 0.5) * line * (1 - self.lips))[..., None]

    def cover_brow(self) -> None:
        """Glasses, a fringe or a scarf, and another background."""
        rng, x, y = self.rng, np.abs(self.x), self.y
        if y.min() > -1.2:
            return
        rim = (
            ((x - 0.64) / rng.uniform(0.42, 0.55)) ** 4 + ((y + 1.28) / rng.uniform(0.22, 0.4)) ** 4
        ) ** 0.25
        glasses = np.exp(-(((rim - 1) / rng.uniform(0.06, 0.2)) ** 2)) * (rng.random() < 0.6)
        outside = np.hypot(x / rng.uniform(1.2, 1.7), (y + 0.6) / rng.uniform(1.2, 2.2)) + 0.05 * self._noise(
            0.4
        )
        if rng.random() < 0.1:
            self._paint(
                (1 - rim) / 0.1,
                self.rgb * rng.uniform(0.3, 0.8) + 0.3 * self._noise(0.2).clip(0, 1)[..., None],
            )
        self._paint(glasses, np.float32(rng.random() ** 2))
        self._paint((outside - 1) / 0.06, (rng.random() + 0.15 * self._noise(0.4))[..., None].clip(0, 1))

    def retone(self) -> None:
        """Darker or paler skin, with the highlights that show most on dark skin."""
        rng = self.rng
        self.rgb = self.rgb.clip(1e-3, None) ** rng.uniform(0.7, 1.6)
        self.rgb *= rng.uniform(0.4, 1) ** np.array([1, 1.15, 1.25], np.float32)
        shine = np.clip(self._noise(rng.uniform(0.15, 0.5)) - 0.6, 0, 1.5)
        self.rgb += (rng.uniform(0, 0.25) * self.rgb.mean() * shine)[..., None]

    def relight(self) -> None:
        rng = self.rng
        side = rng.normal(0, 0.25) * np.tanh((self.x - rng.normal(0, 0.3)) / rng.uniform(0.2, 1.2))
        light = side + rng.normal(0, 0.12) * self.y + rng.uniform(0, 0.12) * self._noise(0.5)
        colour = 1 + rng.normal(0, 0.12, 3).astype(np.float32)
        self.rgb *= np.exp(light[..., None] * colour + rng.normal(0, 0.13, 3).astype(np.float32))


def photograph(rgb: Array, window: Window, *, rng: Generator) -> Array:
    """Exposure, saturation, focus, noise, and colour kept more coarsely than brightness."""
    rgb = (rgb * (np.exp(rng.normal(-0.35, 0.35)) * 0.7 / (rgb.mean() + 1e-3)) ** 0.7).clip(0, 1)
    rgb = rgb.astype(np.float32)
    luma = rgb @ _LUMA
    chroma = cv2.GaussianBlur(rgb - luma[..., None], (0, 0), rng.uniform(0.3, 1.3))
    chroma += rng.uniform(0, 0.008) * np.dstack(
        [blotches(luma.shape, 0.15 * window.density, rng=rng) for _ in range(3)]
    )
    luma += rng.uniform(-1, 1.2) * (luma - cv2.GaussianBlur(luma, (0, 0), rng.uniform(0.6, 1.6)))
    luma += rng.uniform(0, 0.14) ** 2 * rng.standard_normal(luma.shape, np.float32)
    saturation = rng.uniform(0.5, 1.4) * (rng.random() > 0.05)
    return (255 * (luma[..., None] + saturation * chroma)).round().clip(0, 255).astype(np.uint8)
