"""Microphone speech to the synthesizer's controls, and back."""

from pathlib import Path

from radarspeech.io.audio import read_audio
from radarspeech.praat import praat_pitch
from radarspeech.signals import Audio, FormantTrack, PitchTrack
from radarspeech.vocoder.controls import ControlFitter
from radarspeech.vocoder.envelope import spectral_envelope
from radarspeech.vocoder.synthesizer import synthesize


def analyze(
    audio: Audio | str | Path, *, fmin: float | None = None, fmax: float | None = None
) -> tuple[PitchTrack, FormantTrack]:
    """Return the tracks with which `synthesize` speaks like `audio`.

    Parameters
    ----------
    audio : Audio, or a file's name
        Speech from a microphone.
    fmin, fmax : float, optional
        The range of F0 in hertz, as for `praat_pitch`.

    Returns
    -------
    pitch : PitchTrack
    formants : FormantTrack
        Each with a frame every 10 ms.

    Examples
    --------
    >>> pitch, formants = rs.analyze("data_samples/test/take09.mic.wav")
    >>> formants.frequencies.shape == (len(pitch.times), 7)
    True
    """
    audio = audio if isinstance(audio, Audio) else read_audio(audio)
    pitch = praat_pitch(audio, fmin=fmin, fmax=fmax)
    return pitch, ControlFitter().feed(spectral_envelope(audio, pitch), pitch)


def resynthesize(audio: Audio | str | Path, *, fmin: float | None = None, fmax: float | None = None) -> Audio:
    """Analyse speech and speak it again: the best that recovery through this synthesizer could be.

    Parameters
    ----------
    audio : Audio, or a file's name
        Speech from a microphone.
    fmin, fmax : float, optional
        The range of F0 in hertz, as for `praat_pitch`.

    Returns
    -------
    Audio
        At 16 kHz, and as long as `audio`.

    Examples
    --------
    >>> rs.resynthesize("data_samples/test/take09.mic.wav").rate
    16000
    """
    audio = audio if isinstance(audio, Audio) else read_audio(audio)
    return synthesize(*analyze(audio, fmin=fmin, fmax=fmax), duration=audio.duration)
