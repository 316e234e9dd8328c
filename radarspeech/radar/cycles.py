"""A mark in each glottal cycle of a vibration, found by matching each cycle with the next."""

from collections.abc import Iterator

import numpy as np

from radarspeech.dsp.lag import parabolic_peak
from radarspeech.radar.filters import runs
from radarspeech.signals import FRAME_RATE, Array, Audio, PitchTrack

FINE_RATE = 16_000
"""The rate that a vibration is raised to, at which a parabola fits the top of a correlation closely."""

_LAGS = (0.8, 1.25)  # periods within which the next cycle is sought, as in Praat
_LEAST_MATCH = 0.3  # the correlation under which Praat sets no mark


def cycle_marks(vibration: Audio, pitch: PitchTrack) -> Array:
    """Return the seconds of a mark in each cycle, shape (cycles,), where `pitch` is voiced.

    In each voiced stretch the first mark is on the largest swing near its middle, and the others follow
    from it in both directions.
    """
    marks = []
    for first, stop in runs(pitch.voiced):
        start, end = pitch.times[[first, stop - 1]] + np.array([-0.5, 0.5]) / FRAME_RATE
        centres, periods = pitch.times[first:stop] * vibration.rate, vibration.rate / pitch.f0[first:stop]
        span = max(start * vibration.rate, 0), min(end * vibration.rate, len(vibration.samples) - 1)
        middle = np.mean(span)
        reach = np.interp(middle, centres, periods) / 2
        if span[1] - span[0] > 2 * reach:
            near = np.arange(round(middle - reach), round(middle + reach))
            anchor = float(near[np.abs(vibration.samples[near]).argmax()])
            earlier, later = (
                list(_walk(vibration.samples, anchor, way, span, centres, periods)) for way in (-1, 1)
            )
            marks += [*reversed(earlier), anchor, *later]
    return np.unique(marks) / vibration.rate


def best_match(samples: Array, centre: float, *, width: float, period: float) -> tuple[float, float]:
    """Return the lag near `period` at which `width` samples about `centre` recur, and the correlation.

    A negative period looks back. Where the signal ends too soon, the correlation is 0.
    """
    shortest, longest = sorted(round(share * period) for share in _LAGS)
    first, last = round(centre - width / 2), round(centre + width / 2)
    if first + min(shortest, 0) < 0 or last + max(longest, 0) > len(samples):
        return period, 0.0
    cycle, later = samples[first:last].astype(float), samples[first + shortest : last + longest].astype(float)
    energies = np.correlate(later**2, np.ones(len(cycle))) * (cycle @ cycle)
    curve = np.correlate(later, cycle) / np.sqrt(energies + np.finfo(float).tiny)
    best = int(curve.argmax())
    if not 0 < best < len(curve) - 1:
        return period, 0.0
    peak = parabolic_peak(curve, best)
    return shortest + peak, float(curve[best] + (curve[best + 1] - curve[best - 1]) * (peak - best) / 4)


def _walk(
    samples: Array, place: float, way: int, span: tuple[float, float], centres: Array, periods: Array
) -> Iterator[float]:
    while True:
        period = float(np.interp(place, centres, periods))
        lag, match = best_match(samples, place, width=period, period=way * period)
        place += lag
        if not span[0] <= place <= span[1]:
            return
        if match > _LEAST_MATCH:
            yield place
