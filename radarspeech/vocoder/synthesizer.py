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
from radarspeech.vocoder.branches import CONTROL_STEP, run_cascade, run_parallel
from radarspeech.vocoder.resonators import (
    SPEECH_RATE,
    cascade_power,
    cosines,
    difference_power,
    feedback,
    power_loss,
)
from radarspeech.vocoder.sources import noise_loop

MAX_DURATION = 4 * 3600
F0_RANGE = (20, 2000)
LOUDEST_PEAK = 0.98
FRICATION_BANDWIDTHS = (500, 600, 700, 900, 1100, 1500)
_WHOLE_BAND = (np.arange(256) + 0.5) / 256 * SPEECH_RATE / 2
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
    length = round(duration * SPEECH_RATE)
    times = np.arange(length // CONTROL_STEP + 2) * CONTROL_STEP / SPEECH_RATE
    pitch, formants = pitch.at(times), formants.at(times)
    speech = np.zeros(length)
    _add_cascade(speech, pitch, formants, noise_loop(rng))
    if formants.frication.any():
        gains = formants.frication / np.sqrt(_parallel_power(_WHOLE_BAND).mean(axis=1))
        hiss = np.diff(np.pad(noise_loop(rng), 1, mode="wrap"), 2)  # or the resonators would pass the bass
        run_parallel(speech, gains, hiss, *_PARALLEL)
    speech /= max(1, speech.max() / LOUDEST_PEAK, -speech.min() / LOUDEST_PEAK)
    return Audio(speech, SPEECH_RATE)


def frication_spectra(hz: Array) -> Array:
    """Power density at `hz` from each parallel resonator at level 1; shape (6, len(hz))."""
    return _parallel_power(hz) / _parallel_power(_WHOLE_BAND).mean(axis=1, keepdims=True)


def cascade_gain(a1: Array, a2: Array) -> Array:
    """RMS that white noise of unit power has after radiation and the cascade, for each row of coefficients.

    The last column is the antiresonator.
    """
    radiation = difference_power(_WHOLE_BAND) / len(_WHOLE_BAND)
    return np.sqrt(cascade_power(a1, a2, radiation, *cosines(_WHOLE_BAND)))


def _add_cascade(speech: Array, pitch: PitchTrack, formants: FormantTrack, noise: Array) -> None:
    a1, a2 = feedback(
        np.column_stack([formants.glottis[:, 0], formants.frequencies, formants.nasal[:, ::2]]),
        np.column_stack([formants.glottis[:, 1], formants.bandwidths, formants.nasal[:, 1::2]]),
    )
    voiced = pitch.voiced
    f0 = (
        np.interp(pitch.times, pitch.times[voiced], pitch.f0[voiced])
        if voiced.any()
        else np.ones(len(voiced))
    )
    # The source keeps unit power and loudness is applied last, so that ringing does not smear it.
    level = np.hypot(formants.voice * voiced, formants.aspiration)
    shares = np.column_stack([formants.voice * voiced, formants.aspiration + (level == 0)])
    shares /= np.linalg.norm(shares, axis=1, keepdims=True)
    gain = level / (cascade_gain(a1, a2) * np.prod((1 - a1 - a2)[:, :-1], axis=1))
    run_cascade(speech, np.column_stack([f0, shares, gain]), noise, a1, a2)


def _parallel_power(hz: Array) -> Array:
    a1, a2 = _PARALLEL
    return difference_power(hz) ** 2 / power_loss.py_func(a1[:, None], a2[:, None], *cosines(hz))


def _check(pitch: PitchTrack, formants: FormantTrack, duration: float) -> None:
    if not 1 / SPEECH_RATE <= duration <= MAX_DURATION:
        raise RadarSpeechError(f"Cannot speak for {duration:g} s; give a duration up to {MAX_DURATION} s.")
    if (highest := formants.frequencies.max()) >= SPEECH_RATE / 2:
        raise RadarSpeechError(f"A formant is at {highest:g} Hz; keep formants below {SPEECH_RATE // 2} Hz.")
    low, high = F0_RANGE
    if (outside := pitch.f0[(pitch.f0 < low) | (pitch.f0 > high)]).size:
        raise RadarSpeechError(f"F0 reaches {outside[0]:g} Hz; keep it between {low} and {high} Hz.")
