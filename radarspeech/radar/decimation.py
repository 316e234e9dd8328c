"""Bringing a capture, block by block, to the one rate at which it is analysed.

soxr streams too, but at this ratio it holds back 0.2 to 0.7 s, which live use cannot afford.
"""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from radarspeech.dsp.kernels import kernel
from radarspeech.errors import RadarSpeechError
from radarspeech.radar.carrier import SEARCH_S, Mixer, find_carrier, search_length
from radarspeech.signals import FRAME_RATE, Array, Capture

BASEBAND_RATE = 2000
"""Samples per second of the baseband. The throat moves very little above 1 kHz."""

FRAME_STEP = BASEBAND_RATE // FRAME_RATE
"""Baseband samples from one frame to the next."""

_BLOCK = 1 << 20
_REACH = 14  # half the kernel's length, in samples of the lower of the two rates
_KAISER_BETA = 9.0  # 90 dB, since body motion is some 50 dB above the voice


class Decimator:
    """Resamples real or complex blocks to `BASEBAND_RATE`, keeping sample 0 at time 0.

    The first `carrier_search` seconds, 2 at most, are held back and searched for a carrier that is not at
    0 Hz. If there is one it is removed; otherwise the search changes nothing.
    """

    def __init__(self, rate: float, *, carrier_search: float = 0.0) -> None:
        self._rate, self._unsearched = rate, search_length(rate, carrier_search)
        self._head: list[Array] = []
        self._mixer: Mixer | None = None
        # Exact for every audio rate, and within a few parts in a million for the rest.
        self._step = Fraction(rate / BASEBAND_RATE).limit_denominator(min(BASEBAND_RATE, int(2e8 / rate)))
        self._kernels = _kernels(self._step)
        self._reach = self._kernels.shape[1] // 2
        self.delay = (self._reach + 1) / rate
        self._held: Array | None = None  # shape (channels, n)
        self._position = 0  # of the next output's first tap in `_held`, in units of 1 / denominator
        self._origin: Array = np.zeros(())
        self._is_complex: bool | None = None

    def feed(self, block: Array) -> Array:
        """Take samples of shape (n,) and return those of the baseband that they complete."""
        if self._is_complex not in (None, np.iscomplexobj(block)):
            raise RadarSpeechError("The blocks change between real and complex; keep to one or the other.")
        self._is_complex = np.iscomplexobj(block)
        if self._unsearched <= 0 or not self._is_complex:
            return self._resample(block)
        self._head.append(block.copy())  # the caller may fill it again
        self._unsearched -= len(block)
        return self._search() if self._unsearched <= 0 else np.zeros(0, np.complex64)

    def flush(self) -> Array:
        """Return the rest of the baseband."""
        searched = [self._search()] if self._head else []
        if self._held is None:
            return np.zeros(0, np.float32)
        rest = self._advance(np.hstack([self._held, _continuation(self._held, self._reach)]))
        return np.concatenate([*searched, rest])

    def _search(self) -> Array:
        head, self._head = np.concatenate(self._head), []
        if carrier := find_carrier(head[: len(head) + min(self._unsearched, 0)], self._rate):
            self._mixer = Mixer(carrier, self._rate)
        return np.concatenate(
            [self._resample(head[start : start + _BLOCK]) for start in range(0, len(head), _BLOCK)]
        )

    def _resample(self, block: Array) -> Array:
        if self._mixer:
            block = self._mixer.feed(block)
        if self._held is None:
            # Without the offset, single precision is enough even for raw converter counts.
            self._origin = block[:1].astype(np.result_type(block, np.float32))
        held = self._reach if self._held is None else self._held.shape[1]
        channels = np.empty((1 + np.iscomplexobj(block), held + len(block)), np.float32)
        for channel, part in zip(channels, (np.real, np.imag), strict=False):
            np.subtract(part(block), part(self._origin), out=channel[held:])
        if self._held is None:
            self._held = _continuation(channels[:, held:][:, ::-1], held)[:, ::-1]
        channels[:, :held] = self._held
        baseband = self._advance(channels)
        if not np.isfinite(baseband).all():
            raise RadarSpeechError("The signal holds NaN, infinite or huge samples; replace or scale them.")
        return baseband

    def _advance(self, channels: Array) -> Array:
        step, phases = self._step.as_integer_ratio()
        count = max(0, -((self._position - (channels.shape[1] - 2 * self._reach) * phases) // step))
        out = np.empty((len(channels), count), np.float32)
        _convolve(np.ascontiguousarray(channels), self._kernels, self._position, step, out)
        used, self._position = divmod(self._position + count * step, phases)
        self._held = channels[:, used:]
        return out[0] + 1j * out[1] if len(out) == 2 else out[0]


def decimate(capture: Capture, *, remove_carrier: bool = False) -> Array:
    """Return a whole capture at `BASEBAND_RATE`, less the value of its first sample."""
    decimator = Decimator(capture.rate, carrier_search=SEARCH_S if remove_carrier else 0)
    blocks = (capture.samples[start : start + _BLOCK] for start in range(0, len(capture.samples), _BLOCK))
    return np.concatenate([*map(decimator.feed, blocks), decimator.flush()])


def _continuation(channels: Array, count: int) -> Array:
    """Samples that carry on from the end with the same value and slope."""
    return np.pad(channels[:, -count - 1 :], [(0, 0), (0, count)], "reflect", reflect_type="odd")[:, -count:]


@lru_cache(maxsize=8)
def _kernels(step: Fraction) -> Array:
    """A windowed sinc for each fraction of an input sample on which an output can fall."""
    width = max(float(step), 1.0)
    reach = int(np.ceil(_REACH * width))
    lags = np.arange(-reach, reach + 1) - np.arange(step.denominator)[:, None] / step.denominator
    window = np.i0(_KAISER_BETA * np.sqrt(1 - (lags / (reach + 1)) ** 2))
    kernels = np.sinc(0.95 * lags / width) * window
    return (kernels / kernels.sum(axis=1, keepdims=True)).astype(np.float32)


@kernel
def _convolve(channels: Array, kernels: Array, position: int, step: int, out: Array) -> None:
    phases, taps = kernels.shape
    for n in range(out.shape[1]):
        start, phase = divmod(position + n * step, phases)
        # I and Q share each load of a weight. One channel stands for both.
        weights, i, q = kernels[phase], channels[0, start : start + taps], channels[-1, start : start + taps]
        first = last = np.float32(0)
        for tap in range(taps):
            first += weights[tap] * i[tap]
            last += weights[tap] * q[tap]
        out[0, n], out[-1, n] = first, last
