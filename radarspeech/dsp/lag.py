"""Finding the lag between two sequences of frames."""

import numpy as np

from radarspeech.signals import Array


def cross_correlation(x: Array, y: Array, frames: slice, *, reach: int) -> Array:
    """Return the dot product of ``x[frames]`` with `y` read from -reach to reach frames later.

    Both have shape (n, columns), and `y` is zero beyond its ends.
    """
    stretch = x[frames]
    rows = np.arange(frames.start - reach, frames.start + len(stretch) + reach)
    window = y.take(rows, axis=0, mode="clip") * ((rows >= 0) & (rows < len(y)))[:, None]
    size = 1 << len(window).bit_length()
    spectrum = np.fft.rfft(window, size, axis=0) * np.fft.rfft(stretch, size, axis=0).conj()
    return np.fft.irfft(spectrum.sum(axis=1), size)[: 2 * reach + 1]


def parabolic_peak(curve: Array, peak: int) -> float:
    """Return the place at which a parabola through `peak` and its neighbours tops out."""
    if not 0 < peak < len(curve) - 1:
        return peak
    left, middle, right = curve[peak - 1 : peak + 2]
    return peak + float((right - left) / (2 * (2 * middle - left - right) or 1))


def peak_margin(match: Array, best: int, *, width: int) -> float:
    """How far the best peak stands above the next that is `width` away, as a share of how far 1 would."""
    peaks = 1 + np.flatnonzero((match[1:-1] > match[:-2]) & (match[1:-1] >= match[2:]))
    rival = match[peaks[np.abs(peaks - best) > width]].max(initial=0)
    return float(np.clip((match[best] - rival) / (1 - rival + 1e-9), 0, 1))
