"""How well each candidate F0 explains each frame, against the frame holding no voice.

The measure is the likelihood ratio of a least-squares fit of harmonics to the whitened spectrum, with a
price on each harmonic used. The price is what keeps half the true F0, which explains as much, from winning.
All scores and prices are natural logarithms of such ratios.
"""

from dataclasses import dataclass

import numpy as np

from radarspeech.dsp.kernels import kernel
from radarspeech.radar.filters import TINY, smooth
from radarspeech.radar.spectra import BAND, BANDWIDTH_HZ, BIN_HZ, Spectra
from radarspeech.signals import FRAME_RATE, Array

STEPS_PER_OCTAVE = 48

_MAX_HARMONICS = 8
_CELLS = (BAND.stop - BAND.start) * BIN_HZ / BANDWIDTH_HZ  # independent values in one spectrum
_LOBE = 4  # bins from a peak to the foot of the window's main lobe
_SLOPE_END = round(160 / BIN_HZ)  # a jaw's Doppler has died away by here

# The rest are fitted: to the fewest wrong frames on 11 recorded throats (TAPS), in simulated scenes of 0 to
# 30 dB. The voicing network has learned their habits, so fit it again after any change.
_SHARPNESS = 28.0  # the weight of a frame's evidence; under `_CELLS`, as frames overlap
_HARMONIC_PRICE = 5.0
_VOICING_PRICE = 4.2
_APERIODIC_SHARE = 0.04  # of the power above the noise: no voice is perfectly periodic
_BURST_SHARE = 0.23  # of a burst of noise, which any comb catches
_LINE_SNR = 9.0  # noise passes this in one bin of 8000
_LINE_CONTRAST = 20.0  # over the feet of its lobe, where those stand out of the noise
_LINE_RANGE = 4e-3  # 24 dB under the strongest, a line is a subharmonic and no fundamental

_FORGETTING_DB_PER_S = 6.0
_QUIET_DB = -8.0  # against the loudest frame nearby; each decibel below it has a price
_QUIET_PRICE_PER_DB = 0.58
_DYNAMIC_RANGE = 2e-4  # what is further below the loudest frame counts as noise

_SURE_SCORE = 3.4  # from here on, a frame counts as a sign of speech nearby
_DOUBT_BONUS = 6.0
_FAINT_SNR = 5.5  # at which the bonus is halved


@dataclass(frozen=True, eq=False)
class Salience:
    """Evidence for each candidate F0.

    Attributes
    ----------
    candidates : ndarray, shape (m,)
        Hertz, `STEPS_PER_OCTAVE` to the octave.
    scores : ndarray, shape (frames, m)
        Above 0, a voice at that F0 is likelier than none.
    loudest : ndarray, shape (frames,)
        The energy of the loudest sustained sound nearby, as a sum over the bins of `Spectra`.
    """

    candidates: Array
    scores: Array
    loudest: Array


def harmonic_salience(spectra: Spectra, *, fmin: float, fmax: float, heard: float = 0.0) -> Salience:
    """Score each frame for each F0 from `fmin` to `fmax` hertz. `heard` is the loudest voice before them."""
    along = _without_motion(spectra)
    energy, tonal, sustained = _energies(along)
    sustained = np.maximum(sustained, np.float32(heard))
    loudest = np.maximum(sustained, tonal)
    whitened = _whiten(along, spectra, loudest)
    total = np.maximum(whitened[BAND].mean(axis=0), 0.7) * _CELLS
    excess = np.maximum(total - _CELLS, 0)
    total += _APERIODIC_SHARE * excess

    candidates = fmin * 2 ** (np.arange(int(STEPS_PER_OCTAVE * np.log2(fmax / fmin)) + 1) / STEPS_PER_OCTAVE)
    residual = np.empty((len(candidates), len(total)), np.float32)
    scratch = np.empty((2, len(total)), np.float32)
    _least_residual(whitened, _prices(along, spectra.noise), total, candidates / BIN_HZ, scratch, residual)
    scores = np.log(np.divide(total - _BURST_SHARE * excess, residual, out=residual), out=residual)
    scores *= _SHARPNESS
    prior = -_VOICING_PRICE - _QUIET_PRICE_PER_DB * np.maximum(0, _QUIET_DB - 10 * np.log10(energy / loudest))
    scores += prior + _benefit_of_doubt(scores.max(axis=0) + prior, excess / _CELLS)
    return Salience(candidates, np.ascontiguousarray(scores.T), sustained)


def loudest_voicing(spectra: Spectra) -> Array:
    """`Salience.loudest` by itself."""
    return _energies(_without_motion(spectra))[2]


def _energies(along: Array) -> tuple[Array, Array, Array]:
    """For each frame: its energy, the tonal part of that, and the most that is sustained nearby."""
    energy = along[BAND].sum(axis=0) + TINY
    tonal = np.minimum(energy, _tonal_energy(along))
    return energy, tonal, _loudest_nearby(np.where(_is_sustained(energy), tonal, TINY))


