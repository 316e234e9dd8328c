"""How the skin of a throat moves, for the simulator: from a sensor on it, from speech, or from a track."""

from dataclasses import replace
from typing import Literal

import numpy as np

from radarspeech.dsp.level import windowed_rms
from radarspeech.signals import Array, Audio, PitchTrack, frame_times

Kind = Literal["speech", "accelerometer", "displacement"]

_SKIN_HZ = 130  # above its resonance the skin is a mass, so displacement falls by 12 dB an octave


def throat_vibration(
    source: Audio | PitchTrack, *, kind: Kind, rate: int, rng: np.random.Generator
) -> tuple[Array, PitchTrack]:
    """Return a displacement at `rate`, whose RMS in loud voicing is 1, and its F0 and level."""
    if isinstance(source, PitchTrack):
        pitch = source
        vibration = _voice(pitch, round(pitch.times[-1] * rate), rate, rng)
    else:
        from radarspeech.praat import praat_pitch

        sound = Audio(source.samples - source.samples.mean(), source.rate).resampled(rate).samples
        vibration = sound if kind == "displacement" else _through_skin(sound, rate)
        pitch = praat_pitch(source if kind == "speech" else Audio(vibration, rate))
        if kind == "speech":
            vibration = _voice(
                replace(pitch, level=_level(vibration, rate, pitch.times)), len(sound), rate, rng
            )

    times = frame_times(len(vibration) / rate)
    level = _level(vibration, rate, times)
    loud = np.sqrt(np.mean(level[level >= level.max() / 5] ** 2)) or 1.0
    return vibration / loud, PitchTrack(times, pitch.at(times).f0, level / loud)


def _through_skin(force: Array, rate: int) -> Array:
    """A damped mass on a spring, less the drift below any voice, with no delay."""
    hertz = np.fft.rfftfreq(2 * len(force), 1 / rate)
    gain = np.clip((hertz - 45) / 25, 0, 1) / np.sqrt(1 + (hertz / _SKIN_HZ) ** 4)
    return np.fft.irfft(np.fft.rfft(force, 2 * len(force)) * gain)[: len(force)]


def _level(vibration: Array, rate: int, times: Array) -> Array:
    return windowed_rms(vibration, rate, times, seconds=0.0145, passes=3)  # like a Hann window of 40 ms


def _voice(pitch: PitchTrack, length: int, rate: int, rng: np.random.Generator) -> Array:
    """Harmonics that follow a track, with no trace of the formants."""
    if not pitch.voiced.any():
        return np.zeros(length)
    times = np.arange(length) / rate
    f0 = np.interp(times, pitch.times[pitch.voiced], pitch.f0[pitch.voiced])
    phase = 2 * np.pi * np.cumsum(f0) / rate
    wave = np.zeros(length)
    for order in range(1, 9):
        wave += order**-1.8 * np.sin(order * phase + rng.uniform(0, 2 * np.pi)) * (order * f0 < rate / 2)
    return wave * np.interp(times, pitch.times, pitch.level * pitch.voiced, left=0)
