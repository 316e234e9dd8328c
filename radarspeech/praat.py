"""Reference F0 and formants from Praat. This is the only module that imports parselmouth, which is GPLv3."""

from typing import Literal

import numpy as np
import parselmouth

from radarspeech.dsp.level import windowed_rms
from radarspeech.errors import RadarSpeechError
from radarspeech.signals import FRAME_RATE, Array, Audio, FormantTrack, PitchTrack, frame_times

LEVEL_WINDOW = 0.025
FORMANT_WINDOW = 0.025


def praat_pitch(
    audio: Audio,
    *,
    fmin: float | None = None,
    fmax: float | None = None,
    method: Literal["ac", "cc"] = "ac",
    voicing_threshold: float = 0.45,
    silence_threshold: float = 0.03,
    octave_cost: float = 0.01,
    octave_jump_cost: float = 0.35,
    voiced_unvoiced_cost: float = 0.14,
) -> PitchTrack:
    """Track F0 with Praat.

    Parameters
    ----------
    audio : Audio
        A microphone recording, or demodulated radar.
    fmin, fmax : float
        Praat's pitch floor and ceiling, in hertz.
    method : {"ac", "cc"}
        Autocorrelation or cross-correlation.
    voicing_threshold, silence_threshold, octave_cost, octave_jump_cost, voiced_unvoiced_cost : float
        As in Praat, with its defaults.

    Returns
    -------
    PitchTrack
        Read at 0, 0.01, 0.02 ... s. The confidence is Praat's strength.
    """
    fmin, fmax = 60 if fmin is None else fmin, 450 if fmax is None else fmax
    if not 0 < fmin < fmax:
        raise RadarSpeechError(f"fmin={fmin:g} and fmax={fmax:g} are no range; try 60 and 450.")
    if method not in ("ac", "cc"):
        raise RadarSpeechError(f"Praat has no pitch method {method!r}; use 'ac' or 'cc'.")
    sound = _sound(audio, shortest=3 / fmin + 1 / FRAME_RATE)
    analyse = sound.to_pitch_ac if method == "ac" else sound.to_pitch_cc
    pitch = analyse(
        time_step=1 / FRAME_RATE,
        pitch_floor=fmin,
        pitch_ceiling=fmax,
        voicing_threshold=voicing_threshold,
        silence_threshold=silence_threshold,
        octave_cost=octave_cost,
        octave_jump_cost=octave_jump_cost,
        voiced_unvoiced_cost=voiced_unvoiced_cost,
    )
    chosen = pitch.selected_array
    f0 = np.where(chosen["frequency"] > 0, chosen["frequency"], np.nan)
    track = PitchTrack(pitch.xs(), f0, confidence=chosen["strength"]).at(frame_times(audio.duration))
    return PitchTrack(track.times, track.f0, _level(audio, track.times), track.confidence)


def praat_formants(audio: Audio, *, n_formants: int = 4, ceiling: float = 5000) -> FormantTrack:
    """Measure formants with Praat's Burg method.

    Parameters
    ----------
    audio : Audio
    n_formants : int
        How many to keep, of the five that are looked for.
    ceiling : float
        Hertz below which five formants lie: about 5000 for men, 5500 for women, 8000 for children.

    Returns
    -------
    FormantTrack
        At 0, 0.01, 0.02 ... s. Where Praat finds too few formants, the gap is bridged by a line.
    """
    if not 1 <= n_formants <= 5 or ceiling <= 0:
        raise RadarSpeechError(f"Cannot measure {n_formants} formants below {ceiling:g} Hz; try 4 and 5000.")
    formants = _sound(audio, shortest=2 * FORMANT_WINDOW + 1 / FRAME_RATE).to_formant_burg(
        time_step=1 / FRAME_RATE, maximum_formant=min(ceiling, audio.rate / 2), window_length=FORMANT_WINDOW
    )
    measured_at, times = formants.xs(), frame_times(audio.duration)
    frequencies, bandwidths = np.empty((2, len(times), n_formants))
    for k in range(n_formants):
        frequency = np.array([formants.get_value_at_time(k + 1, time) for time in measured_at])
        bandwidth = np.array([formants.get_bandwidth_at_time(k + 1, time) for time in measured_at])
        found = (frequency > 0) & (bandwidth > 0)
        if not found.any():
            raise RadarSpeechError(f"Praat finds no F{k + 1}; is the recording silent, or its rate too low?")
        frequencies[:, k] = np.interp(times, measured_at[found], frequency[found])
        bandwidths[:, k] = np.interp(times, measured_at[found], bandwidth[found])
    return FormantTrack(times, frequencies, bandwidths, voice=_level(audio, times))


def _sound(audio: Audio, *, shortest: float) -> parselmouth.Sound:
    if not isinstance(audio, Audio):
        raise RadarSpeechError(f"Praat needs Audio, not {type(audio).__name__}; demodulate a capture first.")
    if audio.duration < shortest:
        raise RadarSpeechError(
            f"{audio.duration:.3f} s is too short for Praat; give {shortest:.2f} s or more."
        )
    return parselmouth.Sound(audio.samples.astype(np.float64), audio.rate)


def _level(audio: Audio, times: Array) -> Array:
    return windowed_rms(audio.samples - audio.samples.mean(), audio.rate, times, seconds=LEVEL_WINDOW)
