"""Measurements of a recording chain, from which `diagnose` draws its conclusions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from radarspeech.radar.decimation import BASEBAND_RATE
from radarspeech.radar.filters import TINY, power
from radarspeech.radar.spectra import Spectra
from radarspeech.signals import Array, Capture


def noise_power(vibration: Array) -> float:
    """The power of the noise below 1 kHz, in all the channels of a demodulated signal."""
    channels = 2 if np.iscomplexobj(vibration) else 1
    return channels * float(Spectra.of(vibration).noise_density.mean()) * BASEBAND_RATE / 2


def noise_swing_db(capture: Capture) -> float:
    """How far the noise above the voice band moves over time. 0 if the rate is too low to show that band."""
    width = round(0.1 * capture.rate)
    if capture.rate < 4000 or len(capture.samples) < 10 * width:
        return 0.0
    windows = sliding_window_view(capture.samples, width)[:: max(width, len(capture.samples) // 600)]
    hertz = np.abs(np.fft.fftfreq(width, 1 / capture.rate))
    above = (hertz > min(2000, 0.3 * capture.rate)) & (hertz < min(6000, 0.45 * capture.rate))
    floors = np.median(power(np.fft.fft(windows * np.blackman(width))[:, above]), axis=1)
    low, high = np.quantile(floors, [0.05, 0.95])
    return float(10 * np.log10(high / low)) if low else 0.0


def count_jumps(capture: Capture) -> int:
    """The number of steps far beyond both the noise and the steps just around them."""
    width = max(round(0.01 * capture.rate), 100)
    bends = np.abs(np.diff(capture.samples, 2))
    pieces = bends[: len(bends) // width * width].reshape(-1, width)
    if not len(pieces):
        return 0
    return int(np.sum(pieces.max(axis=1) > 8 * np.maximum(pieces.mean(axis=1), bends.mean())))


def covariance_of_turns(baseband: Array) -> Array | None:
    """The covariance of I and Q where motion turns the phasor quickly, which AC coupling does not bend.

    Returns shape (2, 2), or None if the target never moves that much.
    """
    width = BASEBAND_RATE // 2
    if len(baseband) < width:
        return None
    taper = np.hanning(width)
    windows = sliding_window_view(baseband, width)[:: width // 4]
    windows = (windows - (windows @ taper / taper.sum())[:, None]) * taper
    spectra = power(np.fft.fft(windows))
    # A phasor that turns has one sideband, and only imbalance gives it an image. The first bins are too slow.
    up, down = spectra[:, 3 : width // 2].sum(axis=1), spectra[:, : width // 2 : -1][:, 2:].sum(axis=1)
    turning = np.maximum(up, down) > np.maximum(4 * np.minimum(up, down), 0.7 * spectra.sum(axis=1))
    if turning.sum() < 4:
        return None
    pairs = np.stack([windows[turning].real, windows[turning].imag], axis=1)
    covariances = pairs @ pairs.transpose(0, 2, 1)
    return np.median(covariances / (np.trace(covariances, axis1=1, axis2=2)[:, None, None] + TINY), axis=0)
