"""Setting each frame beside its neighbours in time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array

_LONGEST_REACH = 10_000


@dataclass(frozen=True)
class Context:
    """A bank of filters, each of which reads the frames near one lag.

    A far filter averages over the gap to its neighbours, so that small changes of tempo matter little.

    Attributes
    ----------
    lags : sequence of int
        Rising, in frames; the past is negative.
    fade : float
        Frames of lag over which a filter's gain falls by 1/e.
    look_back, look_ahead : int
        No frame beyond these is read.
    """

    lags: Sequence[int]
    fade: float
    look_back: int
    look_ahead: int

    def __post_init__(self) -> None:
        edges = [-_LONGEST_REACH, -self.look_back - 1, *self.lags, self.look_ahead + 1, _LONGEST_REACH]
        if len(self.lags) < 2 or (np.diff(edges) <= 0).any() or not self.fade > 0:
            raise RadarSpeechError(f"{self} is impossible; give rising lags within its reach.")

    @classmethod
    def symmetric(cls, *lags: int, fade: float) -> "Context":
        """Read the frame itself, and the same `lags` before and after it."""
        return cls([*(-lag for lag in lags[::-1]), 0, *lags], fade, 2 * lags[-1], 2 * lags[-1])

    def cut_to(self, look_ahead: int) -> "Context":
        """Return the same filters, less all that lies more than `look_ahead` frames in the future."""
        look_ahead = min(look_ahead, self.look_ahead)
        return Context([lag for lag in self.lags if lag <= look_ahead], self.fade, self.look_back, look_ahead)

    def __call__(self, x: Array, frames: slice = slice(None), *, step: int = 1) -> Array:
        """Return shape (frames, lags * columns) for every `step`-th of `frames`, holding the ends of `x`."""
        start, stop, _ = frames.indices(len(x))
        rows = np.arange(start - self.look_back, stop + self.look_ahead)
        return filter_bank(
            self._taps, x.take(rows, axis=0, mode="clip").astype(np.float32, copy=False), step=step
        )

    @cached_property
    def _taps(self) -> Array:
        lags = np.array(self.lags)[:, None]
        distance = (np.arange(-self.look_back, self.look_ahead + 1) - lags) / (
            0.4 * np.gradient(lags, axis=0)
        )
        taps = np.exp(-0.5 * distance**2)
        return taps * np.exp(-np.abs(lags) / self.fade) / taps.sum(axis=1, keepdims=True)


def filter_bank(taps: Array, x: Array, *, step: int = 1) -> Array:
    """Apply each row of `taps` to every `step`-th run of rows of `x`, and set the results side by side."""
    windows = np.lib.stride_tricks.sliding_window_view(np.ascontiguousarray(x), taps.shape[1], axis=0)[::step]
    return (taps.astype(x.dtype) @ windows.swapaxes(1, 2)).reshape(len(windows), -1)
