"""The default F0 tracker, on one stretch of baseband."""

import numpy as np

from radarspeech.radar.demodulation import follow_axis
from radarspeech.radar.filters import voice_band
from radarspeech.radar.harmonics import refine
from radarspeech.radar.hum import find_hum
from radarspeech.radar.salience import harmonic_salience
from radarspeech.radar.viterbi import best_path
from radarspeech.signals import Array


def analyse(baseband: Array, *, fmin: float, fmax: float) -> Array:
    """Return F0, level and confidence, shape (3, frames), for a baseband of shape (n,)."""
    band = voice_band(baseband)
    vibration = follow_axis(band - find_hum(band).samples)
    salience = harmonic_salience(vibration, fmin=fmin, fmax=fmax)
    coarse, support = best_path(salience)
    voiced = np.isfinite(coarse)
    confidence = 0.5 + 0.5 * np.tanh(support / 8)
    if not voiced.any():
        return np.array([coarse, np.zeros_like(coarse), confidence])
    nearest = _nearest(voiced)
    f0, level = refine(vibration.real, coarse[nearest], salience.noise)
    near = np.abs(nearest - np.arange(len(nearest))) <= 3
    return np.array([np.where(voiced, np.clip(f0, fmin, fmax), np.nan), level * near, confidence])


def _nearest(voiced: Array) -> Array:
    """For each frame, the index of the nearest voiced one."""
    indices = np.flatnonzero(voiced)
    return indices[np.searchsorted((indices[1:] + indices[:-1]) / 2, np.arange(len(voiced)))]
