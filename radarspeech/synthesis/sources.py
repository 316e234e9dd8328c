"""What excites the resonators. Both sources have a flat spectrum and unit power."""

from functools import cache

import numpy as np

from radarspeech.signals import Array
from radarspeech.synthesis.resonators import RATE, kernel

TOP_HZ = 0.49 * RATE


@kernel
def pulses(f0: Array) -> Array:
    """A pulse train made only of the harmonics below the Nyquist frequency, so that it cannot alias.

    `f0` has a value for each sample.
    """
    output = np.empty(len(f0))
    phase = 0.0
    for n, hz in enumerate(f0):
        phase += 2 * np.pi * hz / RATE
        if phase > np.pi:
            phase -= 2 * np.pi
        # The sum of cos(k phase) in closed form. The last harmonic fades as F0 pushes it to the top.
        room = TOP_HZ / hz
        whole, fade = int(room) - 1, room - int(room)
        half_sine = np.sin(phase / 2)
        total = np.sin((whole + 0.5) * phase) / (2 * half_sine) - 0.5 if abs(half_sine) > 1e-9 else whole
        output[n] = (total + fade * np.cos((whole + 1) * phase)) * np.sqrt(4 * hz / RATE)
    return output


def noise(length: int, rng: np.random.Generator) -> Array:
    """White noise whose spectrum is nearly flat in every short window.

    Gaussian noise wavers by several decibels within a narrow band, which blurs short consonants.
    """
    loop = _steady_loop()
    return np.resize(np.roll(loop, rng.integers(len(loop))), length)


@cache
def _steady_loop(length: int = 32_000, rounds: int = 10) -> Array:
    loop = np.random.default_rng(0).normal(size=length)
    for size in (200, 400) * rounds:
        window = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
        rebuilt = np.zeros(length)
        for shift in range(0, size, size // 4):
            spectra = np.fft.rfft(np.roll(loop, shift).reshape(-1, size) * window)
            rebuilt += np.roll((np.fft.irfft(spectra / np.abs(spectra)) * window).ravel(), -shift)
        loop = rebuilt
    return loop / loop.std()
