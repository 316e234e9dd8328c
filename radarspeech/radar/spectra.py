"""Short-time spectra of the demodulated signal, and the noise beneath them."""

from dataclasses import dataclass

import numpy as np

from radarspeech.radar.decimation import BASEBAND_RATE, FRAME_STEP
from radarspeech.radar.filters import TINY, frames, hann, lower_quantile, windows
from radarspeech.signals import Array

_WINDOW = hann(128)  # 64 ms, which just parts the harmonics of 60 Hz
_HALF = len(_WINDOW) // 2
_FFT_SIZE = 256

BIN_HZ = BASEBAND_RATE / _FFT_SIZE
BANDWIDTH_HZ = BASEBAND_RATE * float(_WINDOW @ _WINDOW)
"""The width of the noise that one bin takes in."""

BAND = slice(round(45 / BIN_HZ), round(880 / BIN_HZ))
"""The bins that the filters ahead leave whole."""

_ANGLES = 2 * np.pi * np.outer(np.arange(BAND.stop + 1), np.arange(_HALF)) / _FFT_SIZE
_COSINES, _SINES = (np.array([np.cos(_ANGLES), np.sin(_ANGLES)]) * _WINDOW[_HALF:]).astype(np.float32)
_COSINES[:, 0] /= 2  # the centre sample is in both halves
_NEIGHBOURS = windows(np.pad(np.arange(BAND.stop - BAND.start), 12, "reflect"), width=25).T


@dataclass(frozen=True, eq=False)
class Spectra:
    """Power in bins `BIN_HZ` apart, from 0 to the top of `BAND`.

    Attributes
    ----------
    along, across : ndarray, shape (bins, frames)
        Along the axis of the vibration, and across it. One channel has None across.
    noise : ndarray, shape (bins,)
        The mean power of the steady noise.
    """

    along: Array
    across: Array | None
    noise: Array

    @classmethod
    def of(cls, vibration: Array, *, noise: Array | None = None) -> "Spectra":
        """Analyse the result of `follow_axis`, shape (n,), in frames 10 ms apart. The noise may be known."""
        along = _spectrogram(vibration.real)
        across = _spectrogram(vibration.imag) if np.iscomplexobj(vibration) else None
        if noise is None:
            # No voice lies across the axis, so the noise shows there even under a vowel held throughout.
            noise = _noise_floor(along, rank=0.3) if across is None else _noise_floor(across, rank=0.5)
        return cls(along, across, noise)

    @property
    def noise_density(self) -> Array:
        """The noise in power per hertz, shape (bins,)."""
        return 2 * self.noise / BANDWIDTH_HZ


def _spectrogram(signal: Array) -> Array:
    # At this size two matrix products, on the even and the odd part of each frame, beat an FFT.
    pieces = frames(signal.astype(np.float32), width=len(_WINDOW), hop=FRAME_STEP)
    later, earlier = pieces[:, _HALF:], pieces[:, _HALF:0:-1]
    return (_COSINES @ (later + earlier).T) ** 2 + (_SINES @ (later - earlier).T) ** 2


def _noise_floor(spectra: Array, *, rank: float) -> Array:
    """Each bin's quietest frames, then the bin of that `rank` among its neighbours, to pass over lines."""
    share = 0.2
    quiet = lower_quantile(spectra[BAND, :: 1 + spectra.shape[1] // 400].T, share)
    neighbours = quiet[_NEIGHBOURS]
    floor = lower_quantile(neighbours, rank) / -np.log(1 - share)  # the power of noise is exponential
    return (floor.take(np.arange(BAND.stop + 1) - BAND.start, mode="clip") + TINY).astype(np.float32)
