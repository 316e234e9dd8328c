"""The default F0 tracker, on one stretch of baseband: a robust coarse path, then VMD along it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from radarspeech.radar.demodulation import follow_axis
from radarspeech.radar.filters import runs, voice_band
from radarspeech.radar.harmonics import follow_harmonics
from radarspeech.radar.hum import find_hum
from radarspeech.radar.salience import harmonic_salience
from radarspeech.radar.spectra import Spectra
from radarspeech.radar.viterbi import best_path
from radarspeech.signals import Array

_LEVEL_REACH = 10  # frames
_EDGE_SHARE = 0.3  # of the level two frames away, below which a frame is outside the voicing


def analyse(baseband: Array, *, fmin: float, fmax: float) -> Array:
    """Return F0, level and confidence, shape (3, frames), for a baseband of shape (n,)."""
    band = voice_band(baseband)
    hum = find_hum(band).samples
    vibration = follow_axis(band - hum)
    spectra = Spectra.of(vibration)
    coarse, support = best_path(harmonic_salience(spectra, fmin=fmin, fmax=fmax))
    voiced = np.isfinite(coarse)
    if not voiced.any():
        return np.array([coarse, np.zeros_like(coarse), np.zeros_like(coarse)])

    harmonics = follow_harmonics(vibration.real, coarse[_nearest(voiced)], spectra.noise_density)
    if spectra.across is None:  # with one channel, Doppler has got this far
        for start, stop in runs(voiced):
            voiced[start:stop] = not harmonics.are_unrelated(start, stop)
    # Voicing too weak to give an F0 still has a level, next to voicing that is not.
    level = harmonics.level(voiced) * _largest_within(voiced, _LEVEL_REACH)
    # The spectra's long window smears the ends of loud voicing, and the modes do not.
    voiced &= np.hypot(level, 3 * np.sqrt(harmonics.noise[:, 0])) > _EDGE_SHARE * _largest_within(level, 2)
    voiced &= level >= 0.02 * hum.std()  # what a loud hum leaves behind is periodic too
    f0 = np.where(voiced, np.clip(harmonics.f0, fmin, fmax), np.nan)
    return np.array([f0, level, voiced * (0.5 + 0.5 * np.tanh(support / 10))])


def _nearest(voiced: Array) -> Array:
    """For each frame, the index of the nearest voiced one."""
    indices = np.flatnonzero(voiced)
    return indices[np.searchsorted((indices[1:] + indices[:-1]) / 2, np.arange(len(voiced)))]


def _largest_within(values: Array, reach: int) -> Array:
    return sliding_window_view(np.pad(values, reach), len(values)).max(axis=0)
