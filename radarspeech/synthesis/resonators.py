"""Second-order resonators, ``y[n] = x[n] + a1 y[n-1] + a2 y[n-2]``, and the filters made of them."""

import numba
import numpy as np

from radarspeech.signals import Array

RATE = 16_000

kernel = numba.njit(cache=True, fastmath=True, error_model="numpy")


def feedback(frequencies: Array, bandwidths: Array) -> tuple[Array, Array]:
    """Return a1 and a2 for poles at the given frequencies and bandwidths, in hertz."""
    radius = np.exp(-np.pi * bandwidths / RATE)
    return 2 * radius * np.cos(2 * np.pi * frequencies / RATE), -(radius**2)


def difference_power(hz: Array) -> Array:
    """Power gain of a first difference, which stands for radiation from the lips."""
    return 4 * np.sin(np.pi * hz / RATE) ** 2


@kernel
def cascade_power(a1: Array, a2: Array, hz: Array) -> Array:
    """Power gain at `hz` of each row of resonators in series: (rows, resonators) to (rows, len(hz))."""
    cosine, double_cosine = np.cos(2 * np.pi * hz / RATE), np.cos(4 * np.pi * hz / RATE)
    loss = np.ones((len(a1), len(hz)))
    for row in range(len(a1)):
        for k in range(a1.shape[1]):
            p, q = a1[row, k], a2[row, k]
            for i in range(len(hz)):
                loss[row, i] *= 1 + p * p + q * q - 2 * p * (1 - q) * cosine[i] - 2 * q * double_cosine[i]
    return 1 / loss


@kernel
def glide(rows: Array, hop: int, length: int) -> Array:
    """Draw straight lines through values that are `hop` samples apart."""
    output = np.empty(length)
    for row in range(-(-length // hop)):
        slope = (rows[row + 1] - rows[row]) / hop
        for n in range(min(hop, length - row * hop)):
            output[row * hop + n] = rows[row] + n * slope
    return output


def run_antiresonator(source: Array, a1: Array, a2: Array, hop: int) -> Array:
    """Apply the inverse of a resonator, with coefficients that glide as in `run_cascade`."""
    output = source.copy()
    output[1:] -= glide(a1, hop, len(source))[1:] * source[:-1]
    output[2:] -= glide(a2, hop, len(source))[2:] * source[:-2]
    return output


@kernel
def run_cascade(source: Array, a1: Array, a2: Array, hop: int) -> Array:
    """Filter through resonators in series, each with unit gain at DC.

    Row r of the coefficients holds at sample ``r * hop``. They glide from row to row, sample by sample,
    since a step would click. The stable coefficients form a triangle, so a glide never leaves them.
    """
    output = np.empty_like(source)
    last, before_last = np.zeros(a1.shape[1]), np.zeros(a1.shape[1])
    for n in range(len(source)):
        row, share = n // hop, (n % hop) / hop
        sample = source[n]
        for k in range(a1.shape[1]):
            p = a1[row, k] + share * (a1[row + 1, k] - a1[row, k])
            q = a2[row, k] + share * (a2[row + 1, k] - a2[row, k])
            sample = (1 - p - q) * sample + (p * last[k] + q * before_last[k])
            before_last[k], last[k] = last[k], sample
        output[n] = sample
    return output


@kernel
def run_parallel(noise: Array, a1: Array, a2: Array, gains: Array, hop: int) -> Array:
    """Sum fixed resonators side by side, with `gains` that glide from row to row as in `run_cascade`.

    Each reads `noise` from a different place, so that their powers add and no two cancel.
    """
    output = np.zeros_like(noise)
    last, before_last = np.zeros(len(a1)), np.zeros(len(a1))
    stagger = len(noise) // len(a1)
    for n in range(len(noise)):
        row, share = n // hop, (n % hop) / hop
        for k in range(len(a1)):
            sample = noise[n - k * stagger] + a1[k] * last[k] + a2[k] * before_last[k]
            before_last[k], last[k] = last[k], sample
            output[n] += sample * (gains[row, k] + share * (gains[row + 1, k] - gains[row, k]))
    return output
