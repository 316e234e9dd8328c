"""What excites the resonators. Both sources have a flat spectrum and unit power."""

import numba
import numpy as np

from radarspeech.signals import Array
from radarspeech.synthesis.resonators import RATE

TOP_HZ = 0.49 * RATE


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def pulses(f0: Array, hop: int, length: int) -> Array:
    """A pulse train made only of the harmonics below the Nyquist frequency, so that it cannot alias.

    ``f0[r]`` holds at sample ``r * hop``.
    """
    output = np.empty(length)
    phase = 0.0
    for n in range(length):
        row, share = n // hop, (n % hop) / hop
        hz = f0[row] + share * (f0[row + 1] - f0[row])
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


def noise(length: int, rng: np.random.Generator, *, block: int = 160) -> Array:
    """White noise whose spectrum is exactly flat in every block.

    Gaussian noise wavers by several decibels within a narrow band, which blurs short consonants.
    """
    phases = rng.random((-(-length // block), block // 2 + 1), dtype=np.float32) * np.float32(2 * np.pi)
    return np.fft.irfft(np.cos(phases) + 1j * np.sin(phases), norm="ortho").ravel()[:length].astype(float)
