"""Where a head is in a picture, and how to cut upright patches out of it."""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from radarspeech.signals.fields import Array


class Pose(NamedTuple):
    """The position, scale and roll of a head: the place z on the face is at ``origin + axis * z``."""

    origin: complex
    axis: complex

    def point(self, place: complex) -> complex:
        """Return the point at which a place on the face is seen."""
        return self.origin + self.axis * place

    def moved(self, change: "Pose") -> "Pose":
        """Return this pose after a change that is given in its own coordinates."""
        return Pose(self.point(change.origin), self.axis * change.axis)

    def change_to(self, other: "Pose") -> "Pose":
        """Return the change that moves this pose to `other`."""
        return Pose((other.origin - self.origin) / self.axis, other.axis / self.axis)

    def as_step(self) -> Array:
        """Return x, y, log scale and roll, in which small changes can be added and averaged."""
        return np.array([self.origin, np.log(self.axis)], dtype=complex).view(float)

    @classmethod
    def from_step(cls, step: Array) -> "Pose":
        """The inverse of `as_step`."""
        return cls(complex(step[0], step[1]), cmath.exp(complex(step[2], step[3])))


@dataclass(frozen=True)
class Window:
    """A grid of pixels fixed to the face, with `density` pixels to a mouth width."""

    columns: int
    rows: int
    density: float
    center: complex = 0

    @cached_property
    def corner(self) -> complex:
        """The place of the first pixel."""
        return self.center - complex(self.columns - 1, self.rows - 1) / 2 / self.density

    @cached_property
    def places(self) -> Array:
        """The place of each pixel, shape (rows, columns)."""
        return self.corner + (np.arange(self.columns) + 1j * np.arange(self.rows)[:, None]) / self.density

    def cut(self, picture: Array, pose: Pose, *, fineness: int = 2) -> Array:
        """Return the patch under this window; each pixel is the mean of `fineness` squared samples."""
        step = pose.axis / self.density / fineness
        first = pose.point(self.corner) - step * (1 + 1j) * (fineness - 1) / 2
        matrix = np.array([[step.real, -step.imag, first.real], [step.imag, step.real, first.imag]])
        size = self.columns * fineness, self.rows * fineness
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(picture, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        if fineness == 1:
            return patch
        return cv2.resize(patch, (self.columns, self.rows), interpolation=cv2.INTER_AREA)


class Closeup:
    """The part of a frame around a head, halved until a mouth is at most 64 pixels wide.

    Patches cut from it do not alias, and its size in memory does not depend on the camera.
    """

    _REACH = 2.6  # mouth widths from the tip of the nose

    def __init__(self, picture: Array, pose: Pose) -> None:
        halvings = max(0, math.ceil(math.log2(abs(pose.axis) / 64)))
        self._shrink = 2**halvings
        nose, reach = pose.point(-0.6j), self._REACH * abs(pose.axis)
        top, bottom = self._span(nose.imag, reach, picture.shape[0])
        left, right = self._span(nose.real, reach, picture.shape[1])
        self._corner = complex(left, top)
        self.colour = picture[top:bottom, left:right]
        for _ in range(halvings):
            self.colour = cv2.pyrDown(self.colour)
        self.colour = self.colour.copy()  # a view would keep the whole frame alive
        self.grey = cv2.cvtColor(self.colour, cv2.COLOR_RGB2GRAY)

    def cut(self, window: Window, pose: Pose) -> Array:
        """Return the RGB patch under a window, for a pose in the pixels of the whole frame."""
        return window.cut(self.colour, self._local(pose))

    def cut_grey(self, window: Window, pose: Pose) -> Array:
        """As `cut`, in shades of grey as float32."""
        return window.cut(self.grey, self._local(pose)).astype(np.float32)

    def _local(self, pose: Pose) -> Pose:
        return Pose((pose.origin - self._corner) / self._shrink, pose.axis / self._shrink)

    @staticmethod
    def _span(middle: float, reach: float, length: int) -> tuple[int, int]:
        start = min(max(int(middle - reach), 0), length - 1)
        return start, max(int(middle + reach), start + 1)


class Sighting(NamedTuple):
    """A head in one frame."""

    closeup: Closeup
    pose: Pose
