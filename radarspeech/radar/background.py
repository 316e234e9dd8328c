"""What a live tracker remembers of the last seconds, so that each step need only analyse the last moment."""

from dataclasses import dataclass, replace

from radarspeech.radar.decimation import FRAME_STEP
from radarspeech.radar.demodulation import follow_axis
from radarspeech.radar.filters import voice_band
from radarspeech.radar.hum import find_hum
from radarspeech.radar.salience import loudest_voicing
from radarspeech.radar.spectra import Spectra
from radarspeech.signals import Array

LASTS = 24
"""Frames for which the hum can be foretold."""


@dataclass(frozen=True, eq=False)
class Background:
    """The slow things in a baseband.

    Attributes
    ----------
    hum : ndarray
        Its samples, which run on for `LASTS` frames beyond the end.
    noise : ndarray, shape (bins,)
        As in `Spectra`.
    loudest : float
        As in `Salience`, at the end.
    """

    hum: Array
    noise: Array
    loudest: float

    @classmethod
    def of(cls, baseband: Array) -> "Background":
        """Measure some seconds of baseband, shape (n,)."""
        band = voice_band(baseband)
        hum = find_hum(band, ahead=LASTS * FRAME_STEP).samples
        spectra = Spectra.of(follow_axis(band - hum[: len(band)]))
        return cls(hum, spectra.noise, float(loudest_voicing(spectra)[-1]))

    def after(self, frames: int) -> "Background":
        """The same, for a baseband that starts that many frames later."""
        return replace(self, hum=self.hum[frames * FRAME_STEP :])
