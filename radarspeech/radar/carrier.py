"""Finding and removing the carrier of a software radio, which is seldom at 0 Hz.

The voice lies on both sides of the carrier and some 45 dB below it, so the carrier is taken out before
anything is filtered, by an oscillator that follows its drift too slowly to touch the voice.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from radarspeech.signals import Array

SEARCH_S = 2.0
"""The carrier is sought in this much of the start."""

_MAX_SEARCH_SAMPLES = 1 << 23
_PIECES = 8
_LEAST_HZ = 25  # the voice band starts just above, and a body sways just below
_WALKER_HZ = 500  # the Doppler shift of 3 m/s at 24 GHz
_LINE_HZ = 40  # how far a seated body's motion spreads the carrier

CAPTURE_HZ = 150  # the corner of the filter ahead of the discriminator
_STRAIGHT = 3e-6  # of the carrier's size: just above single precision's rounding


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
    window = _window(width)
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
        steady = wander < CAPTURE_HZ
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
        from radarspeech.radar.mixing import mix

        block = (block - self._carrier.offset).astype(np.complex64, copy=False)
        block -= np.complex64(self._carrier.image) * block.conj()
        # The straight line that stands in for a gap would be mixed to a loud tone, so the output is held.
        bridged = np.zeros(len(block), bool)
        if len(block) > 2:
            bridged = np.pad(np.abs(np.diff(block, 2)) < self._straight, 1, "edge")
        mix(block, bridged, self._rate, self._loop, self._phasors)
        return block


@lru_cache(maxsize=1)
def _window(width: int) -> Array:
    window = np.hanning(width).astype(np.float32)
    return window / window.sum()


def _line(piece: Array, window: Array, rate: float) -> tuple[float, float, complex, complex] | None:
    """The frequency and power of a line that holds the piece's power, and the receiver's offset and image."""
    offset = complex(piece @ window)
    swing = (piece - offset).astype(np.complex64)
    scale = float(np.abs(swing).max())
    if not 0 < scale < np.inf:
        return None
    swing /= scale
    count, block = (
        len(piece),
        round(0.6 * rate / _LEAST_HZ),
    )  # its mean keeps a quarter of a line's power at most
    sums = swing[: count // block * block].reshape(-1, block).sum(axis=1)
    if np.vdot(sums, sums).real > 0.5 * block * np.vdot(swing, swing).real:
        return None  # the usual case, a swaying body, needs no FFT
    power = np.abs(np.fft.fft(swing * window)) ** 2 / (count * (window @ window))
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
