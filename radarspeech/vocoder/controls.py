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


def fit_formants(envelope: Array, pitch: PitchTrack) -> FormantTrack:
    """Find the controls with which the synthesizer gives `envelope`, which has a row per pitch frame."""
    # Noise below 4 kHz would make a vowel hoarse.
    may_hiss = ~pitch.voiced[:, None] | (np.array(FRICATION_HZ) > VOICED_FRICATION_FROM_HZ)
    fitted = _fit_frames(envelope.astype(float), may_hiss, frication_spectra(ENVELOPE_HZ))

    frequencies, bandwidths = fitted[:, :COUNT], np.exp(fitted[:, COUNT:GAIN])
    levels = np.exp(fitted[:, GAIN:] / 2)
    cascade_level = levels[:, 0] * cascade_gain(*feedback(frequencies, bandwidths))
    order = 1 + np.argsort(frequencies[:, 1:-2], axis=1)
    return FormantTrack(
        pitch.times,
        np.take_along_axis(frequencies, order, 1),
        np.take_along_axis(bandwidths, order, 1),
        voice=cascade_level * pitch.voiced,
        aspiration=cascade_level * np.where(pitch.voiced, BREATHINESS, 1),
        frication=levels[:, 1:] * may_hiss,
        glottis=np.column_stack([frequencies[:, 0], bandwidths[:, 0]]),
        nasal=np.column_stack([frequencies[:, -2], bandwidths[:, -2], frequencies[:, -1], bandwidths[:, -1]]),
    )


_COSINE, _SINE = np.cos(2 * np.pi * ENVELOPE_HZ / SPEECH_RATE), np.sin(2 * np.pi * ENVELOPE_HZ / SPEECH_RATE)
_RADIATION = difference_power(ENVELOPE_HZ)


@kernel
def _fit_frames(envelope: Array, may_hiss: Array, hiss: Array) -> Array:
    fitted = np.empty((len(envelope), SIZE))
    slopes, log_hiss = np.empty((SIZE, envelope.shape[1])), np.log(hiss)
    last = NEUTRAL.copy()
    for frame, target in enumerate(envelope):
        start = last.copy()
        start[GAIN] = 0
        start[GAIN] = np.mean(target - _spectrum(start, 0 * hiss, slopes))
        for band in range(len(hiss)):
            start[GAIN + 1 + band] = np.min(target - log_hiss[band]) - 1.5
        anchor = (NEUTRAL_PULL * NEUTRAL + CONTINUITY_PULL * last) / PULL
        anchor[GAIN:] = start[GAIN:]
        last = _descend(start, anchor, target, hiss * may_hiss[frame].reshape(-1, 1))
        fitted[frame] = last
    return fitted


@kernel
def _descend(start: Array, anchor: Array, target: Array, hiss: Array) -> Array:
    slopes = np.empty((SIZE, len(target)))
    best, trial, lowest_cost, damping = start, start, 1e30, 1.0
    curvature, gradient = np.zeros((SIZE, SIZE)), np.zeros(SIZE)
    for steps_left in range(STEPS, -1, -1):
        miss, stray = target - _spectrum(trial, hiss, slopes), (trial - anchor) / SPREAD
        cost = np.sum(miss**2) + PULL * np.sum(stray**2)
        gain = lowest_cost - cost
        if gain > 0:
            best, lowest_cost, damping = trial, cost, damping / 3
            slopes *= SPREAD.reshape(-1, 1)
            curvature, gradient = slopes @ slopes.T, slopes @ miss - PULL * stray
        else:
            damping *= 10
        if not steps_left or 0 < gain < SETTLED * cost:
            break
        step = np.linalg.solve(curvature + (PULL + damping) * np.eye(SIZE), gradient)
        trial = np.minimum(np.maximum(best + step * SPREAD, LOWEST), HIGHEST)
    return best


@kernel
def _spectrum(parameters: Array, hiss: Array, slopes: Array) -> Array:
    """Return the synthesizer's log spectrum, and fill `slopes` with its derivative by each parameter."""
    cascade = _RADIATION * np.exp(parameters[GAIN])
    for k in range(COUNT):
        angle, decay = (
            2 * np.pi * parameters[k] / SPEECH_RATE,
            np.pi * np.exp(parameters[COUNT + k]) / SPEECH_RATE,
        )
        radius, cosine, sine = np.exp(-decay), np.cos(angle), np.sin(angle)
        sign = -1 if k == COUNT - 1 else 1
        for i in range(len(cascade)):
            # Squared distances from the unit circle to the pole and to its conjugate.
            near = 1 + radius**2 - 2 * radius * (_COSINE[i] * cosine + _SINE[i] * sine)
            far = 1 + radius**2 - 2 * radius * (_COSINE[i] * cosine - _SINE[i] * sine)
            both = 1 / (near * far)
            cascade[i] *= both if sign > 0 else near * far
            turn = _SINE[i] * cosine * (far - near) - _COSINE[i] * sine * (far + near)
            slopes[k, i] = sign * 4 * np.pi / SPEECH_RATE * radius * turn * both
            slopes[COUNT + k, i] = sign * decay * (2 - (1 - radius**2) * (near + far) * both)
    total = cascade.copy()
    for band in range(len(hiss)):
        slopes[GAIN + 1 + band] = np.exp(parameters[GAIN + 1 + band]) * hiss[band]
        total += slopes[GAIN + 1 + band]
    slopes[GAIN] = 1
    for k in range(SIZE):
        for i in range(len(total)):
            slopes[k, i] *= (cascade[i] if k <= GAIN else 1) / total[i]
    return np.log(total)
