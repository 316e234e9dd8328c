"""The default F0 tracker, on one stretch of baseband: a robust coarse path, VMD along it, then voicing."""

from dataclasses import dataclass

import numpy as np

from radarspeech.radar.background import Background
from radarspeech.radar.decimation import FRAME_STEP
from radarspeech.radar.demodulation import follow_axis
from radarspeech.radar.filters import largest_within, voice_band
from radarspeech.radar.harmonics import Harmonics, follow_harmonics
from radarspeech.radar.hum import find_hum
from radarspeech.radar.salience import harmonic_salience
from radarspeech.radar.spectra import Spectra
from radarspeech.radar.viterbi import best_path
from radarspeech.radar.voicing import voicing_cues, voicing_odds
from radarspeech.signals import Array

_PATH_REACH = 2  # frames by which voicing may outlast the path
# On a speaker that it has not learned, the network errs towards voicing. More than this costs soft frames.
_LEAST_ODDS = 0.4
_LEVEL_REACH = 10  # frames
_OVERSHOOT = 2 ** (1 / 24)  # an F0 up to 50 cents outside the range is given as its limit


@dataclass(frozen=True, eq=False)
class Evidence:
    """What speaks for a voice in each frame, before voicing is decided.

    Attributes
    ----------
    harmonics : Harmonics
    on_path, support : ndarray, shape (frames,)
        Whether the best path is voiced, and its score.
    cues : ndarray, shape (frames, cues)
        For `voicing_odds`.
    """

    harmonics: Harmonics
    on_path: Array
    support: Array
    cues: Array

    @property
    def possible(self) -> Array:
        """The frames that may be called voiced."""
        return largest_within(self.on_path, _PATH_REACH)

    def voiced(self) -> Array:
        """The frames that are."""
        return self.possible & (voicing_odds(self.cues) > _LEAST_ODDS)


def analyse(baseband: Array, *, fmin: float, fmax: float, background: Background | None = None) -> Array:
    """Return F0, level and confidence, shape (3, frames), for a baseband of shape (n,)."""
    evidence = gather_evidence(baseband, fmin=fmin, fmax=fmax, background=background)
    if evidence is None:
        return np.array([[np.nan], [0], [0]]).repeat(len(baseband) // FRAME_STEP + 1, axis=1)
    f0 = evidence.harmonics.f0
    voiced = evidence.voiced() & (f0 > fmin / _OVERSHOOT) & (f0 < fmax * _OVERSHOOT)
    # Voicing too weak to give an F0 still has a level, next to voicing that is not. A knock has none.
    level = evidence.harmonics.level(evidence.on_path | voiced)
    level = np.minimum(level, largest_within(level * voiced, _LEVEL_REACH))
    confidence = 0.5 + 0.5 * np.tanh(evidence.support / 10)
    return np.array([np.where(voiced, np.clip(f0, fmin, fmax), np.nan), level, voiced * confidence])


def gather_evidence(
    baseband: Array, *, fmin: float, fmax: float, background: Background | None = None
) -> Evidence | None:
    """Run every step but the last. None means that nothing in the baseband is like a voice."""
    band = voice_band(baseband)
    hum = background.hum[: len(band)] if background else find_hum(band).samples
    vibration = follow_axis(band - hum)
    spectra = Spectra.of(vibration, noise=background.noise if background else None)
    heard = background.loudest if background else 0
    # Without a margin, a voice just above the range would be read an octave down.
    salience = harmonic_salience(spectra, fmin=fmin, fmax=fmax * _OVERSHOOT**3, heard=heard)
    path, support = best_path(salience)
    on_path = np.isfinite(path)
    if not on_path.any():
        return None
    harmonics = follow_harmonics(vibration.real, path[_nearest(on_path)], spectra.noise_density)
    cues = voicing_cues(
        spectra,
        harmonics,
        path=path,
        support=support,
        loudest=salience.loudest,
        hum_power=np.vdot(hum, hum).real / len(hum),
    )
    return Evidence(harmonics, on_path, support, cues)


def _nearest(voiced: Array) -> Array:
    """For each frame, the index of the nearest voiced one."""
    indices = np.flatnonzero(voiced)
    return indices[np.searchsorted((indices[1:] + indices[:-1]) / 2, np.arange(len(voiced)))]
