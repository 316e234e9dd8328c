"""VMD whose centre frequencies follow a track: the fine F0 and the level of the voice.

Plain VMD gives each mode one centre frequency, while a voice glides. Here mode k is centred on k times a
coarse F0 track. VMD's update, the Wiener filter 1 / (1 + alpha (f - centre)^2) on what the other modes
leave, becomes a low-pass filter on the mode's complex envelope, and its centroid step corrects the track.
"""

import numpy as np
from numba import njit

from radarspeech.radar.decimation import HOP, RATE
from radarspeech.radar.filters import TINY, lowpass_in_place, power, smooth
from radarspeech.signals import Array

_MODES = 4
_STRIDE = 10  # envelopes are read every 5 ms
P = dict(bw=30.0, sig=0.01, rounds=2, pre=2.0, sweeps=2)


def refine(vibration: Array, coarse: Array, noise: Array) -> tuple[Array, Array]:
    """Measure the harmonics along a track.

    Parameters
    ----------
    vibration : ndarray, shape (n,)
    coarse : ndarray, shape (frames,)
        F0 in hertz, with no gaps.
    noise : ndarray, shape (bins,)
        Noise power per hertz, as in `Salience`.

    Returns
    -------
    f0, level : ndarray, shape (frames,)
        Hertz, and the RMS of the harmonics less that of the noise in their bands.
    """
    orders = np.arange(1, _MODES + 1, dtype=np.float32)
    pole = np.float32(np.exp(-2 * np.pi * P["bw"] / RATE))
    f0 = smooth(coarse, P["pre"]) / smooth(np.ones_like(coarse), P["pre"])
    per_frame = HOP // _STRIDE
    padded = np.zeros(len(coarse) * HOP, np.float32)
    padded[: len(vibration)] = vibration
    density = np.interp(np.outer(f0, orders), np.linspace(0, RATE / 2, len(noise)), noise)
    noise_power = density * np.pi / 2 * P["bw"]
    for _ in range(int(P["rounds"])):
        envelopes = _envelopes(padded, f0.astype(float), pole, int(P["sweeps"]))[::_STRIDE]
        lags = np.zeros_like(envelopes)
        lags[1:] = envelopes[1:] * envelopes[:-1].conj()
        lags[:-1] += lags[1:].copy()
        lags = smooth(lags, P["sig"] * RATE / _STRIDE)[::per_frame] / 4
        strength = np.abs(lags)
        weights = (
            strength**2
            / (strength + 2 * noise_power + TINY)
            / (noise_power + 1e-3 * strength.sum(axis=1, keepdims=True) + TINY)
        )
        f0 = f0 + (weights * np.angle(lags)) @ orders / (
            weights @ orders**2 + P.get("prior", 0.5)
        ) * RATE / _STRIDE / (2 * np.pi)
    powers = smooth(power(envelopes) / 2, 0.005 * RATE / _STRIDE)[::per_frame]
    return f0, np.sqrt(np.maximum(powers - 2 * noise_power, 0).sum(axis=1))


@njit(cache=True, fastmath=True, nogil=True)
def _envelopes(vibration: Array, f0: Array, pole: np.float32, sweeps: int) -> Array:
    """Complex envelope of each mode, shape (n, modes)."""
    length = len(vibration)
    carriers = np.zeros((length, _MODES), np.complex64)
    phasor = 1 + 0j
    for frame in range(len(f0)):
        hertz, later = f0[frame], f0[min(frame + 1, len(f0) - 1)]
        glide = (later - hertz) / HOP
        step, bend = np.exp(2j * np.pi * (hertz + glide / 2) / RATE), np.exp(2j * np.pi * glide / RATE)
        for n in range(frame * HOP, (frame + 1) * HOP):
            carrier = phasor
            for mode in range(min(_MODES, int(0.47 * RATE / max(hertz, 1.0)))):
                carriers[n, mode] = carrier
                carrier *= phasor
            phasor *= step
            step *= bend

    envelopes = np.zeros((length, _MODES), np.complex64)
    for _ in range(sweeps):
        for n in range(length):
            residual = vibration[n]
            for mode in range(_MODES):
                residual -= (envelopes[n, mode] * carriers[n, mode]).real
            for mode in range(_MODES):
                envelopes[n, mode] += (residual + residual) * carriers[n, mode].conjugate()
        lowpass_in_place(envelopes.view(np.float32), pole)
    return envelopes
