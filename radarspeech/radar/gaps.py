"""Analysing a baseband around its gaps: the straight lines that lost rows, dropouts and gating leave.

A gap has no hum and no noise. Left in, it would make both seem to come and go, as a voice does.
"""

from collections.abc import Callable

import numpy as np

from radarspeech.radar.decimation import BASEBAND_RATE, FRAME_STEP
from radarspeech.radar.filters import power, runs, voice_band
from radarspeech.signals import Array

_STRAIGHT = 1e-6  # of the peak: above single precision's rounding, and below a 16-bit converter's noise
_LEAST = 12  # samples in a row
_EDGE = 20  # samples on each side, over which decimation spreads a gap's corners
_MAINS_CYCLE = BASEBAND_RATE // 10  # whole periods of both 50 and 60 Hz
_REACH = 15  # cycles
_LONGEST_FILLED = BASEBAND_RATE // 2  # over more, the mains drifts, so each side is analysed by itself
_SILENT = np.array([[np.nan], [0], [0]])


def around_gaps(analyse: Callable[[Array], Array], baseband: Array) -> Array:
    """Return F0, level and confidence, shape (3, frames), from `analyse`, with no voice in any gap.

    The baseband, shape (n,), has a peak of 1. Without gaps it is passed on as it is.
    """
    missing = _missing(baseband)
    if not missing.any():
        return analyse(baseband)
    band, heard = _filled(baseband, missing)
    frames = np.repeat(_SILENT, len(band) // FRAME_STEP + 1, axis=1)
    for start, stop in runs(heard):
        if stop - start >= _MAINS_CYCLE:
            first = start // FRAME_STEP
            stretch = analyse(band[first * FRAME_STEP : stop])
            frames[:, first : first + stretch.shape[1]] = stretch
    samples = FRAME_STEP * np.arange(frames.shape[1]) + np.array([[-_EDGE], [0], [_EDGE]])
    frames[:, missing.take(samples, mode="clip").all(axis=0)] = _SILENT
    return frames


def has_gaps(baseband: Array) -> bool:
    """Whether `around_gaps` would find any."""
    return bool(_missing(baseband).any())


def longest_stretch(baseband: Array) -> Array:
    """The longest part of a baseband, whose peak is 1, that has no long gap. Short gaps are filled."""
    missing = _missing(baseband)
    if not missing.any():
        return baseband
    band, heard = _filled(baseband, missing)
    start, stop = max(runs(heard), key=np.ptp, default=(0, 0))
    return band[start:stop] if stop - start >= _MAINS_CYCLE else baseband


def _filled(baseband: Array, missing: Array) -> tuple[Array, Array]:
    """The voice band with its short gaps filled, and which of its samples are now fit to analyse."""
    present = np.flatnonzero(~missing)
    band = voice_band(np.interp(np.arange(len(baseband)), present, baseband[present]).astype(baseband.dtype))
    heard = np.ones(len(band), bool)
    for start, stop in runs(missing):
        heard[start:stop] = stop - start <= _LONGEST_FILLED and _fill(band, missing, start, stop)
    return band, heard


def _missing(baseband: Array) -> Array:
    missing = np.zeros(len(baseband), bool)
    stretches = runs(power(np.diff(baseband, 2)) < _STRAIGHT**2)
    for start, stop in stretches[stretches[:, 1] - stretches[:, 0] >= _LEAST]:
        missing[max(start - _EDGE, 0) : stop + 2 + _EDGE] = True
    # With next to nothing left, there is nothing to tell a gap from.
    return missing & (np.count_nonzero(~missing) >= _MAINS_CYCLE)


def _fill(band: Array, missing: Array, start: int, stop: int) -> bool:
    """Copy in the quietest stretches nearby with the hum in the same phase. False if there are none."""
    shifts = _MAINS_CYCLE * np.arange(-_REACH, _REACH + 1)
    for gap in np.array_split(np.arange(start, stop), 1 + 2 * (stop - start) // _MAINS_CYCLE):
        stretches = gap + shifts[(gap[0] + shifts >= 0) & (gap[-1] + shifts < len(band)), None]
        whole = band[stretches[~missing[stretches].any(axis=1)]]
        if not len(whole):
            return False
        band[gap] = whole[power(whole).sum(axis=1).argmin()]
    return True
