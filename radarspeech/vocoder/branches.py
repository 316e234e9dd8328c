"""The synthesizer's two branches, sample by sample. Each adds its sound to `output`.

Row r of a control holds at sample ``r * CONTROL_STEP``. Controls glide between rows, as a step would click.
The stable coefficients of a resonator form a triangle, so a glide never leaves them.
"""

import numpy as np

from radarspeech.signals import Array
from radarspeech.vocoder.resonators import SPEECH_RATE, kernel
from radarspeech.vocoder.sources import LOOP, pulse

CONTROL_STEP = 80


@kernel
def run_cascade(output: Array, sources: Array, noise: Array, a1: Array, a2: Array) -> None:
    """Pass pulses and noise through resonators in series, each with unit gain at DC.

    The columns of `sources` are F0, the shares of pulses and of noise, and the gain at the output. The first
    resonator is the glottis, and the last an antiresonator. That order matters: a moving filter spills a
    little of its strongest band into the others, and the glottis would turn a spill in the bass into a thump.
    """
    zero = a1.shape[1] - 1
    last, before_last = np.zeros(zero + 1), np.zeros(zero + 1)
    phase = 0.0
    for n in range(len(output)):
        row, share = n // CONTROL_STEP, (n % CONTROL_STEP) / CONTROL_STEP
        f0, voice = _glide(sources, row, share, 0), _glide(sources, row, share, 1)
        phase += 2 * np.pi * (f0 / SPEECH_RATE - (phase > np.pi))
        sample = _glide(sources, row, share, 2) * noise[n % LOOP] + (voice * pulse(phase, f0) if voice else 0)
        for k in range(zero):
            p, q = _glide(a1, row, share, k), _glide(a2, row, share, k)
            sample = (1 - p - q) * sample + (p * last[k] + q * before_last[k])
            before_last[k], last[k] = last[k], sample
            if k == 0:
                sample -= before_last[0]  # radiation from the lips
        echo = _glide(a1, row, share, zero) * last[zero] + _glide(a2, row, share, zero) * before_last[zero]
        before_last[zero], last[zero] = last[zero], sample
        output[n] += (sample - echo) * _glide(sources, row, share, 3)


@kernel
def run_parallel(output: Array, gains: Array, noise: Array, a1: Array, a2: Array) -> None:
    """Pass noise through fixed resonators side by side, each with its column of `gains`.

    Each reads the noise from a different place, so that their powers add and no two cancel.
    """
    last, before_last = np.zeros(len(a1)), np.zeros(len(a1))
    stagger = LOOP // len(a1)
    for n in range(len(output)):
        row, share, total = n // CONTROL_STEP, (n % CONTROL_STEP) / CONTROL_STEP, 0.0
        for k in range(len(a1)):
            sample = noise[n % LOOP - k * stagger] + a1[k] * last[k] + a2[k] * before_last[k]
            before_last[k], last[k] = last[k], sample
            total += sample * _glide(gains, row, share, k)
        output[n] += total


@kernel
def _glide(rows: Array, row: int, share: float, column: int) -> float:
    return rows[row, column] + share * (rows[row + 1, column] - rows[row, column])
