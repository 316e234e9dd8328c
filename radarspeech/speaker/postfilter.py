"""From predicted envelopes to the controls for a whole take."""

from dataclasses import dataclass, replace

import numpy as np

from radarspeech.dsp.smoothing import smooth
from radarspeech.regression.projection import thin
from radarspeech.signals import Array, FormantTrack, PitchTrack
from radarspeech.speaker.utterances import voice_level
from radarspeech.vocoder.controls import fit_formants
from radarspeech.vocoder.envelope import ENVELOPE_HZ

SPEECH_LEVEL = 0.06  # RMS of the loudest utterance, which leaves room for its peaks
FADE_FRAMES = 5
DECIBELS = 10 / np.log(10)
RESTORED = 0.6
ONSETS = 0.4

_BANDS = len(ENVELOPE_HZ)
_RIPPLES = np.cos(np.pi * np.outer(np.arange(_BANDS) + 0.5, np.arange(_BANDS)) / _BANDS)
_RIPPLES /= np.linalg.norm(_RIPPLES, axis=0)


@dataclass(frozen=True, eq=False)
class Contrast:
    """Gives back some of the contrast that regression loses, across the bands and in time."""

    mean: Array
    gains: Array
    onsets: float = ONSETS

    def __call__(self, envelope: Array) -> Array:
        envelope = self.mean + ((envelope - self.mean) @ _RIPPLES * self.gains) @ _RIPPLES.T
        return envelope + self.onsets * (envelope - smooth(envelope, 4))

    @classmethod
    def fit(cls, guesses: list[Array], truths: list[Array], *, strength: float = 1.0) -> "Contrast":
        """Measure how much shallower each spectral ripple is in held-out guesses than in the truth."""
        guess, truth = thin(np.vstack(guesses)), thin(np.vstack(truths))
        lost = (truth @ _RIPPLES).std(axis=0) / ((guess @ _RIPPLES).std(axis=0) + 1e-9)
        return cls(truth.mean(axis=0), np.clip(lost, 1, 2.5) ** (strength * RESTORED), strength * ONSETS)

    @classmethod
    def none(cls) -> "Contrast":
        """Leave envelopes as they are."""
        return cls(np.zeros(_BANDS), np.ones(_BANDS), 0.0)


def speak_envelopes(pitch: PitchTrack, utterances: list[slice], envelopes: list[Array]) -> FormantTrack:
    """Fit the synthesizer to each utterance's envelope, at the loudness that the radar gives it.

    The envelopes are scaled to a voice of RMS 1. Outside the utterances every source is off.
    """
    gain = np.zeros(len(pitch.times))
    for frames in utterances:
        gain[frames] = voice_level(pitch.level[frames], pitch.voiced[frames])
    spoken = gain > 0
    if not spoken.any():
        envelopes, spoken = [np.zeros((1, _BANDS))], np.arange(len(gain)) == 0
    fitted = fit_formants(np.vstack(envelopes), PitchTrack(pitch.times[spoken], pitch.f0[spoken]))

    inside = smooth((gain > 0).astype(float)[:, None], FADE_FRAMES / 2)[:, 0]
    gain *= np.clip(2 * inside - 1, 0, 1) * SPEECH_LEVEL / (gain.max() or 1)
    track = fitted.at(pitch.times)
    return replace(
        track,
        voice=gain * track.voice,
        aspiration=gain * track.aspiration,
        frication=gain[:, None] * track.frication,
    )


def envelope_figures(guesses: list[Array], truths: list[Array]) -> dict[str, list[float]]:
    """Return the RMS error of held-out envelopes, beside that of always guessing the mean."""
    guess, truth = np.vstack(guesses), np.vstack(truths)
    errors = (guess - truth, truth - truth.mean(axis=0))
    return {"spectral error, dB": [float(DECIBELS * np.sqrt(np.mean(error**2))) for error in errors]}
