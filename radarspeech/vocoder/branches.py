"""The synthesizer's two branches, sample by sample. Each adds its sound to `output`.

`start` is the number of samples that came before, and `memory` the filters' state, which is kept up to date.
Controls have a row every `CONTROL_STEP` samples, from the last such sample that is not after `start`. They
glide between rows, as a step would click. The stable coefficients of a resonator form a triangle, so a glide
never leaves them.
"""

import numpy as np

from radarspeech.signals import Array
from radarspeech.vocoder.resonators import SPEECH_RATE, kernel
from radarspeech.vocoder.sources import LOOP, pulse

CONTROL_STEP = 80


@kernel
def run_cascade(
    output: Array, start: int, memory: Array, sources: Array, noise: Array, a1: Array, a2: Array
) -> None:
    """Pass pulses and noise through resonators in series, each with unit gain at DC.

    The columns of `sources` are F0 (0 if unvoiced), the shares of pulses and of noise, and the output's gain.
    The first resonator is the glottis, and the last an antiresonator. That order matters: a moving filter
    spills a little of its strongest band into the others, and the glottis would turn a spill in the bass into
    a thump. `memory` has a column for each resonator, and one more for the phase of the pulses.
    """
    zero = a1.shape[1] - 1
    last, before_last, phase = memory[0], memory[1], memory[0, -1]
    for n in range(len(output)):
        row, share = _place(start, n)
        sample = _glide(sources, row, share, 2) * noise[(start + n) % LOOP]
        before, after = sources[row, 0], sources[row + 1, 0]
        if before or after:
            f0 = _glide(sources, row, share, 0) if before and after else before + after
            phase += 2 * np.pi * (f0 / SPEECH_RATE - (phase > np.pi))
            sample += _glide(sources, row, share, 1) * pulse(phase, f0)
        else:
            phase = -np.pi  # the first pulse comes half a period into the voice
        for k in range(zero):
            p, q = _glide(a1, row, share, k), _glide(a2, row, share, k)
            sample = (1 - p - q) * sample + (p * last[k] + q * before_last[k])
            before_last[k], last[k] = last[k], sample
            if k == 0:
                sample -= before_last[0]  # radiation from the lips
        echo = _glide(a1, row, share, zero) * last[zero] + _glide(a2, row, share, zero) * before_last[zero]
        before_last[zero], last[zero] = last[zero], sample
        output[n] += (sample - echo) * _glide(sources, row, share, 3)
    memory[0, -1] = phase


@kernel
def run_parallel(
    output: Array, start: int, memory: Array, gains: Array, noise: Array, a1: Array, a2: Array
) -> None:
    """Pass noise through fixed resonators side by side, each with its column of `gains`.

    Each reads the noise from a different place, so that their powers add and no two cancel.
    """
    last, before_last = memory[0], memory[1]
    stagger = LOOP // len(a1)
    for n in range(len(output)):
        (row, share), total = _place(start, n), 0.0
        for k in range(len(a1)):
            sample = noise[(start + n) % LOOP - k * stagger] + a1[k] * last[k] + a2[k] * before_last[k]
            before_last[k], last[k] = last[k], sample
            total += sample * _glide(gains, row, share, k)
        output[n] += total


@kernel
def _place(start: int, n: int) -> tuple[int, float]:
    row, within = divmod(start % CONTROL_STEP + n, CONTROL_STEP)
    return row, within / CONTROL_STEP


@kernel
def _glide(rows: Array, row: int, share: float, column: int) -> float:
    return rows[row, column] + share * (rows[row + 1, column] - rows[row, column])
