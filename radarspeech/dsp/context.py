"""Setting each frame beside its neighbours in time."""

import numpy as np

from radarspeech.signals import Array


def stack_context(x: Array, frames: slice, *, lags: tuple[int, ...], fade: float) -> Array:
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
