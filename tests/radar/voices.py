"""Voices with a known F0, and their simulated captures."""

from dataclasses import replace

import numpy as np

import radarspeech as rs
from radarspeech.radar.simulation import CONDITIONS


def sentence(f0=130, seconds=3.0):
    """Syllables of uneven length on a moving pitch, with pauses."""
    times = np.arange(round(100 * seconds) + 1) / 100
    opening = np.maximum(np.sin(2 * np.pi * (1.1 * times - 0.2) + np.sin(2.3 * times)) + 0.4, 0)
    melody = f0 * (1 + 0.15 * np.sin(5 * times))
    return rs.PitchTrack(
        times, np.where(opening > 0, melody, np.nan), np.minimum(3 * opening, 0.5 + opening / 2)
    )


def held(f0, seconds=3.0):
    """One F0 from start to end; NaN is an empty room."""
    return rs.PitchTrack(np.arange(round(100 * seconds) + 1) / 100, f0)


def simulated(voice=None, condition="jack", *, seed=0, rate=8000, **changes):
    return rs.simulate(
        voice or sentence(), scene=replace(CONDITIONS[condition], rate=rate, **changes), rng=seed
    )


def frames_wrong(simulation, **options):
    return rs.compare_pitch(rs.track_pitch(simulation.capture, **options), simulation.pitch).frames_wrong


def columns(capture):
    """I and Q, shape (n, 2)."""
    return np.c_[capture.samples.real, capture.samples.imag]


def microphone(voice, rate=8000):
    """A bright buzz that follows a voice."""
    times = np.arange(round(voice.times[-1] * rate)) / rate
    phase = 2 * np.pi * np.cumsum(np.interp(times, voice.times[voice.voiced], voice.f0[voice.voiced])) / rate
    buzz = sum(np.sin(k * phase) / k for k in range(1, 20)) * np.interp(times, voice.times, voice.level)
    return 0.2 * buzz + 1e-4 * np.random.default_rng(0).standard_normal(len(times))
