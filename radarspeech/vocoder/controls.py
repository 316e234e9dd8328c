"""From a spectral envelope to the synthesizer's controls.

Each frame is a damped Gauss-Newton fit of the synthesizer's own spectrum to the envelope, in decibels on
the mel scale. Weak pulls toward a neutral tract and toward the frame before keep the formants in order.
A frame's parameters are the resonators' frequencies, then their log bandwidths, then the log power of
the cascade and of each parallel resonator. Pulls and damping are in units of `SPREAD`.
"""

import numpy as np

from radarspeech.signals import Array, FormantTrack, PitchTrack
from radarspeech.signals.formants import FRICATION_HZ
from radarspeech.vocoder.envelope import ENVELOPE_HZ
from radarspeech.vocoder.resonators import SPEECH_RATE, difference_power, feedback, kernel
from radarspeech.vocoder.synthesizer import cascade_gain, frication_spectra

# The resonators lie near those of a man's neutral tract.
# Neutral frequency, how far it usually moves, its lowest and highest; neutral bandwidth.
RESONATORS = np.array(
    [
        (130, 100, 0, 400, 200),  # glottis
        (500, 150, 220, 1300, 120),  # F1
        (1500, 400, 500, 3500, 160),
        (2500, 400, 1200, 7900, 220),
        (3400, 400, 1200, 7900, 300),
        (4300, 500, 1200, 7900, 400),
        (5400, 600, 1200, 7900, 700),
        (6700, 700, 1200, 7900, 900),
        (250, 40, 150, 450, 150),  # nasal pole
        (280, 100, 100, 1200, 200),  # nasal zero
    ],
    dtype=float,
)
COUNT = len(RESONATORS)
GAIN = 2 * COUNT
SIZE = GAIN + 1 + len(FRICATION_HZ)

NEUTRAL = np.r_[RESONATORS[:, 0], np.log(RESONATORS[:, 4]), np.zeros(SIZE - GAIN)]
SPREAD = np.r_[RESONATORS[:, 1], np.full(COUNT, 0.7), 10, np.full(len(FRICATION_HZ), 3)]
LOWEST = np.r_[RESONATORS[:, 2], np.full(COUNT, np.log(40)), np.full(SIZE - GAIN, -60)]
HIGHEST = np.r_[RESONATORS[:, 3], np.full(COUNT, np.log(4000)), np.full(SIZE - GAIN, 20)]
NEUTRAL_PULL, CONTINUITY_PULL = 0.3, 0.1
PULL = NEUTRAL_PULL + CONTINUITY_PULL
STEPS = 8
SETTLED = 0.02  # a step that gains less than this share of the cost is the last
VOICED_FRICATION_FROM_HZ = 4000
BREATHINESS = 0.03


class ControlFitter:
    """Takes envelopes at the frequencies `bands_hz` in blocks, and fits each frame from the one before."""

    def __init__(self, bands_hz: Array = ENVELOPE_HZ) -> None:
        angles = 2 * np.pi * bands_hz / SPEECH_RATE
        self._bands = np.array([np.cos(angles), np.sin(angles), difference_power(bands_hz)])
        self._hiss = frication_spectra(bands_hz)
        self._last = NEUTRAL.copy()

    def feed(self, envelope: Array, pitch: PitchTrack, *, gain: Array | float = 1.0) -> FormantTrack:
        """Return the controls with which the synthesizer gives `envelope`, at `gain` times its amplitude.

        Both have a row for each frame of `pitch`. Where the gain is 0, the resonators stay as they were.
        """
        voiced, gain = pitch.voiced, np.full(len(envelope), gain)
        # Noise below 4 kHz would make a vowel hoarse.
        may_hiss = ~voiced[:, None] | (np.array(FRICATION_HZ) > VOICED_FRICATION_FROM_HZ)
        fitted = _fit_frames(envelope.astype(float), gain > 0, may_hiss, self._hiss, self._bands, self._last)
        self._last = fitted[-1].copy()

        frequencies, bandwidths = fitted[:, :COUNT], np.exp(fitted[:, COUNT:GAIN])
        levels = gain[:, None] * np.exp(fitted[:, GAIN:] / 2)
        cascade_level = levels[:, 0] * cascade_gain(*feedback(frequencies, bandwidths))
        order = 1 + np.argsort(frequencies[:, 1:-2], axis=1)
        return FormantTrack(
            pitch.times,
            np.take_along_axis(frequencies, order, 1),
            np.take_along_axis(bandwidths, order, 1),
            voice=cascade_level * voiced,
            aspiration=cascade_level * np.where(voiced, BREATHINESS, 1),
            frication=levels[:, 1:] * may_hiss,
            glottis=np.column_stack([frequencies[:, 0], bandwidths[:, 0]]),
            nasal=np.column_stack(
                [frequencies[:, -2], bandwidths[:, -2], frequencies[:, -1], bandwidths[:, -1]]
            ),
        )


