"""The level of a waveform over time."""

import numpy as np

from radarspeech.signals import Array


def windowed_rms(samples: Array, rate: float, times: Array, *, seconds: float, passes: int = 1) -> Array:
    """Return the RMS in a window of `seconds` around each of `times`. Beyond the ends is silence.

    Each further pass of the window rounds its edges, and so leaves less ripple from a periodic signal.
    """
    reach = seconds * rate / 2
    power = np.square(samples, dtype=float)
    for passes_left in reversed(range(passes)):
        middles = np.arange(len(power)) + 0.5 if passes_left else times * rate
        energy = np.r_[0, np.cumsum(power)]
        before, after = (
            np.interp(middles + side, np.arange(len(energy)), energy) for side in (-reach, reach)
        )
        power = np.maximum(after - before, 0) / (2 * reach)
    return np.sqrt(power)
