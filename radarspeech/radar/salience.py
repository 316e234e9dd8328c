"""How well each candidate F0 explains each frame, against the frame holding no voice.

The measure is the likelihood ratio of a least-squares fit of harmonics to the whitened spectrum, with a
price on each harmonic used. The price is what keeps half the true F0, which explains as much, from winning.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view

from radarspeech.radar.decimation import HOP, RATE
from radarspeech.radar.filters import TINY, frames, hann, power
from radarspeech.signals import FRAME_RATE, Array

STEPS_PER_OCTAVE = 48

_FFT_SIZE = 256
_BIN_HZ = RATE / _FFT_SIZE
_BAND = slice(round(45 / _BIN_HZ), round(880 / _BIN_HZ))
_MAX_HARMONICS = 8
P = dict(
    width=100,
    price=5,
    eps=0.036,
    kappa=0.55,
    thr=1.2,
    quiet=0.15,
    qslope=2.9,
    dop=3.0,
    dopr=0.25,
    range=0.01,
    cells=28,
    cap=12.0,
)


@dataclass(frozen=True, eq=False)
class Salience:
    """Evidence for each candidate F0.

    Attributes
    ----------
    candidates : ndarray, shape (m,)
        Hertz, `STEPS_PER_OCTAVE` to the octave.
    scores : ndarray, shape (frames, m)
        Log-likelihood ratios: above 0 a voice at that F0 is likelier than none.
    noise : ndarray, shape (bins,)
        Noise power per hertz, at even steps from 0 to half the baseband's rate.
    """

    candidates: Array
    scores: Array
    noise: Array


def harmonic_salience(vibration: Array, *, fmin: float, fmax: float) -> Salience:
    """Score the frames of a vibration, shape (n,), whose imaginary part, if any, lies across its axis."""
    window = hann(int(P["width"]))
    bandwidth = RATE * float(window @ window)
    along = _spectrogram(vibration.real, window)
    across = _spectrogram(vibration.imag, window) if np.iscomplexobj(vibration) else None
    noise = _noise_floor(along, across)
    floor = noise + np.float32(P["range"]) * along.mean(axis=0).max()
    whitened = along / floor
    if across is not None:
        # Doppler has one sideband, so it is as strong across the axis as along it.
        doppler = (across > P["dop"] * floor) & (across > P["dopr"] * along)
        whitened[doppler] = 1

    candidates = fmin * 2 ** (np.arange(int(STEPS_PER_OCTAVE * np.log2(fmax / fmin)) + 1) / STEPS_PER_OCTAVE)
    cells = (_BAND.stop - _BAND.start) * _BIN_HZ / bandwidth  # independent values in one spectrum
    total = np.maximum(whitened[:, _BAND].mean(axis=1), P.get("mint", 0.7)) * np.float32(cells)
    excess = np.maximum(total - cells, 0)
    unexplained = _least_residual(
        np.ascontiguousarray(whitened.T),
        total + P["eps"] * excess,
        candidates / _BIN_HZ,
        np.exp(P["price"] / cells),
    )
    # A burst of noise also stands above the floor, and any comb catches a part of it.
    unvoiced = total + P["eps"] * excess - P["kappa"] * excess
    scores = P["cells"] * np.log(unvoiced / unexplained).T
    scores -= (P["thr"] + _quietness(along[:, _BAND].sum(axis=1)))[:, None]
    return Salience(candidates, np.ascontiguousarray(scores, np.float32), 2 * noise / bandwidth)


def _spectrogram(signal: Array, window: Array) -> Array:
    return power(np.fft.rfft(frames(signal, width=len(window), hop=HOP) * window, _FFT_SIZE))


def _noise_floor(along: Array, across: Array | None) -> Array:
    """Mean noise power in each bin. It must not take a vowel held throughout for noise."""
    share = 0.2
    sample = (along if across is None else across)[:: 1 + len(along) // 400]
    quiet = np.quantile(sample, share, axis=0) / -np.log(1 - share)  # noise power is exponential
    neighbours = sliding_window_view(np.pad(quiet[_BAND], 12, "reflect"), 25)
    floor = np.quantile(neighbours, 0.3 if across is None else 0.5, axis=1)
    return (np.pad(floor, (_BAND.start, len(quiet) - _BAND.stop), "edge") + TINY).astype(np.float32)


def _quietness(energy: Array) -> Array:
    """A penalty for frames far below the loudest of the seconds around them."""
    reach = 3 * FRAME_RATE
    seconds = np.maximum.reduceat(energy, np.arange(0, len(energy), FRAME_RATE))
    loudest = sliding_window_view(np.pad(seconds, reach // FRAME_RATE), 2 * reach // FRAME_RATE + 1).max(
        axis=1
    )
    ratio = (energy + TINY) / (np.repeat(loudest, FRAME_RATE)[: len(energy)] + TINY)
    return P["qslope"] * np.maximum(0, np.log(P["quiet"] ** 2 / ratio))


@njit(cache=True, fastmath=True, nogil=True)
def _least_residual(whitened: Array, total: Array, candidates: Array, price: float) -> Array:
    """For each candidate (in bins) and frame, the power left by the best number of harmonics, priced."""
    count = whitened.shape[1]
    best = np.full((len(candidates), count), np.inf, np.float32)
    left = np.empty(count, np.float32)
    for row, fundamental in enumerate(candidates):
        left[:] = total
        for order in range(1, _MAX_HARMONICS + 1):
            position = order * fundamental
            if position >= _BAND_STOP:
                break
            below, above = whitened[int(position)], whitened[int(position) + 1]
            share, cost = np.float32(position % 1), np.float32(price**order)
            for frame in range(count):
                left[frame] -= below[frame] + share * (above[frame] - below[frame])
                best[row, frame] = min(
                    best[row, frame], cost * max(left[frame], np.float32(0.02) * total[frame])
                )
    return best


_BAND_STOP = _BAND.stop