def _without_motion(spectra: Spectra) -> Array:
    """The spectra less the slope that falls from a peak below any voice: a jaw, a heartbeat, a swing."""
    along, low = spectra.along.copy(), slice(BAND.start, _SLOPE_END)
    falling = along[low] < along[low.start - 1 : low.stop - 1]
    falling[0] = along[low.start - 1] > 0.75 * along[low.start + 1]  # a peak below 48 Hz
    np.copyto(along[low], spectra.noise[low, None], where=np.logical_and.accumulate(falling))
    return along


def _is_sustained(energy: Array) -> Array:
    """Whether a third of a frame's energy is there 30 ms before and 50 ms after, as a knock's is not."""
    padded = np.zeros(len(energy) + 8, energy.dtype)
    padded[3:-5] = energy
    return np.minimum(padded[:-8], padded[8:]) > energy / 3


def _feet(spectra: Array) -> Array:
    """For each bin but those at the ends, the greater of the two where its main lobe would end."""
    return np.maximum(spectra[: -2 * _LOBE], spectra[2 * _LOBE :])


def _tonal_energy(spectra: Array) -> Array:
    """Energy as judged from the clearest peak, so that a click, which has none, does not mute the speech."""
    prominence = spectra[_LOBE:-_LOBE] - 2 * _feet(spectra)
    return 5 * np.maximum(
        prominence[BAND.start - _LOBE :].max(axis=0), TINY
    )  # 5: a lobe's bins, and overtones


def _prices(along: Array, noise: Array) -> Array:
    """The factor on the residual for using each bin as a harmonic.

    A clear line is free, since it is no chance fit. So a weak fundamental is not passed over for its octave.
    """
    noise = noise[_LOBE:-_LOBE, None]
    least = np.maximum(_LINE_CONTRAST * (_feet(along) - 2 * noise), 0) + _LINE_SNR * noise
    np.maximum(least, _LINE_RANGE * along.max(axis=0), out=least)
    prices = np.full(along.shape, np.exp(_HARMONIC_PRICE / _CELLS), np.float32)
    np.copyto(prices[_LOBE:-_LOBE], 1, where=along[_LOBE:-_LOBE] > least)
    return prices


def _loudest_nearby(energy: Array) -> Array:
    """The greatest energy of any frame, each counted less the further away it is."""
    decay = np.arange(len(energy)) * (_FORGETTING_DB_PER_S * np.log(10) / 10 / FRAME_RATE)
    logs = np.log(energy)
    earlier = np.maximum.accumulate(logs + decay) - decay
    later = np.maximum.accumulate((logs - decay)[::-1])[::-1] + decay
    return np.exp(np.maximum(earlier, later)).astype(np.float32)


def _whiten(along: Array, spectra: Spectra, loudest: Array) -> Array:
    """The spectra along the axis in units of the noise, with Doppler blanked."""
    floor = spectra.noise[:, None] + _DYNAMIC_RANGE * loudest
    whitened = along / floor
    if spectra.across is not None:
        # Something passing by makes one sideband, which is as strong across the axis as along it.
        whitened[(spectra.across > 3 * floor) & (spectra.across > 0.25 * spectra.along)] = 1
    return whitened


def _benefit_of_doubt(best: Array, snr: Array) -> Array:
    """A bonus near speech so faint that its weaker frames must be lost in the noise."""
    sure = np.clip((best - _SURE_SCORE) / 4, 0, 1)
    presence, log_snr = smooth(np.c_[sure, sure * np.log1p(snr)], 0.3 * FRAME_RATE).T
    speech_snr = np.expm1(log_snr / (presence + 1e-3))
    return _DOUBT_BONUS * presence / (presence + 0.06) / (1 + speech_snr / _FAINT_SNR)


@kernel
def _least_residual(
    whitened: Array, prices: Array, total: Array, candidates: Array, scratch: Array, best: Array
) -> None:
    """For each candidate (in bins) and frame, the power left by the best number of harmonics, priced."""
    bins, count = whitened.shape
    left, cost = scratch[0], scratch[1]
    for row in range(len(candidates)):
        fundamental, least = candidates[row], best[row]
        for frame in range(count):
            left[frame], cost[frame], least[frame] = total[frame], 1, np.float32(1e30)
        for order in range(1, min(_MAX_HARMONICS, int((bins - 2) / fundamental)) + 1):
            position = order * fundamental
            below, above, price = (
                whitened[int(position)],
                whitened[int(position) + 1],
                prices[int(position + 0.5)],
            )
            # A high harmonic may lie a good part of a bin from the nearest candidate's.
            share, slack = (
                np.float32(position - int(position)),
                np.float32(position * 0.35 / STEPS_PER_OCTAVE),
            )
            low, high = max(share - slack, np.float32(0)), min(share + slack, np.float32(1))
            for frame in range(count):
                rise = above[frame] - below[frame]
                left[frame] -= below[frame] + max(low * rise, high * rise)
                cost[frame] *= price[frame]
                least[frame] = min(
                    least[frame], cost[frame] * max(left[frame], np.float32(0.02) * total[frame])
                )
