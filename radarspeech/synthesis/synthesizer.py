"""The synthesizer: two branches of second-order resonators.

::

    pulses + aspiration -> glottis -> radiation -> F1 -> F2 ... -> nasal pair --+
                                                                                +-> speech
    frication ----------> six resonators side by side, each with a gain --------+
"""

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array, Audio, FormantTrack, PitchTrack
from radarspeech.signals.formants import FRICATION_HZ
from radarspeech.synthesis import sources
from radarspeech.synthesis.resonators import (
    RATE,
    cascade_power,
    difference_power,
    feedback,
    glide,
    run_antiresonator,
    run_cascade,
    run_parallel,
)

HOP = 80  # samples between readings of the tracks
MAX_DURATION = 4 * 3600
F0_RANGE = (20, 2000)
LOUDEST_PEAK = 0.98
FRICATION_BANDWIDTHS = (500, 600, 700, 900, 1100, 1500)
ROWS_AT_ONCE = 4096
_WHOLE_BAND = (np.arange(256) + 0.5) / 256 * RATE / 2
_PARALLEL = feedback(np.array(FRICATION_HZ), np.array(FRICATION_BANDWIDTHS))


def synthesize(
    pitch: PitchTrack,
    formants: FormantTrack,
    *,
    duration: float | None = None,
    rng: np.random.Generator | None = None,
) -> Audio:
    """Speak a pair of tracks.

    Parameters
    ----------
    pitch : PitchTrack
        Gives F0, and says where the voice sounds. Its level is not used.
    formants : FormantTrack
        On the same clock as `pitch`, at any frame rate.
    duration : float, optional
        Seconds; by default up to the last frame of `formants`.
    rng : Generator, optional
        For the noise. By default it is seeded, so that equal tracks give equal speech.

    Returns
    -------
    Audio
        At 16 kHz. If it would pass full scale, all of it is turned down.
    """
    duration = formants.times[-1] if duration is None else duration
    _check(pitch, formants, duration)
    rng = np.random.default_rng(0) if rng is None else rng
    length = round(duration * RATE)
    times = np.arange(length // HOP + 2) * HOP / RATE
    pitch, formants = pitch.at(times), formants.at(times)
    speech = _cascade_branch(pitch, formants, length, rng)
    if formants.frication.any():
        hiss = np.diff(sources.noise(length + 2, rng), 2)
        gains = formants.frication / np.sqrt(_parallel_power(_WHOLE_BAND).mean(axis=1))
        speech += run_parallel(hiss, *_PARALLEL, gains, HOP)
    return Audio(speech / max(1, np.abs(speech).max() / LOUDEST_PEAK), RATE)


def frication_spectra(hz: Array) -> Array:
    """Power density at `hz` from each parallel resonator at level 1; shape (6, len(hz))."""
    return _parallel_power(hz) / _parallel_power(_WHOLE_BAND).mean(axis=1, keepdims=True)


def cascade_gain(a1: Array, a2: Array) -> Array:
    """RMS that white noise of unit power has after radiation and the cascade, for each row of coefficients.

    The last column is the antiresonator.
    """
    radiation = difference_power(_WHOLE_BAND) / len(_WHOLE_BAND)
    power = np.empty(len(a1))
    for start in range(0, len(a1), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        poles, zero = (cascade_power(a1[rows, k], a2[rows, k], _WHOLE_BAND) for k in np.s_[:-1, -1:])
        power[rows] = (poles / zero) @ radiation
    return np.sqrt(power)


def _cascade_branch(
    pitch: PitchTrack, formants: FormantTrack, length: int, rng: np.random.Generator
) -> Array:
    # The source keeps unit power and loudness is applied last, so that ringing does not smear it.
    voice = formants.voice * pitch.voiced
    level = np.hypot(voice, formants.aspiration)
    breath = np.arctan2(formants.aspiration, voice)
    source = np.zeros(length)
    if pitch.voiced.any():
        f0 = np.interp(pitch.times, pitch.times[pitch.voiced], pitch.f0[pitch.voiced])
        source += glide(np.cos(breath), HOP, length) * sources.pulses(glide(f0, HOP, length))
    if breath.any():
        source += glide(np.sin(breath), HOP, length) * sources.noise(length, rng)

    a1, a2 = feedback(
        np.column_stack([formants.glottis[:, 0], formants.frequencies, formants.nasal[:, ::2]]),
        np.column_stack([formants.glottis[:, 1], formants.bandwidths, formants.nasal[:, 1::2]]),
    )
    # The order matters. A moving filter spills a little of its strongest band into the others, so nothing
    # that cuts the bass may come before the glottis, whose bass gain would turn the spill into a thump.
    flow = run_cascade(source, a1[:, :1], a2[:, :1], HOP)
    tract = run_cascade(np.diff(flow, prepend=0), a1[:, 1:-1], a2[:, 1:-1], HOP)
    gain = cascade_gain(a1, a2) * np.prod((1 - a1 - a2)[:, :-1], axis=1)
    return run_antiresonator(tract, a1[:, -1], a2[:, -1], HOP) * glide(level / gain, HOP, length)


def _parallel_power(hz: Array) -> Array:
    a1, a2 = _PARALLEL
    return cascade_power(a1[:, None], a2[:, None], hz) * difference_power(hz) ** 2


def _check(pitch: PitchTrack, formants: FormantTrack, duration: float) -> None:
    if not 1 / RATE <= duration <= MAX_DURATION:
        raise RadarSpeechError(f"Cannot speak for {duration:g} s; give a duration up to {MAX_DURATION} s.")
    if (highest := formants.frequencies.max()) >= RATE / 2:
        raise RadarSpeechError(f"A formant is at {highest:g} Hz; keep formants below {RATE // 2} Hz.")
    low, high = F0_RANGE
    if (outside := pitch.f0[(pitch.f0 < low) | (pitch.f0 > high)]).size:
        raise RadarSpeechError(f"F0 reaches {outside[0]:g} Hz; keep it between {low} and {high} Hz.")
