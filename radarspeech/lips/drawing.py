"""A drawn face with lips of a known size, for tests and for takes made without a camera."""

from functools import lru_cache

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.signals.fields import Array

Colour = tuple[int, int, int]

_BACKGROUND = (96, 128, 150)
_HAIR = (48, 36, 30)
_CLOSED_HEIGHT = 0.3  # of both lips together, in resting mouth widths


def draw_face(
    *,
    width: float = 40,
    height: float = 14,
    teeth: float = 0.5,
    skin: Colour = (224, 172, 140),
    size: tuple[int, int] = (320, 240),
    resting_width: float | None = None,
    center: tuple[float, float] | None = None,
) -> Array:
    """Draw a face that looks at the camera.

    Parameters
    ----------
    width, height : float
        Of the outer lips, in pixels. A speaking mouth is 0.75 to 1.25 resting widths wide and 0.25 to 0.75
        high; the lips part above a height of 0.3.
    teeth : float
        The share of the opening that the teeth fill, from 0 to 1.
    skin : (red, green, blue)
        From 0 to 255.
    size : (columns, rows)
        Of the picture.
    resting_width : float, optional
        The width of the mouth at rest in pixels, which sets the size of the head. By default a sixth of the
        rows, which is 40 at the default size.
    center : (x, y), optional
        Of the mouth, in pixels. By default in the middle, 0.7 of the way down.

    Returns
    -------
    ndarray of uint8, shape (rows, columns, 3)
        RGB.
    """
    unit = size[1] / 6 if resting_width is None else resting_width
    if not (width > 0 and height > 0 and unit > 0):
        raise RadarSpeechError(f"Cannot draw lips of {width} by {height} pixels; sizes must be positive.")
    mouth = complex(*(center or (size[0] / 2, 0.7 * size[1])))
    picture = _head(tuple(skin), tuple(size), unit, mouth).copy()
    reach = max(width, height)
    rows = slice(max(int(mouth.imag - reach), 0), max(int(mouth.imag + reach), 0))
    columns = slice(max(int(mouth.real - reach), 0), max(int(mouth.real + reach), 0))
    canvas = _Canvas(picture[rows, columns], unit, mouth - complex(columns.start, rows.start))
    _paint_mouth(canvas, width / unit, height / unit, teeth, np.array(skin))
    picture[rows, columns] = canvas.picture()
    return picture


class _Canvas:
    """Soft-edged ovals, placed in mouth widths from the middle of the mouth."""

    def __init__(self, picture: Array, unit: float, mouth: complex) -> None:
        self._colours = picture.astype(np.float32)
        self._pixel = 1 / unit
        self.x = ((np.arange(picture.shape[1]) - mouth.real) / unit).astype(np.float32)
        self.y = ((np.arange(picture.shape[0])[:, None] - mouth.imag) / unit).astype(np.float32)

    def oval(self, middle: complex, width: float, height: float, *, blur: float = 0) -> Array:
        """Return how much of each pixel an oval covers."""
        x, y = (self.x - middle.real) / (width / 2), (self.y - middle.imag) / (height / 2)
        radius = np.hypot(x, y) + 1e-6
        slope = np.hypot(x / (width / 2), y / (height / 2)) / radius + 1e-6
        return np.clip(0.5 + (1 - radius) / slope / (blur + self._pixel), 0, 1)

    def paint(self, cover: Array, colour: Array | Colour) -> None:
        self._colours += cover[..., None] * (np.asarray(colour, np.float32) - self._colours)

    def picture(self) -> Array:
        return self._colours.round().clip(0, 255).astype(np.uint8)


@lru_cache(maxsize=4)
def _head(skin: Colour, size: tuple[int, int], unit: float, mouth: complex) -> Array:
    canvas = _Canvas(np.full((size[1], size[0], 3), _BACKGROUND), unit, mouth)
    oval, paint, tone = canvas.oval, canvas.paint, np.array(skin)
    paint(oval(2.7j, 6, 2.6), (60, 70, 90))
    paint(oval(0.7j, 1.9, 2.2), 0.7 * tone)
    paint(oval(-1.7j, 3.3, 3.5), _HAIR)
    face = oval(-0.95j, 2.9, 3.9)
    paint(face, 0.78 * tone)
    paint(face * oval(-1j, 2.5, 3.6, blur=0.6), tone)
    paint(oval(-1.1j, 0.2, 0.9, blur=0.2), 1.1 * tone)
    paint(oval(-0.5j, 0.66, 0.16, blur=0.14), 0.68 * tone)
    for side in (-1, 1):
        eye = 0.6 * side - 1.33j
        paint(oval(eye - 0.05j, 0.8, 0.46, blur=0.3), 0.66 * tone)
        paint(oval(eye - 0.32j, 0.72, 0.12, blur=0.06), 0.3 * tone)
        paint(oval(eye - 0.02j, 0.54, 0.22), 0.3 * tone)
        paint(oval(eye, 0.46, 0.16), 0.5 * tone + 90)
        paint(oval(eye, 0.22, 0.2), (36, 28, 24))
        paint(oval(0.16 * side - 0.52j, 0.17, 0.08, blur=0.03), 0.3 * tone)
    return canvas.picture()


def _paint_mouth(canvas: _Canvas, width: float, height: float, teeth: float, skin: Array) -> None:
    oval, paint = canvas.oval, canvas.paint
    gap = max(height - _CLOSED_HEIGHT, 0)
    paint(0.6 * oval((height / 2 + 0.09) * 1j, 0.6 * width, 0.1, blur=0.14), 0.72 * skin)
    paint(oval(0, width, height), skin * (0.86, 0.6, 0.68))
    paint(oval(-0.02j, 0.98 * width, 0.035), skin * (0.4, 0.24, 0.26))
    if gap:
        opening = oval(-0.02j, 0.8 * width, gap + 0.01)
        paint(opening, (44, 18, 20))
        showing = np.clip((teeth * gap - (canvas.y + 0.02 + gap / 2)) / 0.03, 0, 1)
        paint(opening * showing * oval(0, 0.62 * width, 2, blur=0.1), (226, 220, 206))
