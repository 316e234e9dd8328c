"""The spectral envelope of speech: its spectrum with the harmonics smoothed away.

An envelope is the natural log of power density at `ENVELOPE_HZ`, scaled so that white noise of unit
power gives 0. It moves smoothly where formant tracks jump, which makes it the thing to regress.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from radarspeech.signals import Array, Audio, PitchTrack
from radarspeech.vocoder.resonators import SPEECH_RATE

ENVELOPE_HZ = 700 * (np.geomspace(1 + 70 / 700, 1 + 7600 / 700, 56) - 1)  # even on the mel scale
FFT_SIZE = 1024
PERIODS = 3  # a Hann window of three periods holds the same power wherever the pulses fall
UNVOICED_HZ = 110  # stands in for F0 in choosing the window and the smoothing
SMOOTHING = 0.7  # of F0; the window's own width does the rest
FLOOR = 1e-14
FRAMES_AT_ONCE = 1000


def spectral_envelope(audio: Audio, pitch: PitchTrack) -> Array:
    """Return the envelope at each of the pitch track's times; shape (frames, len(ENVELOPE_HZ))."""
    samples = audio.resampled(SPEECH_RATE).samples.astype(np.float32)
    frames = sliding_window_view(np.pad(samples, FFT_SIZE // 2), FFT_SIZE)
    centres = np.clip(np.round(pitch.times * SPEECH_RATE).astype(int), 0, len(samples))
    f0 = np.where(pitch.voiced, pitch.f0, UNVOICED_HZ).astype(np.float32)[:, None]
    parts = (slice(start, start + FRAMES_AT_ONCE) for start in range(0, len(f0), FRAMES_AT_ONCE))
    return np.concatenate([_smooth(_power(frames[centres[i]], f0[i]), f0[i]) for i in parts])


def loudness(envelope: Array) -> Array:
    """Return the RMS of the sound that each frame of an envelope describes."""
    return np.sqrt(np.exp(envelope) @ (np.gradient(ENVELOPE_HZ) / (SPEECH_RATE / 2)))


@cache
def cepstral_basis(bands: int) -> Array:
    """Return the cosines, a column each, whose products with an envelope are its cepstral coefficients."""
    return np.cos(np.pi * np.outer(np.arange(bands) + 0.5, np.arange(bands)) / bands)


def _power(frames: Array, f0: Array) -> Array:
    from_centre = (np.arange(FFT_SIZE, dtype=np.float32) - FFT_SIZE // 2) * f0 / (PERIODS * SPEECH_RATE)
    window = np.cos(np.pi * np.clip(from_centre, -0.5, 0.5)) ** 2
    dc = (frames * window).sum(axis=1, keepdims=True) / window.sum(axis=1, keepdims=True)
    return np.abs(np.fft.rfft((frames - dc) * window)) ** 2 / (window**2).sum(axis=1, keepdims=True)


def _smooth(power: Array, f0: Array) -> Array:
    """Average across harmonics. Below F0 there is nothing to measure, so its value is held."""
    running = np.cumsum(np.pad(power, ((0, 0), (1, 0))), axis=1, dtype=float)
    width = np.maximum(SMOOTHING * f0, np.gradient(ENVELOPE_HZ))
    centre = np.maximum(ENVELOPE_HZ, f0)

    def power_below(hz: Array) -> Array:
        position = np.minimum(hz * FFT_SIZE / SPEECH_RATE + 0.5, power.shape[1] - 1)
        whole = position.astype(int)
        return np.take_along_axis(running, whole, 1) + (position - whole) * np.take_along_axis(
            power, whole, 1
        )

    band = power_below(centre + width / 2) - power_below(centre - width / 2)
    return np.log(np.maximum(band / (width * FFT_SIZE / SPEECH_RATE), FLOOR)).astype(np.float32)
