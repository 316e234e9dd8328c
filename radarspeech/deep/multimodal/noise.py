"""What a microphone would have heard in a crowd: the baseline that the sensors have to beat."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import signal

from radarspeech.deep.arguments import as_audio, as_sounds
from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.signals import Array, Audio

TALKERS = 6
RT60 = 1.2
WHITE_SHARE = 0.2  # of the noise's power
BAND = 300, 3400
COMPRESSION = 4
CLIPPING = 3  # times the RMS
BURSTS_PER_SECOND, BURST_SECONDS = 2, 0.005


def add_babble(speech: Audio, *, others: Sequence[Audio], snr: float, rng: np.random.Generator) -> Audio:
    """Mix in six voices drawn from `others`. `snr` is in decibels, by power over the whole of `speech`."""
    return Audio(_mixed(speech.samples, _babble(speech, others, rng), snr), speech.rate)


def degrade(
    speech: Audio | str | Path,
    *,
    others: Sequence[Audio | str | Path],
    snr: float = -8,
    rng: np.random.Generator | int,
) -> Audio:
    """Apply the multimodal paper's noise baseline.

    In order: reverberation, babble and white noise, a telephone's band, compression, clipping and bursts.
    The paper fixes only the reverberation time and the SNR.

    Parameters
    ----------
    speech : Audio, or str or Path
        The clean sound, or its file.
    others : sequence of Audio, or of str or Path
        Recordings from which the six voices of the babble are drawn.
    snr : float
        Decibels, by power over the whole of `speech`.
    rng : numpy.random.Generator or int
        A generator, or a seed.

    Returns
    -------
    Audio
        At 16 kHz, and as long as `speech`.

    Examples
    --------
    >>> from radarspeech import deep
    >>> clean = rs.read_audio("data_samples/test/take09.mic.wav")
    >>> noisy = deep.degrade(clean, others=["data_samples/test/take10.mic.wav"], rng=0)
    >>> rs.intelligibility(noisy, clean)[0] < 0.6
    True
    """
    require_numbers(snr=snr)
    require_type("rng", rng, np.random.Generator, int, np.integer)
    rng, voices = np.random.default_rng(rng), as_sounds("others", others)
    speech = as_audio("speech", speech).resampled(16_000)
    rate, length = speech.rate, len(speech.samples)
    tail = rng.standard_normal(round(RT60 * rate)) * np.logspace(0, -3, round(RT60 * rate))
    room = np.r_[1, tail / np.linalg.norm(tail)]  # as much reverberant energy as direct
    noise = np.sqrt(1 - WHITE_SHARE) * _babble(speech, voices, rng) + np.sqrt(WHITE_SHARE) * rng.normal(
        size=length
    )
    heard = _mixed(signal.fftconvolve(speech.samples, room)[:length], noise, snr)
    heard = signal.sosfilt(signal.butter(4, BAND, "band", fs=rate, output="sos"), heard)
    level = np.sqrt(signal.sosfilt(signal.butter(1, 20, fs=rate, output="sos"), heard**2))
    heard *= np.maximum(level / _rms(heard), 1) ** (1 / COMPRESSION - 1)
    heard = np.clip(heard / (CLIPPING * _rms(heard)), -1, 1)
    for start in rng.integers(length, size=rng.poisson(BURSTS_PER_SECOND * speech.duration)):
        burst = heard[start : start + round(BURST_SECONDS * rate)]
        burst += rng.uniform(-1, 1, len(burst))
    return Audio(heard, rate).normalized()


def _babble(like: Audio, others: Sequence[Audio], rng: np.random.Generator) -> Array:
    if not others:
        raise RadarSpeechError("Babble is made of other recordings; give some.")
    total = np.zeros(len(like.samples))
    for number in rng.integers(len(others), size=TALKERS):
        voice = others[number].resampled(like.rate).samples
        total += np.resize(np.roll(voice, rng.integers(len(voice))), len(total)) / _rms(voice)
    return total / _rms(total)


def _mixed(speech: Array, noise: Array, snr: float) -> Array:
    return speech + noise * (_rms(speech) / _rms(noise) * 10 ** (-snr / 20))


def _rms(samples: Array) -> float:
    return float(np.sqrt(np.mean(samples**2))) or 1.0
