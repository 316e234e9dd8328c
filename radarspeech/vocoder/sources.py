"""What excites the resonators. Both sources have a flat spectrum and unit power."""

from functools import cache

import numpy as np

from radarspeech.signals import Array
from radarspeech.vocoder.resonators import SPEECH_RATE, kernel

TOP_HZ = 0.49 * SPEECH_RATE
LOOP = 2 * SPEECH_RATE


@kernel
def pulse(phase: float, f0: float) -> float:
    """A pulse train at `phase` radians. It has only the harmonics below Nyquist, so it cannot alias."""
    room = TOP_HZ / f0
    last, half_sine = np.floor(room), np.sin(phase / 2)
    # The sum of cos(k phase) in closed form. The last harmonic fades as F0 pushes it to the top.
    total = np.sin((last - 0.5) * phase) / (2 * half_sine) - 0.5 if abs(half_sine) > 1e-9 else last - 1
    return (total + (room - last) * np.cos(last * phase)) * np.sqrt(4 * f0 / SPEECH_RATE)


def noise_loop(rng: np.random.Generator) -> Array:
    """A loop of white noise whose spectrum is nearly flat in every short window.

    Gaussian noise wavers by several decibels within a narrow band, which blurs short consonants.
    """
    return np.roll(_steady_noise(), rng.integers(LOOP))


@cache
def _steady_noise(rounds: int = 10) -> Array:
    loop = np.random.default_rng(0).normal(size=LOOP)
    for size in (200, 400) * rounds:
        window = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
        rebuilt = np.zeros(LOOP)
        for shift in range(0, size, size // 4):
            spectra = np.fft.rfft(np.roll(loop, shift).reshape(-1, size) * window)
            rebuilt += np.roll((np.fft.irfft(spectra / np.abs(spectra)) * window).ravel(), -shift)
        loop = rebuilt
    return loop / loop.std()