@kernel
def _fit_frames(
    envelope: Array, sounding: Array, may_hiss: Array, hiss: Array, bands: Array, last: Array
) -> Array:
    fitted = np.empty((len(envelope), SIZE))
    slopes, log_hiss, no_hiss = np.empty((SIZE, envelope.shape[1])), np.log(hiss), 0 * hiss
    for frame, target in enumerate(envelope):
        if sounding[frame]:
            start = last.copy()
            start[GAIN] = 0
            start[GAIN] = np.mean(target - _spectrum(start, no_hiss, bands, slopes))
            for band in range(len(hiss)):
                start[GAIN + 1 + band] = np.min(target - log_hiss[band]) - 1.5
            anchor = (NEUTRAL_PULL * NEUTRAL + CONTINUITY_PULL * last) / PULL
            for k in range(GAIN, SIZE):
                anchor[k] = start[k]
            last = _descend(start, anchor, target, hiss * may_hiss[frame].reshape(-1, 1), bands)
        for k in range(SIZE):
            fitted[frame, k] = last[k]
    return fitted


@kernel
def _descend(start: Array, anchor: Array, target: Array, hiss: Array, bands: Array) -> Array:
    slopes = np.empty((SIZE, len(target)))
    best, trial, lowest_cost, damping = start, start, 1e30, 1.0
    curvature, gradient = np.zeros((SIZE, SIZE)), np.zeros(SIZE)
    for steps_left in range(STEPS, -1, -1):
        miss, stray = target - _spectrum(trial, hiss, bands, slopes), (trial - anchor) / SPREAD
        cost = _dot(miss, miss) + PULL * _dot(stray, stray)
        gain = lowest_cost - cost
        if gain > 0:
            best, lowest_cost, damping = trial, cost, damping / 3
        else:
            damping *= 10
        if not steps_left or 0 < gain < SETTLED * cost:
            break
        if gain > 0:
            for j in range(SIZE):
                gradient[j] = _dot(slopes[j], miss) - PULL * stray[j]
                for k in range(j + 1):
                    curvature[j, k] = _dot(slopes[j], slopes[k])
        step = _solve(curvature, PULL + damping, gradient)
        trial = np.minimum(np.maximum(best + step * SPREAD, LOWEST), HIGHEST)
    return best


@kernel
def _spectrum(parameters: Array, hiss: Array, bands: Array, slopes: Array) -> Array:
    """Return the synthesizer's log spectrum, and fill `slopes` with its change over each spread."""
    cosines, sines, cascade = bands[0], bands[1], bands[2] * np.exp(parameters[GAIN])
    for k in range(COUNT):
        angle = 2 * np.pi * parameters[k] / SPEECH_RATE
        decay = np.pi * np.exp(parameters[COUNT + k]) / SPEECH_RATE
        radius, cosine, sine = np.exp(-decay), np.cos(angle), np.sin(angle)
        sign = -1 if k == COUNT - 1 else 1
        for i in range(len(cascade)):
            # Squared distances from the unit circle to the pole and to its conjugate.
            near = 1 + radius**2 - 2 * radius * (cosines[i] * cosine + sines[i] * sine)
            far = 1 + radius**2 - 2 * radius * (cosines[i] * cosine - sines[i] * sine)
            both = 1 / (near * far)
            cascade[i] *= both if sign > 0 else near * far
            turn = sines[i] * cosine * (far - near) - cosines[i] * sine * (far + near)
            slopes[k, i] = sign * 4 * np.pi / SPEECH_RATE * radius * turn * both
            slopes[COUNT + k, i] = sign * decay * (2 - (1 - radius**2) * (near + far) * both)
    total = cascade.copy()
    for band in range(len(hiss)):
        power = np.exp(parameters[GAIN + 1 + band])
        for i in range(len(total)):
            slopes[GAIN + 1 + band, i] = power * hiss[band, i]
            total[i] += power * hiss[band, i]
    slopes[GAIN] = 1
    inverse, cascade_share = 1 / total, cascade / total
    for k in range(SIZE):
        share = cascade_share if k <= GAIN else inverse
        for i in range(len(total)):
            slopes[k, i] *= SPREAD[k] * share[i]
    return np.log(total)


# Numba's own dot and solve import scipy.linalg, which takes as long as fitting two minutes of speech.
@kernel
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _solve(lower_half: Array, ridge: float, right: Array) -> Array:
    """Solve a symmetric system with `ridge` added to its diagonal, by Cholesky's method."""
    factor, x = np.empty((SIZE, SIZE)), right.copy()
    for j in range(SIZE):
        for k in range(j + 1):
            rest = lower_half[j, k]
            for i in range(k):
                rest -= factor[j, i] * factor[k, i]
            factor[j, k] = rest * factor[k, k] if k < j else 1 / np.sqrt(rest + ridge)  # diagonal inverted
        for k in range(j):
            x[j] -= factor[j, k] * x[k]
        x[j] *= factor[j, j]
    for j in range(SIZE - 1, -1, -1):
        x[j] *= factor[j, j]
        for k in range(j):
            x[k] -= factor[j, k] * x[j]
    return x
