"""The loop that follows a carrier. It stands apart since it needs Numba, which most captures do without."""

import numpy as np

from radarspeech.dsp.compiling import compiled
from radarspeech.radar.carrier import CAPTURE_HZ
from radarspeech.signals import Array

_UPDATE_RATE = 2000
_SMOOTHING_HZ = 20
_LOOP_HZ = 1.5
_GAP_S = 0.003


@compiled(fastmath=True)
def mix(block: Array, bridged: Array, rate: float, loop: Array, phasors: Array) -> None:
    """Mix down in place, in a frequency-locked loop of second order whose state is `loop` and `phasors`."""
    hertz, drift, rough, error, power, count, held = loop
    oscillator, total, first, second, previous, mixed = phasors
    span = np.ceil(rate / _UPDATE_RATE)
    seconds = span / rate
    capture, smoothing = 1 - np.exp(-2 * np.pi * seconds * np.array([CAPTURE_HZ, _SMOOTHING_HZ]))
    natural = 2 * np.pi * _LOOP_HZ
    turn = np.exp(-2j * np.pi * hertz / rate)
    for n in range(len(block)):
        if bridged[n]:
            held += 1
        else:
            if held > _GAP_S * rate:  # the phase has moved on, and a step in it would be a loud click
                oscillator = np.exp(1j * np.angle(mixed * block[n].conjugate()))
                drift = 0.0
            mixed, held = block[n] * oscillator, 0.0
        block[n] = mixed
        total += mixed
        oscillator *= turn
        count += 1
        if count < span:
            continue
        if held > _GAP_S * rate:
            total, count = 0j, 0.0
            continue
        first += capture * (total / span - first)
        second += capture * (first - second)
        change = second * previous.conjugate()
        power += seconds * (abs(change) - power)
        # Weighing by the level lets the oscillator coast through a fade.
        weight = min(abs(change) / (power + 1e-300), 1.0)
        rough += smoothing * (weight * np.angle(change) / (2 * np.pi * seconds) - rough)
        error += smoothing * (rough - error)
        drift += seconds * natural**2 * error
        hertz += seconds * (drift + 2 * natural * error)
        turn = np.exp(-2j * np.pi * hertz / rate)
        oscillator /= abs(oscillator)
        previous, total, count = second, 0j, 0.0
    loop[:] = hertz, drift, rough, error, power, count, held
    phasors[:] = oscillator, total, first, second, previous, mixed
