"""Finding and removing the carrier of a software radio, which is seldom at 0 Hz.

The voice lies on both sides of the carrier and some 45 dB below it, so the carrier is taken out before
anything is filtered, by an oscillator that follows its drift too slowly to touch the voice.
"""

from dataclasses import dataclass

import numpy as np

from radarspeech.dsp.compiling import compiled
from radarspeech.signals import Array

SEARCH_S = 2.0
"""The carrier is sought in this much of the start."""

_MAX_SEARCH_SAMPLES = 1 << 23
_PIECES = 8
_LEAST_HZ = 25  # the voice band starts just above, and a body sways just below
_WALKER_HZ = 500  # the Doppler shift of 3 m/s at 24 GHz
_LINE_HZ = 40  # how far a seated body's motion spreads the carrier

_UPDATE_RATE = 2000
_CAPTURE_HZ = 150  # the corner of the filter ahead of the discriminator
_SMOOTHING_HZ = 20
_LOOP_HZ = 1.5
_STRAIGHT = 3e-6  # of the carrier's size: just above single precision's rounding
_GAP_S = 0.003


@dataclass(frozen=True)
class Carrier:
    """A carrier at the start of a capture, and what the receiver adds to it.

    Attributes
    ----------
    hertz, drift : float
        At the first sample, and its change in hertz a second.
    power : float
    offset : complex
        The receiver's own line at 0 Hz.
    image : complex
        The share of the conjugate signal that the receiver's I/Q imbalance adds.
    """

    hertz: float
    drift: float
    power: float
    offset: complex
    image: complex


def search_length(rate: float, seconds: float = SEARCH_S) -> int:
    """The number of samples that `find_carrier` looks at, if `seconds` can be waited for."""
    return min(round(min(seconds, SEARCH_S) * rate), _MAX_SEARCH_SAMPLES)


def find_carrier(samples: Array, rate: float) -> Carrier | None:
    """The one steady line, on one side of 0 Hz, that dwarfs all else at the start of I + jQ; else None.

    Hum and voices lie on both sides, and the echo of someone who walks is neither steady nor one line.
    """
    width = min(len(samples), search_length(rate)) // _PIECES
    if not np.iscomplexobj(samples) or width < 0.01 * rate:
        return None
    pieces = samples[: _PIECES * width].reshape(_PIECES, width)
    window = np.hanning(width).astype(np.float32)
    window /= window.sum()
    lines = []
    for index, piece in enumerate(pieces):
        if line := _line(piece, window, rate):
            lines.append(((index + 0.5) * width / rate, *line))
        elif index + 1 - len(lines) > 2:  # a radio may take a moment to settle
            return None
    times, hertz, power, offset, image = map(np.array, zip(*lines, strict=True))
    drift, start = np.polyfit(times, hertz, 1)
    size, wander = np.abs(hertz).min(), np.abs(hertz - start - drift * times).max()
    if size > _WALKER_HZ:
        steady = wander < _CAPTURE_HZ
    else:
        steady = _PIECES * width >= 0.75 * rate and max(wander, np.ptp(hertz) / 2) < min(size / 3, _LINE_HZ)
    if not steady:
        return None
    return Carrier(float(start), float(drift), float(np.median(power)), _middle(offset), _middle(image))


class Mixer:
    """Brings a carrier to 0 Hz block by block, with no delay."""

    def __init__(self, carrier: Carrier, rate: float) -> None:
        self._carrier, self._rate = carrier, float(rate)
        bend = (2 * np.pi * carrier.hertz / rate) ** 2  # of the carrier itself, from sample to sample
        self._straight = min(_STRAIGHT, bend / 10) * np.sqrt(carrier.power)
        self._loop = np.array([carrier.hertz, carrier.drift, 0, 0, carrier.power, 0, 0])
        self._phasors = np.array([1, 0, 0, 0, 0, 0], complex)

    def feed(self, block: Array) -> Array:
        """Take I + jQ of shape (n,), and return it about the carrier."""
        block = (block - self._carrier.offset).astype(np.complex64, copy=False)
        block -= np.complex64(self._carrier.image) * block.conj()
        # The straight line that stands in for a gap would be mixed to a loud tone, so the output is held.
        bridged = np.zeros(len(block), bool)
        if len(block) > 2:
            bridged = np.pad(np.abs(np.diff(block, 2)) < self._straight, 1, "edge")
        _mix(block, bridged, self._rate, self._loop, self._phasors)
        return block


def _line(piece: Array, window: Array, rate: float) -> tuple[float, float, complex, complex] | None:
    """The frequency and power of a line that holds the piece's power, and the receiver's offset and image."""
    offset = complex(piece @ window)
    swing = (piece - offset).astype(np.complex64)
    scale = float(np.abs(swing).max())
    if not 0 < scale < np.inf:
        return None
    swing /= scale
    count = len(piece)
    power = np.abs(np.fft.fft(swing * window)) ** 2 / (count * window @ window)
    peak, reach = int(power.argmax()), max(round(_LINE_HZ * count / rate), 2)
    centre = (peak + count // 2) % count - count // 2
    clear = min(reach, abs(centre) - 1, count // 2 - abs(centre) - 1)  # of 0 Hz, and of the line's own mirror
    if abs(centre) * rate < _LEAST_HZ * count or clear < 2:
        return None
    near = centre + np.arange(-clear, clear + 1)
    own, mirror = power[near].sum(), power[-near].sum()
    hertz = float(power[near] @ near / own * rate / count)
    power[near] = power[-near] = 0
    # Far out, only another line is a rival, since noise over a wide band may outweigh a good carrier.
    if abs(hertz) > _WALKER_HZ:
        power[np.arange(centre - 4 * reach, centre + 4 * reach + 1) % count] = 0
        rival = np.add.reduceat(power, np.arange(0, count, 2 * reach)).max() / 0.1
    else:
        voice_band = min(round(1000 * count / rate), count // 2)
        rival = power[np.arange(-voice_band, voice_band)].sum() / 0.02
    if own < max(rival, 4 * mirror, 0.01 * abs(offset / scale) ** 2):
        return None
    # Of z + w z*, the mean square over the mean power is 2 w / (1 + |w|^2).
    ratio = (swing**2 @ window) / (np.abs(swing) ** 2 @ window)
    return hertz, float(own) * scale**2, offset, ratio / (1 + np.sqrt(max(1 - abs(ratio) ** 2, 0)))


def _middle(values: Array) -> complex:
    return complex(np.median(values.real), np.median(values.imag))


@compiled(fastmath=True)
def _mix(block: Array, bridged: Array, rate: float, loop: Array, phasors: Array) -> None:
    """Mix down in place, in a frequency-locked loop of second order whose state is `loop` and `phasors`."""
    hertz, drift, rough, error, power, count, held = loop
    oscillator, total, first, second, previous, mixed = phasors
    span = np.ceil(rate / _UPDATE_RATE)
    seconds = span / rate
    capture, smoothing = 1 - np.exp(-2 * np.pi * seconds * np.array([_CAPTURE_HZ, _SMOOTHING_HZ]))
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
