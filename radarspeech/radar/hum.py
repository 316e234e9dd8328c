"""Measuring mains hum and subtracting it.

Hum lies among the F0 values of men, so a notch would erase the voice. Instead each harmonic is fitted as a
line of steady amplitude that follows one slowly wandering mains phase. A frame counts for as much as it is
free of anything else, so the fit rests on the pauses and on the harmonics that the voice is not crossing.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from radarspeech.radar.decimation import RATE
from radarspeech.radar.filters import TINY, frames, hann, power, smooth
from radarspeech.signals import Array

_HOP = 60
_PER_SECOND = RATE / _HOP
_PERIODS = 3  # a Hann window of whole mains periods is blind to the neighbouring harmonics
_TOP_HZ = 920


@dataclass(frozen=True, eq=False)
class Hum:
    """The hum in a stretch of baseband: its fundamental in hertz, and its waveform."""

    frequency: float
    samples: Array


def find_hum(band: Array) -> Hum:
    """Fit 50 or 60 Hz hum to a real or complex voice band, shape (n,). Without hum the samples are 0."""
    mains, lines = max(((hz, _lines(band, hz)) for hz in (50, 60)), key=lambda pair: _steadiness(pair[1]))
    phase, amplitudes = _fit(lines)
    times = np.arange(len(phase)) / _PER_SECOND
    samples = _synthesize(2 * np.pi * mains * times + phase, amplitudes, len(band))
    frequency = mains + (phase[-1] - phase[0]) / (2 * np.pi * max(times[-1], 1))
    return Hum(float(frequency), samples if np.iscomplexobj(band) else samples.real)


def _lines(band: Array, mains: int) -> Array:
    """Complex amplitude of each harmonic, shape (2 sidebands, frames, harmonics), both turning one way."""
    width = _PERIODS * RATE // 50
    hertz = mains * np.arange(1, _TOP_HZ // mains + 1)
    window = hann(width, span=_PERIODS * RATE / mains)
    basis = window[:, None] * _turn(-2 * np.pi * np.outer(np.arange(width) - width // 2, hertz) / RATE)
    windows = np.ascontiguousarray(frames(band, width=width, hop=_HOP), np.complex64)
    carrier = _turn(-2 * np.pi * (np.outer(np.arange(len(windows)) * _HOP, hertz) % RATE) / RATE)
    return np.array([windows @ basis, (windows @ basis.conj()).conj()]) * carrier


def _steadiness(lines: Array) -> float:
    """How well the harmonics keep their phase over a tenth of a second."""
    unit = lines / np.sqrt(power(lines).sum(axis=0) + TINY)
    steady = sum(power(smooth(sideband, 0.1 * _PER_SECOND)) for sideband in unit)
    return float(np.square(np.mean(steady, axis=0)).sum())


def _fit(lines: Array) -> tuple[Array, Array]:
    """The mains phase in each frame, and the amplitudes that ride on it, shaped like `lines`."""
    orders = np.arange(1, lines.shape[2] + 1, dtype=np.float32)
    weights = _weights(lines)
    phase = np.zeros(lines.shape[1])
    for _ in range(2):
        brief = _average(lines * _turn(-np.outer(phase, orders)), weights, 0.1)
        phase += np.cumsum(_phase_error(brief, np.roll(brief, 1, axis=1), weights, 0.4, first=1))
    for _ in range(3):
        locked = lines * _turn(-np.outer(phase, orders))
        amplitudes = _average(locked, weights, 1.5)
        weights = _weights(locked - amplitudes)
        phase += _phase_error(locked, amplitudes, weights, P["pll"])
    locked = lines * _turn(-np.outer(phase, orders))
    amplitudes = _average(locked, weights, P["amp"])
    variance = P["var"] / (smooth(weights, P["amp"] * _PER_SECOND) * P["amp"] * _PER_SECOND)
    return phase, amplitudes * np.maximum(0, 1 - variance / (power(amplitudes).sum(axis=0) + TINY))


P = dict(pll=0.12, amp=1.5, var=2.0)


def _weights(residual: Array) -> Array:
    """The inverse of the power of whatever else is at each harmonic, shape (frames, harmonics)."""
    disturbance = power(residual).sum(axis=0)
    return 1 / (smooth(disturbance, 1.5) + 1e-5 * disturbance.mean() + TINY)


def _average(lines: Array, weights: Array, seconds: float) -> Array:
    sigma = seconds * _PER_SECOND
    return np.array([smooth(sideband * weights, sigma) for sideband in lines]) / smooth(weights, sigma)


def _phase_error(lines: Array, expected: Array, weights: Array, seconds: float, *, first: int = 0) -> Array:
    """The least-squares angle by which the mains is ahead of `expected`, from frame `first` on."""
    orders = np.arange(1, lines.shape[2] + 1, dtype=np.float32)
    lead = (weights * (lines * expected.conj()).imag.sum(axis=0)) @ orders
    stiffness = (weights * power(expected).sum(axis=0)) @ orders**2
    lead[:first] = stiffness[:first] = 0
    return smooth(lead, seconds * _PER_SECOND) / (smooth(stiffness, seconds * _PER_SECOND) + 1)


def _turn(angles: Array) -> Array:
    angles = angles.astype(np.float32)
    return np.cos(angles) + 1j * np.sin(angles)


@njit(cache=True, fastmath=True, nogil=True)
def _synthesize(phase: Array, amplitudes: Array, length: int) -> Array:
    hum = np.zeros(length, np.complex64)
    last = len(phase) - 1
    for n in range(length if last else 0):
        frame = min(n // _HOP, last - 1)
        angle = phase[frame] + (phase[frame + 1] - phase[frame]) * (n / _HOP - frame)
        fundamental = np.complex64(np.exp(1j * angle))
        upper = lower = np.complex64(0)
        for order in range(amplitudes.shape[2] - 1, -1, -1):
            upper = (upper + amplitudes[0, frame, order]) * fundamental
            lower = (lower + amplitudes[1, frame, order]) * fundamental
        hum[n] = upper + lower.conjugate()
    return hum
