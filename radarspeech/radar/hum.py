"""Measuring mains hum and other steady lines, and subtracting them.

Hum lies among the F0 values of men, so a notch would erase the voice. Instead each harmonic is fitted as a
line of steady amplitude that follows one slowly wandering mains phase. A frame counts for as much as it is
free of anything else, so the fit rests on the pauses and on the harmonics that the voice is not crossing.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from radarspeech.dsp.compiling import compiled
from radarspeech.radar.decimation import BASEBAND_RATE
from radarspeech.radar.filters import TINY, fast_length, hann, lower_quantile, phasor, power, smooth
from radarspeech.signals import Array

_WIDTH = 120
_HOP = _WIDTH // 2
_PER_SECOND = BASEBAND_RATE / _HOP
_PERIODS = 3  # a Hann window of whole mains periods is blind to the neighbouring harmonics
_TOP_HZ = 920
_MAX_OFFSET_HZ = 0.8
_MAX_OTHER_LINES = 8
_AMPLITUDE_S = 4.0  # over which a line's amplitude is averaged
_PHASE_S = 0.12
_SWELL_S = 0.08
_BEAT_S = 0.25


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


def find_hum(band: Array) -> Hum:
    """Fit 50 or 60 Hz hum and other steady lines to a real or complex voice band, shape (n,)."""
    if len(band) < 2 * _WIDTH:
        return Hum(None, (), np.zeros_like(band))
    banks = {
        hz: _lines(band, hz * np.arange(1, _TOP_HZ // hz + 1), _PERIODS * BASEBAND_RATE / hz)
        for hz in (50, 60)
    }
    (_, offset), mains = max((_best_offset(lines), hz) for hz, lines in banks.items())
    floor = float(np.median(lower_quantile(power(banks[mains]).sum(axis=0), 0.3)))
    phase, amplitudes = _fit(banks[mains], floor, offset=offset, mains=True)
    samples = _waveform(band, mains, phase, amplitudes)
    mains_hz = mains + (phase[-1] - phase[0]) * _PER_SECOND / (2 * np.pi * (len(phase) - 1))

    mains_size, others = samples.std(), []
    for hertz in _persistent_peaks(band - samples):
        phase, amplitudes = _fit(
            _lines(band - samples, np.array([hertz]), _WIDTH), floor, offset=0, mains=False
        )
        if not amplitudes.any():
            break  # it is a held vowel, and the weaker peaks are its harmonics
        samples += _waveform(band, hertz, phase, amplitudes)
        others.append(hertz)
    return Hum(float(mains_hz) if mains_size > 0.3 * samples.std() else None, tuple(others), samples)


def _lines(band: Array, hertz: Array, span: float) -> Array:
    """Complex amplitude at each frequency, shape (2 sidebands, frames, lines), both turning one way."""
    radians = -2 * np.pi / BASEBAND_RATE
    basis = hann(_WIDTH, span=span)[:, None] * phasor(radians * np.outer(np.arange(_WIDTH), hertz))
    windows = np.ascontiguousarray(sliding_window_view(band, _WIDTH)[::_HOP], np.complex64)
    carrier = phasor(radians * (np.outer(np.arange(len(windows)) * _HOP, hertz) % BASEBAND_RATE))
    return np.array([windows @ basis, (windows @ basis.conj()).conj()]) * carrier


def _best_offset(lines: Array) -> tuple[float, float]:
    """How well the harmonics keep their phase, and at what offset in hertz from the rated frequency."""
    unit = lines * (1 / np.sqrt(power(lines).sum(axis=0) + TINY))
    lags = np.array([lag for lag in (2, 3, 5, 8) if lag < lines.shape[1]])
    turns = np.array([(unit[:, lag:] * unit[:, :-lag].conj()).sum(axis=0).mean(axis=0) for lag in lags])
    offsets = np.linspace(-_MAX_OFFSET_HZ, _MAX_OFFSET_HZ, 81)
    cycles = np.outer(offsets, np.outer(lags / _PER_SECOND, _orders(lines)))
    scores = (phasor(-2 * np.pi * cycles) @ (turns * np.abs(turns)).ravel()).real
    return float(scores.max()), float(offsets[scores.argmax()])


def _orders(lines: Array) -> Array:
    return np.arange(1, lines.shape[2] + 1, dtype=np.float32)


def _persistent_peaks(band: Array) -> list[float]:
    """Frequencies that stand out of the spectrum even in the quietest frames, strongest first."""
    width = 200
    if len(band) < BASEBAND_RATE:
        return []
    windows = sliding_window_view(band, width)[:: max(width // 2, len(band) // 150)]
    spectra = power(np.fft.fft(windows * hann(width)))
    quiet = lower_quantile((spectra + np.roll(spectra[:, ::-1], 1, axis=1))[:, : width // 2], 0.15)
    around = sliding_window_view(np.pad(quiet, 7, "reflect"), 15)
    bins = np.flatnonzero((quiet == around[:, 5:10].max(axis=1)) & (quiet > 5 * np.median(around, axis=1)))
    bins = bins[bins * BASEBAND_RATE / width < _TOP_HZ]
    if not len(bins):
        return []
    size = fast_length(2 * len(band))
    fine, hertz = power(np.fft.fft(band, size)), np.abs(np.fft.fftfreq(size, 1 / BASEBAND_RATE))
    strongest = bins[np.argsort(-quiet[bins])[:_MAX_OTHER_LINES]] * BASEBAND_RATE / width
    return [
        float(hertz[np.argmax(fine * (np.abs(hertz - centre) < BASEBAND_RATE / width))])
        for centre in strongest
    ]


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
    sigma = seconds * _PER_SECOND
    weights = weights * swell
    sums = np.array([smooth(sideband * weights, sigma) for sideband in lines])
    return sums * (swell / (smooth(weights * swell, sigma) + TINY))


def _lead(lines: Array, expected: Array, weights: Array, seconds: float) -> Array:
    """The angle by which the fundamental is ahead of `expected`, in each frame."""
    orders = _orders(lines)
    return _least_squares(
        (lines * expected.conj()).imag * orders, power(expected) * orders**2, weights, seconds, doubt=0.1
    )


def _least_squares(pull: Array, stiffness: Array, weights: Array, seconds: float, *, doubt: float) -> Array:
    """One value a frame that fits all the lines over those seconds, drawn to 0 where they say little."""
    sums = np.column_stack([np.einsum("sfl,fl->f", each, weights) for each in (pull, stiffness)])
    pulled, held = smooth(sums, seconds * _PER_SECOND).T
    return pulled / (held + doubt)


def _waveform(band: Array, hertz: float, phase: Array, amplitudes: Array) -> Array:
    centres = (np.arange(len(phase)) + 1) / _PER_SECOND
    samples = _sum_harmonics(2 * np.pi * hertz * centres + phase, amplitudes, len(band))
    return samples if np.iscomplexobj(band) else samples.real


@compiled(fastmath=True)
def _sum_harmonics(phase: Array, amplitudes: Array, length: int) -> Array:
    """The waveform of the lines, by Horner's rule in the fundamental's phasor."""
    hum = np.empty(length, np.complex64)
    turns = np.empty(_HOP, np.complex64)
    upper, lower = np.empty_like(turns), np.empty_like(turns)
    for start in range(0, length, _HOP):
        frame = min(max(start // _HOP - 1, 0), len(phase) - 2)
        advance = phase[frame + 1] - phase[frame]
        turn = np.exp(1j * (phase[frame] + advance * (start / _HOP - 1 - frame)))
        step = np.exp(1j * advance / _HOP)
        for n in range(_HOP):
            turns[n], upper[n], lower[n] = turn, 0, 0
            turn *= step
        for order in range(amplitudes.shape[2] - 1, -1, -1):
            above, below = amplitudes[0, frame, order], amplitudes[1, frame, order]
            for n in range(_HOP):
                upper[n] = (upper[n] + above) * turns[n]
                lower[n] = (lower[n] + below) * turns[n]
        for n in range(min(_HOP, length - start)):
            hum[start + n] = upper[n] + lower[n].conjugate()
    return hum
