"""Jitter, shimmer and the harmonics-to-noise ratio of the throat's vibration, as Praat defines them."""

from types import NoneType

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from radarspeech.errors import RadarSpeechError, require_type, warn
from radarspeech.io.capture import Channels
from radarspeech.radar.cycles import FINE_RATE, best_match, cycle_marks
from radarspeech.radar.demodulation import demodulate
from radarspeech.radar.inputs import CaptureLike, as_capture
from radarspeech.radar.pitch import track_pitch
from radarspeech.signals import Array, Audio, PitchTrack, VoiceQuality
from radarspeech.signals.voice import AMPLITUDE_FACTOR, LONGEST_PERIOD, PERIOD_FACTOR

_HNR_WINDOW = 1 / 60  # seconds: Praat's is one period of its pitch floor, and `praat_pitch` starts from 60 Hz
_LEAST_PAUSE = 0.1  # seconds
_PULSE_REACH = 0.2  # periods on each side of a mark over which Praat takes the amplitude


def voice_quality(
    capture: CaptureLike,
    *,
    pitch: PitchTrack | None = None,
    fmin: float | None = None,
    fmax: float | None = None,
    rate: float | None = None,
    channels: Channels = None,
) -> VoiceQuality:
    """Mark the glottal cycles in a capture, and measure jitter, shimmer and the harmonics-to-noise ratio.

    The radar's noise counts as the voice's own, so these need a much stronger signal than F0 does.

    Parameters
    ----------
    capture : Capture, Audio, str or Path
        Best a held vowel after a pause. `Audio` is a vibration, which is measured as it is.
    pitch : PitchTrack, optional
        Says where the voice is, and about how long its cycles are. By default from `track_pitch`.
    fmin, fmax : float, optional
        The range of F0 in hertz, if there is no `pitch`.
    rate, channels : optional
        For a file, as in `read_capture`.

    Returns
    -------
    VoiceQuality

    Examples
    --------
    >>> vowel = rs.PitchTrack([0, 0.5, 0.52, 2], [np.nan, np.nan, 120, 120])
    >>> quality = rs.voice_quality(rs.simulate(vowel, scene=rs.RadarScene(snr_db=40), rng=0).capture)
    >>> quality.jitter < 0.2, quality.hnr > 30
    (True, True)
    """
    require_type("pitch", pitch, PitchTrack, NoneType)
    if pitch is not None and (fmin is not None or fmax is not None):
        raise RadarSpeechError("fmin and fmax are for finding the pitch; with your own, leave them out.")
    signal = as_capture(capture, rate=rate, channels=channels)
    pitch = track_pitch(signal, fmin=fmin, fmax=fmax) if pitch is None else pitch
    if not isinstance(capture, Audio) and np.diff(pitch.times)[~pitch.voiced[1:]].sum() < _LEAST_PAUSE:
        warn(
            "With no pause to learn it from, any hum may count as jitter and shimmer; record a silent second."
        )
    vibration = (capture if isinstance(capture, Audio) else demodulate(signal)).resampled(FINE_RATE)
    marks = cycle_marks(vibration, pitch)
    periods = np.diff(marks)
    periods[periods > LONGEST_PERIOD] = np.nan
    pairs = _regular(periods, 2, PERIOD_FACTOR)
    mean_period = _mean(periods[np.isin(periods, pairs)])
    threes, fives = (_regular(periods, count, PERIOD_FACTOR) for count in (3, 5))
    amplitudes = _amplitudes(vibration, marks, periods)
    swings = _regular(amplitudes, 2, AMPLITUDE_FACTOR)
    return VoiceQuality(
        marks,
        jitter=100 * _mean(np.abs(np.diff(pairs))) / mean_period,
        jitter_rap=100 * _mean(np.abs(threes[:, 1] - threes.mean(axis=1))) / mean_period,
        jitter_ppq5=100 * _mean(np.abs(fives[:, 2] - fives.mean(axis=1))) / mean_period,
        shimmer=100 * _mean(np.abs(np.diff(swings))) / _mean(amplitudes[np.isfinite(amplitudes)]),
        shimmer_db=20 * _mean(np.abs(np.diff(np.log10(swings)))),
        hnr=_harmonics_to_noise(vibration, pitch),
    )


def _regular(values: Array, count: int, factor: float) -> Array:
    """Each `count` consecutive values with no NaN, and no step by more than `factor`; shape (n, count)."""
    groups = sliding_window_view(np.r_[values, np.full(count, np.nan)], count)
    return groups[(np.abs(np.diff(np.log(groups))) <= np.log(factor)).all(axis=1)]


def _amplitudes(vibration: Audio, marks: Array, periods: Array) -> Array:
    """The RMS under a Hann window at each mark that has like periods on both sides; NaN at the others."""
    amplitudes = np.full(len(marks), np.nan)
    for k in 1 + np.flatnonzero(np.abs(np.diff(np.log(periods))) <= np.log(PERIOD_FACTOR)):
        knots = (marks[k] + _PULSE_REACH * np.array([-periods[k - 1], 0, periods[k]])) * vibration.rate
        places = np.arange(int(knots[0]) + 1, int(knots[2]) + 1)
        window = np.cos(np.interp(places, knots, [-np.pi / 2, 0, np.pi / 2])) ** 2
        amplitudes[k] = np.linalg.norm(window * vibration.samples[places]) / np.linalg.norm(window) or np.nan
    return amplitudes


def _harmonics_to_noise(vibration: Audio, pitch: PitchTrack) -> float:
    """The correlation r of a stretch with itself a period later is the harmonics' share of its power."""
    centres, periods = pitch.times[pitch.voiced] * vibration.rate, vibration.rate / pitch.f0[pitch.voiced]
    width = _HNR_WINDOW * vibration.rate
    shares = np.array(
        [
            best_match(vibration.samples, centre - period / 2, width=max(width, period), period=period)[1]
            for centre, period in zip(centres, periods, strict=True)
        ]
    )
    shares = np.minimum(shares[shares > 0], 1 - 1e-6)  # the parabola is good to no more than 60 dB
    return 10 * _mean(np.log10(shares / (1 - shares)))


def _mean(values: Array) -> float:
    return float(values.mean()) if values.size else np.nan
