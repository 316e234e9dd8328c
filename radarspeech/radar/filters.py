"""Zero-phase filters and framing for the baseband. None of them shifts a signal in time."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from radarspeech.dsp.kernels import kernel
from radarspeech.radar.decimation import BASEBAND_RATE
from radarspeech.signals import Array

TINY = 1e-20
"""Keeps a ratio of powers finite in digital silence."""

_MARGIN = BASEBAND_RATE // 4
_FADE = np.cos(np.linspace(0, np.pi / 2, _MARGIN)) ** 2
_PREDICTOR_ORDER = 24


def voice_band(baseband: Array) -> Array:
    """Remove body motion, which lies below about 30 Hz. Mains hum is kept whole, to be measured next."""
    # Motion is hundreds of times the size of the voice, so a mere reflection at the ends would ring.
    before, after = (_predict(baseband[:_MARGIN][::-1]) * _FADE)[::-1], _predict(baseband[-_MARGIN:]) * _FADE
    extended = np.concatenate([before, baseband, after], dtype=np.complex64)
    passed = shape_spectrum(extended, lambda hz: np.sin(np.pi / 2 * np.clip((hz - 28) / 20, 0, 1)) ** 2)
    return (passed if np.iscomplexobj(baseband) else passed.real)[_MARGIN:-_MARGIN]


def shape_spectrum(baseband: Array, gain: Callable[[Array], Array]) -> Array:
    """Filter a complex signal by ``gain(abs(hertz))``."""
    size = fast_length(len(baseband))
    spectrum = np.fft.fft(baseband, size)
    gains = gain(np.arange(size // 2 + 1, dtype=np.float32) * (BASEBAND_RATE / size)).astype(np.float32)
    spectrum[: len(gains)] *= gains
    spectrum[len(gains) :] *= gains[size - len(gains) : 0 : -1]
    return np.fft.ifft(spectrum)[: len(baseband)]


def fast_length(length: int) -> int:
    """A length, no shorter and little longer, that has only small prime factors."""
    # scipy.fft.next_fast_len does this, but importing it adds 0.15 s to a command that takes 0.4 s.
    return min(odd << (-(-length // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15, 25, 27, 45))


def frames(signal: Array, *, width: int, hop: int) -> Array:
    """Windows centred on samples 0, hop, ... len(signal), shape (frames, width). Beyond the ends is 0."""
    padded = np.zeros(len(signal) + width, signal.dtype)
    padded[width // 2 : width // 2 + len(signal)] = signal
    return windows(padded, width=width, hop=hop)


def windows(signal: Array, *, width: int, hop: int = 1) -> Array:
    """A view of a signal, shape (n,), as the windows that fit in it, shape (windows, width)."""
    # sliding_window_view does this in ten times as long, and a short capture needs it a dozen times.
    signal = np.ascontiguousarray(signal)
    shape, strides = ((len(signal) - width) // hop + 1, width), (hop * signal.itemsize, signal.itemsize)
    return np.ndarray(shape, signal.dtype, signal, strides=strides)


@lru_cache(maxsize=16)
def hann(width: int, *, span: float | None = None) -> Array:
    """A window of unit sum for `frames`, which is `span` samples long between its zeros."""
    position = (np.arange(width) - width // 2) / (span or width)
    window = np.cos(np.pi * np.clip(position, -0.5, 0.5)) ** 2
    window = (window / window.sum()).astype(np.float32)
    window.flags.writeable = False
    return window


def runs(mask: Array) -> Array:
    """The start and the stop of each stretch in which `mask` is true, shape (stretches, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def largest_within(values: Array, reach: int, *, ahead: int | None = None) -> Array:
    """The largest of the values, shape (n,), up to `reach` places from each, or `ahead` places after it."""
    lags = np.arange(-reach, (reach if ahead is None else ahead) + 1)
    return values.take(lags[:, None] + np.arange(len(values)), mode="clip").max(axis=0)


def lower_quantile(values: Array, share: float) -> Array:
    """The value in each column that this share of its rows lie below."""
    rank = int(share * len(values))
    return np.partition(values, rank, axis=0)[rank]


def phasor(angles: Array) -> Array:
    """``exp(1j * angles)`` in single precision, which is several times faster."""
    angles = angles.astype(np.float32)
    out = np.empty(angles.shape, np.complex64)
    out.real, out.imag = np.cos(angles), np.sin(angles)
    return out


def power(values: Array) -> Array:
    """Squared magnitude."""
    return values.real**2 + values.imag**2


def smooth(values: Array, sigma: float) -> Array:
    """Smooth along the first axis with a bell of standard deviation `sigma` rows. Beyond the ends is 0."""
    single = np.complex64 if np.iscomplexobj(values) else np.float32
    out = np.array(values, single, order="C")
    # Four one-pole passes have the variance 4 p / (1 - p)^2.
    pole = 1 - 2 * (math.sqrt(1 + sigma**2) - 1) / sigma**2
    _lowpass(out.reshape(len(out), -1).view(np.float32), np.float32(pole))
    return out


@kernel
def _lowpass(columns: Array, pole: np.float32) -> None:
    """Run a one-pole low-pass down each column and back up, twice: a gain of 1 / (1 + alpha f^2)^2."""
    rows, count = columns.shape
    gain, least = np.float32(1) - pole, np.float32(1e-30)  # a decay into denormal numbers would be very slow
    # Four columns at a time fill the wait for each row's result. At the end, the last one is repeated.
    for a in range(0, count, 4):
        b, c, d = min(a + 1, count - 1), min(a + 2, count - 1), min(a + 3, count - 1)
        for sweep in range(4):
            first, step = (0, 1) if sweep % 2 == 0 else (rows - 1, -1)
            # On the way back, the start is what the tail beyond the end would return.
            start, end = np.float32(sweep % 2) * pole / (np.float32(1) + pole), columns[first]
            w, x, y, z = start * end[a], start * end[b], start * end[c], start * end[d]
            for n in range(rows):
                row = columns[first + step * n]
                w, x = pole * w + (gain * row[a] + least), pole * x + (gain * row[b] + least)
                y, z = pole * y + (gain * row[c] + least), pole * z + (gain * row[d] + least)
                row[a], row[b], row[c], row[d] = w, x, y, z


def _predict(past: Array) -> Array:
    """The next `_MARGIN` samples of a signal, by linear prediction."""
    order = min(_PREDICTOR_ORDER, len(past) // 2)
    signal, taps = np.zeros(len(past) + _MARGIN, complex), np.zeros(order + 1, complex)
    signal[: len(past)], taps[0] = past, 1
    _burg(past.astype(complex), past.astype(complex), taps, signal)
    return signal[len(past) :]


@kernel
def _burg(forward: Array, backward: Array, taps: Array, signal: Array) -> None:
    """Fit `taps` by Burg's method to the errors, which start as the past, and run them on in `signal`."""
    known = len(forward)
    for stage in range(1, len(taps)):
        cross, energy = 0j, TINY
        for n in range(stage, known):
            cross += forward[n] * backward[n - 1].conjugate()
            energy += (
                forward[n] * forward[n].conjugate() + backward[n - 1] * backward[n - 1].conjugate()
            ).real
        reflection = cross * (-2 / energy)
        for n in range(known - 1, stage - 1, -1):
            backward[n] = backward[n - 1] + reflection.conjugate() * forward[n]
            forward[n] += reflection * backward[n - 1]
        for lag in range(stage // 2 + 1):
            early, late = taps[lag], taps[stage - lag]
            taps[lag] = early + reflection * late.conjugate()
            taps[stage - lag] = late + reflection * early.conjugate()
    for n in range(known, len(signal)):
        total = 0j
        for lag in range(1, len(taps)):
            total -= taps[lag] * signal[n - lag]
        signal[n] = total
