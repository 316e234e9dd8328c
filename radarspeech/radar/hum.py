"""Measuring mains hum and other steady lines, and subtracting them.

Hum lies among the F0 values of men, so a notch would erase the voice. Instead each harmonic is fitted as a
line of steady amplitude that follows one slowly wandering mains phase. A frame counts for as much as it is
free of anything else, so the fit rests on the pauses and on the harmonics that the voice is not crossing.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from radarspeech.dsp.kernels import kernel
from radarspeech.radar.decimation import BASEBAND_RATE
from radarspeech.radar.filters import TINY, fast_length, hann, lower_quantile, phasor, power, smooth, windows
from radarspeech.signals import Array

_WIDTH = 120
_HOP = _WIDTH // 2
_PER_SECOND = BASEBAND_RATE / _HOP
_PERIODS = 3  # a Hann window of whole mains periods is blind to the neighbouring harmonics
_TOP_HZ = 920
_OFFSETS_HZ = np.linspace(-0.8, 0.8, 81)
_MAX_OTHER_LINES = 8
_AMPLITUDE_S = 4.0  # over which a line's amplitude is averaged
_PHASE_S = 0.12
_SWELL_S = 0.08
_BEAT_S = 0.25
_TREND_S = 0.7  # of the phase, from which it is carried on beyond the end


@dataclass(frozen=True, eq=False)
class Hum:
    """The steady interference in a stretch of baseband.

    Attributes
    ----------
    mains_hz : float or None
        The frequency of the mains, if it is a noticeable part of the whole.
    other_hz : tuple of float
        Steady lines that are no harmonic of it.
    samples : ndarray, shape (n,)
        The waveform of them all.
    """

    mains_hz: float | None
    other_hz: tuple[float, ...]
    samples: Array


def find_hum(band: Array, *, ahead: int = 0) -> Hum:
    """Fit 50 or 60 Hz hum and other steady lines to a real or complex voice band, shape (n,).

    Their waveform runs on for `ahead` samples.
    """
    if len(band) < 2 * _WIDTH:
        return Hum(None, (), np.zeros(len(band) + ahead, band.dtype))
    pieces = np.ascontiguousarray(windows(band, width=_WIDTH, hop=_HOP), np.complex64)
    banks = {hz: _lines(pieces, hz, _TOP_HZ // hz, _PERIODS * BASEBAND_RATE / hz) for hz in (50, 60)}
    (_, offset), mains = max((_best_offset(lines), hz) for hz, lines in banks.items())
    floor = float(np.median(lower_quantile(power(banks[mains]).sum(axis=0), 0.3)))
    phase, amplitudes = _fit(banks[mains], floor, offset=offset, mains=True)
    samples = _waveform(band, mains, phase, amplitudes, ahead)
    mains_hz = mains + (phase[-1] - phase[0]) * _PER_SECOND / (2 * np.pi * (len(phase) - 1))

    mains_power, others = np.vdot(samples, samples).real, []
    for hertz in _persistent_peaks(band - samples[: len(band)]):
        pieces = windows(band - samples[: len(band)], width=_WIDTH, hop=_HOP)
        phase, amplitudes = _fit(_lines(pieces, hertz, 1, _WIDTH), floor, offset=0, mains=False)
        if not amplitudes.any():
            break  # it is a held vowel, and the weaker peaks are its harmonics
        samples += _waveform(band, hertz, phase, amplitudes, ahead)
        others.append(hertz)
    is_noticeable = mains_power > 0.09 * np.vdot(samples, samples).real
    return Hum(float(mains_hz) if is_noticeable else None, tuple(others), samples)


def _lines(pieces: Array, hertz: float, count: int, span: float) -> Array:
    """Complex amplitude of each harmonic, shape (2 sidebands, frames, lines), both turning one way."""
    basis, carrier = _basis(hertz, count, span, len(pieces))
    return np.array([pieces @ basis, (pieces @ basis.conj()).conj()]) * carrier


@lru_cache(maxsize=8)
def _basis(hertz: float, count: int, span: float, length: int) -> tuple[Array, Array]:
    """The windowed phasors of the harmonics, shape (_WIDTH, lines), and their turn to each frame's start."""
    radians, harmonics = -2 * np.pi / BASEBAND_RATE, hertz * np.arange(1, count + 1)
    basis = hann(_WIDTH, span=span)[:, None] * phasor(radians * np.outer(np.arange(_WIDTH), harmonics))
    return basis, phasor(radians * (np.outer(np.arange(length) * _HOP, harmonics) % BASEBAND_RATE))


def _best_offset(lines: Array) -> tuple[float, float]:
    """How well the harmonics keep their phase, and at what offset in hertz from the rated frequency."""
    unit = (lines * (1 / np.sqrt(power(lines).sum(axis=0) + TINY))).mT
    count = lines.shape[1]
    lags = tuple(lag for lag in (2, 3, 5, 8) if lag < count)
    turns = np.array(
        [np.vecdot(unit[..., :-lag], unit[..., lag:]).sum(axis=0) / (count - lag) for lag in lags]
    )
    scores = (_offset_turns(lags, lines.shape[2]) @ (turns * np.abs(turns)).ravel()).real
    return float(scores.max()), float(_OFFSETS_HZ[scores.argmax()])


