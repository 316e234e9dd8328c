"""The published F0 tracker: filter, cut out the voiced segments, and read one VMD mode of each.

The paper does not give its thresholds or its VMD settings; those here are the usual ones.
"""

import numpy as np

from radarspeech.radar.decimation import BASEBAND_RATE, FRAME_STEP
from radarspeech.radar.demodulation import follow_axis
from radarspeech.radar.filters import TINY, frames, hann, runs, voice_band
from radarspeech.radar.vmd import vmd
from radarspeech.signals import Array

_WINDOW = hann(round(0.04 * BASEBAND_RATE))
_SHORTEST_SEGMENT = 5  # frames


def analyse(baseband: Array, *, fmin: float, fmax: float) -> Array:
    """Return F0, level and confidence, shape (3, frames), for a baseband of shape (n,)."""
    vibration = follow_axis(voice_band(baseband)).real
    level = np.sqrt(_frame_means(vibration**2))
    threshold = np.clip(2 * np.quantile(level, 0.1), 0.1 * level.max(), 0.5 * level.max())
    f0, confidence = np.full(len(level), np.nan), np.zeros(len(level))
    for start, stop in runs(level > threshold):
        if stop - start >= _SHORTEST_SEGMENT:
            segment = vibration[start * FRAME_STEP : (stop - 1) * FRAME_STEP + 1]
            hertz, share = _fundamental(segment, fmin, fmax)
            f0[start:stop], confidence[start:stop] = hertz, share
    voiced = (f0 >= fmin) & (f0 <= fmax)
    return np.array([np.where(voiced, f0, np.nan), level * voiced, confidence * voiced])


def _fundamental(segment: Array, fmin: float, fmax: float) -> tuple[Array, float]:
    """The instantaneous frequency of the strongest mode in range, and that mode's share of the energy."""
    decomposition = vmd(segment, tolerance=1e-7)
    hertz, energies = decomposition.centres * BASEBAND_RATE, np.square(decomposition.modes).sum(axis=1)
    chosen = np.argmax(energies * ((hertz >= fmin) & (hertz <= fmax)))
    analytic = np.fft.ifft(np.fft.rfft(decomposition.modes[chosen], 2 * len(segment)), 2 * len(segment))
    turns = _frame_means(analytic[1 : len(segment) + 1] * analytic[: len(segment)].conj())
    return np.angle(turns) * BASEBAND_RATE / (2 * np.pi), energies[chosen] / (energies.sum() + TINY)


def _frame_means(values: Array) -> Array:
    return frames(values, width=len(_WINDOW), hop=FRAME_STEP) @ _WINDOW
