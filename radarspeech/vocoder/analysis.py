"""Microphone speech to the synthesizer's controls, and back."""

from radarspeech.praat import praat_pitch
from radarspeech.signals import Audio, FormantTrack, PitchTrack
from radarspeech.vocoder.controls import fit_formants
from radarspeech.vocoder.envelope import spectral_envelope
from radarspeech.vocoder.synthesizer import synthesize


def analyze(audio: Audio, *, fmin: float = 60, fmax: float = 450) -> tuple[PitchTrack, FormantTrack]:
    """Return the tracks with which `synthesize` speaks like `audio`, whose F0 is within `fmin` and `fmax`."""
    pitch = praat_pitch(audio, fmin=fmin, fmax=fmax)
    return pitch, fit_formants(spectral_envelope(audio, pitch), pitch)


def resynthesize(audio: Audio, *, fmin: float = 60, fmax: float = 450) -> Audio:
    """Analyse speech and speak it again: the best that recovery through this synthesizer could be."""
    return synthesize(*analyze(audio, fmin=fmin, fmax=fmax), duration=audio.duration)