@lru_cache(maxsize=8)
def _offset_turns(lags: tuple[int, ...], count: int) -> Array:
    """What undoes each offset's turn of each harmonic over each lag, shape (offsets, lags * lines)."""
    return phasor(-2 * np.pi / _PER_SECOND * np.outer(_OFFSETS_HZ, np.outer(lags, np.arange(1, count + 1))))


def _orders(lines: Array) -> Array:
    return np.arange(1, lines.shape[2] + 1, dtype=np.float32)


def _persistent_peaks(band: Array) -> list[float]:
    """Frequencies that stand out of the spectrum even in the quietest frames, strongest first."""
    width = 200
    if len(band) < BASEBAND_RATE:
        return []
    spectra = power(
        np.fft.fft(windows(band, width=width, hop=max(width // 2, len(band) // 150)) * hann(width))
    )
    quiet = lower_quantile((spectra + np.roll(spectra[:, ::-1], 1, axis=1))[:, : width // 2], 0.15)
    around = windows(np.concatenate([quiet[7:0:-1], quiet, quiet[-2:-9:-1]]), width=15)
    bins = np.flatnonzero(
        (quiet == around[:, 5:10].max(axis=1)) & (quiet > 5 * lower_quantile(around.T, 0.5))
    )
    bins = bins[bins * BASEBAND_RATE / width < _TOP_HZ]
    if not len(bins):
        return []
    size = fast_length(2 * len(band))
    fine, peaks = np.fft.fft(band, size), []
    for centre in bins[np.argsort(-quiet[bins])[:_MAX_OTHER_LINES]]:
        near = np.arange(max((centre - 1) * size // width, 0) + 1, (centre + 1) * size // width)
        peak = near[np.maximum(power(fine[near]), power(fine[-near])).argmax()]
        peaks.append(float(peak * BASEBAND_RATE / size))
    return peaks


def _fit(lines: Array, floor: float, *, offset: float, mains: bool) -> tuple[Array, Array]:
    """The fundamental's phase in each frame, and the amplitudes that ride on it, shaped like `lines`."""
    phase, weights = _lock(lines, offset)
    locked = lines * phasor(-np.outer(phase, _orders(lines)))
    # All the lines may swell together, as when a cable is touched or the input's gain moves.
    swell = np.ones((len(phase), 1), np.float32)
    for _ in range(2):
        amplitudes = _average(locked, weights, _AMPLITUDE_S, swell)
        pull = ((locked - amplitudes) * amplitudes.conj()).real
        change = 1 + _least_squares(pull, power(amplitudes), weights, _SWELL_S, doubt=1)[:, None]
        swell, amplitudes = swell * change, amplitudes * change

    residual = locked - amplitudes
    strength = power(amplitudes).sum(axis=0) + TINY
    variance = 2 / (smooth(weights, _AMPLITUDE_S * _PER_SECOND) * _AMPLITUDE_S * _PER_SECOND)
    amplitudes *= np.maximum(0, 1 - variance / strength)  # drops the lines that are lost in noise
    # A line that holds a vowel may hide hum as well, though no more than the lines that are surely hum.
    typical = strength.mean(axis=0)
    is_hum = _is_hum(residual, amplitudes, typical, floor, mains=mains)
    return phase, amplitudes * np.minimum(1, np.sqrt(2 * typical.max(where=is_hum, initial=0) / typical))


def _lock(lines: Array, offset: float) -> tuple[Array, Array]:
    """Follow the frequency, then the phase against ever longer averages. Return that phase, and weights."""
    orders = _orders(lines)
    weights = _weights(lines)
    phase = 2 * np.pi * offset * np.arange(lines.shape[1]) / _PER_SECOND
    brief = _average(lines * phasor(-np.outer(phase, orders)), weights, 0.1)
    sure = weights * (weights * power(brief).sum(axis=0)) ** 2
    sure[0] = 0
    phase += np.cumsum(_lead(brief, np.roll(brief, 1, axis=1), sure, 0.2), dtype=float)
    for seconds in (0.2, 0.4, _AMPLITUDE_S):
        locked = lines * phasor(-np.outer(phase, orders))
        amplitudes = _average(locked, weights, seconds)
        if seconds < _AMPLITUDE_S:
            weights = _weights(locked - amplitudes)
        phase += _lead(locked, amplitudes, weights, _PHASE_S)
    return phase, weights


def _is_hum(residual: Array, amplitudes: Array, strength: Array, floor: float, *, mains: bool) -> Array:
    """Which lines are hum, by what is left of each when it is taken away.

    Hum leaves noise, speech that comes and goes, or the beat of a voice beside it. A held vowel is a line
    too, but it turns with the body, which leaves a slow remainder, and its flutter moves only its phase.
    """
    left = power(residual).sum(axis=0)
    quietest = lower_quantile(left, 0.1)
    is_quiet = quietest < 1.8 * floor + 1e-4 * strength
    slow = (residual[:, 2:] * residual[:, :-2].conj()).real.sum(axis=0).mean(axis=0)
    turns = slow > 0.3 * left.mean(axis=0) + 1e-3 * strength
    against = (residual * amplitudes.conj()).sum(axis=0)  # real where the size moves, imaginary for the phase
    in_size, in_phase = np.square(against.real), np.square(against.imag)
    flutters = lower_quantile(in_phase - 4 * in_size, 0.5) > (floor + 1e-3 * strength) * strength
    total = (in_size + in_phase).sum(axis=0)
    steady = power(smooth(against, _BEAT_S * _PER_SECOND)).sum(axis=0)
    beats = (in_size.sum(axis=0) > 0.35 * total) & (steady < 0.25 * total)
    is_hum = (is_quiet & ~turns & ~flutters) | (mains & beats & (quietest > 5 * floor + 0.005 * strength))
    is_hum[0] |= mains and quietest[0] < 0.05 * strength[0]  # nobody holds a creak as steady as the mains
    return is_hum


def _weights(residual: Array) -> Array:
    """The inverse of the power of whatever else is at each line, shape (frames, lines)."""
    disturbance = power(residual).sum(axis=0)
    least = 0.03 * disturbance.mean(axis=0) + 1e-5 * disturbance.mean() + TINY  # so that no frame rules alone
    return 1 / (smooth(disturbance, 1.2) + least)


def _average(lines: Array, weights: Array, seconds: float, swell: Array | float = 1.0) -> Array:
    """The weighted running mean of lines that are known to grow and shrink by `swell`."""
    weights, count = weights * swell, weights.shape[1]
    sums = smooth(np.concatenate([*(lines * weights), weights * swell], axis=1), seconds * _PER_SECOND)
    scale = swell / (sums[:, -count:].real + TINY)
    return np.array([sums[:, :count], sums[:, count:-count]]) * scale


def _lead(lines: Array, expected: Array, weights: Array, seconds: float) -> Array:
    """The angle by which the fundamental is ahead of `expected`, in each frame."""
    orders = _orders(lines)
    return _least_squares(
        (lines * expected.conj()).imag * orders, power(expected) * orders**2, weights, seconds, doubt=0.1
    )


def _least_squares(pull: Array, stiffness: Array, weights: Array, seconds: float, *, doubt: float) -> Array:
    """One value a frame that fits all the lines over those seconds, drawn to 0 where they say little."""
    sums = np.vecdot(np.array([pull[0] + pull[1], stiffness[0] + stiffness[1]]), weights).T
    pulled, held = smooth(sums, seconds * _PER_SECOND).T
    return pulled / (held + doubt)


def _waveform(band: Array, hertz: float, phase: Array, amplitudes: Array, ahead: int) -> Array:
    """The samples of the lines. The first frame and the last are carried on to the ends."""
    phase = 2 * np.pi * hertz * np.arange(1, len(phase) + 1) / _PER_SECOND + phase
    hops = np.arange(-(-(len(band) + ahead) // _HOP)) - 1
    frames = np.clip(hops, 0, len(phase) - 2)
    advances = np.diff(phase)[frames]
    reach = min(len(phase) - 1, round(_TREND_S * _PER_SECOND))
    advances[hops >= len(phase) - 1] = (phase[-1] - phase[-1 - reach]) / reach
    angles = np.cumsum(advances) - advances + (phase[0] - advances[0])
    starts, steps = np.exp(1j * np.array([angles, advances / _HOP]))
    hum = np.empty((len(hops), _HOP), np.complex64)
    amplitudes = np.ascontiguousarray(amplitudes[:, frames], np.complex64)
    _sum_harmonics(starts, steps, amplitudes, np.empty((3, _HOP), np.complex64), hum)
    samples = hum.ravel()[: len(band) + ahead]
    return samples if np.iscomplexobj(band) else samples.real


@kernel
def _sum_harmonics(starts: Array, steps: Array, amplitudes: Array, scratch: Array, hum: Array) -> None:
    """Fill each hop of `hum`, by Horner's rule in the fundamental's phasor."""
    turns, upper, lower = scratch[0], scratch[1], scratch[2]
    for hop in range(len(hum)):
        turn = starts[hop]
        for n in range(_HOP):
            turns[n], upper[n], lower[n] = turn, 0, 0
            turn *= steps[hop]
        for order in range(amplitudes.shape[2] - 1, -1, -1):
            above, below = amplitudes[0, hop, order], amplitudes[1, hop, order]
            for n in range(_HOP):
                upper[n] = (upper[n] + above) * turns[n]
                lower[n] = (lower[n] + below) * turns[n]
        for n in range(_HOP):
            hum[hop, n] = upper[n] + lower[n].conjugate()
