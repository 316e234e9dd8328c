"""Zero-phase filters and framing for the baseband. None of them shifts a signal in time."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from radarspeech.dsp.compiling import compiled
from radarspeech.radar.decimation import BASEBAND_RATE
from radarspeech.signals import Array

TINY = 1e-20
"""Keeps a ratio of powers finite in digital silence."""

_MARGIN = BASEBAND_RATE // 4
_PREDICTOR_ORDER = 24


def voice_band(baseband: Array) -> Array:
    """Remove body motion, which lies below about 30 Hz. Mains hum is kept whole, to be measured next."""
    # Motion is hundreds of times the size of the voice, so a mere reflection at the ends would ring.
    fade = np.cos(np.linspace(0, np.pi / 2, _MARGIN)) ** 2
    before = (_predict(baseband[:_MARGIN][::-1].astype(complex), _MARGIN) * fade)[::-1]
    after = _predict(baseband[-_MARGIN:].astype(complex), _MARGIN) * fade
    extended = np.concatenate([before, baseband, after], dtype=np.complex64)
    passed = shape_spectrum(extended, lambda hz: np.sin(np.pi / 2 * np.clip((hz - 28) / 20, 0, 1)) ** 2)
    return (passed if np.iscomplexobj(baseband) else passed.real)[_MARGIN:-_MARGIN]


def shape_spectrum(baseband: Array, gain: Callable[[Array], Array]) -> Array:
    """Filter a complex signal by ``gain(abs(hertz))``."""
    size = fast_length(len(baseband))
    spectrum = np.fft.fft(baseband, size)
    spectrum *= gain(np.abs(np.fft.fftfreq(size, 1 / BASEBAND_RATE)).astype(np.float32))
    return np.fft.ifft(spectrum)[: len(baseband)]


def fast_length(length: int) -> int:
    """A length, no shorter and little longer, that has only small prime factors."""
    return min(odd << (-(-length // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15, 25, 27, 45))


def frames(signal: Array, *, width: int, hop: int) -> Array:
    """Windows centred on samples 0, hop, ... len(signal), shape (frames, width). Beyond the ends is 0."""
    padded = np.zeros(len(signal) + width, signal.dtype)
    padded[width // 2 : width // 2 + len(signal)] = signal
    return sliding_window_view(padded, width)[::hop]


def hann(width: int, *, span: float | None = None) -> Array:
    """A window of unit sum for `frames`, which is `span` samples long between its zeros."""
    position = (np.arange(width) - width // 2) / (span or width)
    window = np.cos(np.pi * np.clip(position, -0.5, 0.5)) ** 2
    return (window / window.sum()).astype(np.float32)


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
    pole = 1 - 2 * (np.sqrt(1 + sigma**2) - 1) / sigma**2
    for _ in range(2):
        _lowpass(out.reshape(len(out), -1).view(np.float32), np.float32(pole))
    return out


@compiled(fastmath=True)
def _lowpass(columns: Array, pole: np.float32) -> None:
    """Run a one-pole low-pass down each column and back up: a gain of 1 / (1 + alpha f^2)."""
    rows, count = columns.shape
    gain, least = np.float32(1) - pole, np.float32(1e-30)  # a decay into denormal numbers would be very slow
    columns[0] *= gain
    for row in range(1, rows):
        for column in range(count):
            columns[row, column] = pole * columns[row - 1, column] + (gain * columns[row, column] + least)
    columns[-1] /= np.float32(1) + pole  # with what the tail beyond the end would send back
    for row in range(rows - 2, -1, -1):
        for column in range(count):
            columns[row, column] = pole * columns[row + 1, column] + (gain * columns[row, column] + least)


@compiled()
def _predict(past: Array, count: int) -> Array:
    """Continue a complex signal by Burg's linear prediction."""
    forward, backward = past.copy(), past.copy()
    order = min(_PREDICTOR_ORDER, len(past) // 2)
    taps = np.zeros(order + 1, np.complex128)
    taps[0] = 1
    for stage in range(1, order + 1):
        cross, energy = 0j, TINY
        for n in range(stage, len(past)):
            cross += forward[n] * backward[n - 1].conjugate()
            energy += (
                forward[n] * forward[n].conjugate() + backward[n - 1] * backward[n - 1].conjugate()
            ).real
        reflection = -2 * cross / energy
        for n in range(len(past) - 1, stage - 1, -1):
            backward[n] = backward[n - 1] + reflection.conjugate() * forward[n]
            forward[n] += reflection * backward[n - 1]
        previous = taps.copy()
        for lag in range(1, stage + 1):
            taps[lag] += reflection * previous[stage - lag].conjugate()

    signal = np.concatenate((past, np.zeros(count, np.complex128)))
    for n in range(len(past), len(signal)):
        for lag in range(1, order + 1):
            signal[n] -= taps[lag] * signal[n - lag]
    return signal[len(past) :]
