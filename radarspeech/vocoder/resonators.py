"""Second-order resonators, ``y[n] = x[n] + a1 y[n-1] + a2 y[n-2]``, and their spectra."""

import numpy as np

from radarspeech.dsp.compiling import compiled
from radarspeech.signals import Array

SPEECH_RATE = 16_000

kernel = compiled(fastmath=True, error_model="numpy")


def feedback(frequencies: Array, bandwidths: Array) -> tuple[Array, Array]:
    """Return a1 and a2 for poles at the given frequencies and bandwidths, in hertz."""
    radius = np.exp(-np.pi * bandwidths / SPEECH_RATE)
    return 2 * radius * np.cos(2 * np.pi * frequencies / SPEECH_RATE), -(radius**2)


def difference_power(hz: Array) -> Array:
    """Power gain of a first difference, which stands for radiation from the lips."""
    return 4 * np.sin(np.pi * hz / SPEECH_RATE) ** 2


@kernel
def power_loss(a1: Array, a2: Array, cosine: Array, double_cosine: Array) -> Array:
    """One over a resonator's power gain, at the angles of which the two cosines are given."""
    return 1 + a1 * a1 + a2 * a2 - 2 * a1 * (1 - a2) * cosine - 2 * a2 * double_cosine


def cosines(hz: Array) -> tuple[Array, Array]:
    """Return the cosines that `power_loss` wants."""
    return np.cos(2 * np.pi * hz / SPEECH_RATE), np.cos(4 * np.pi * hz / SPEECH_RATE)


@kernel
def cascade_power(a1: Array, a2: Array, source: Array, cosine: Array, double_cosine: Array) -> Array:
    """Total power of the spectrum `source` after each row of resonators, the last an antiresonator."""
    power, loss = np.zeros(len(a1)), np.empty(len(source))
    for row in range(len(a1)):
        loss[:] = 1
        for k in range(a1.shape[1] - 1):
            p, q = a1[row, k], a2[row, k]
            for i in range(len(loss)):
                loss[i] *= power_loss(p, q, cosine[i], double_cosine[i])
        p, q, total = a1[row, -1], a2[row, -1], 0.0
        for i in range(len(loss)):
            total += source[i] * power_loss(p, q, cosine[i], double_cosine[i]) / loss[i]
        power[row] = total
    return power
