"""VMD whose centre frequencies follow a track: the fine F0 and the level of the voice.

Plain VMD gives each mode one centre frequency, while a voice glides. Here mode k is centred on k times a
coarse F0 track. VMD's update, the Wiener filter 1 / (1 + alpha (f - centre)^2) on what the other modes
leave, becomes a low-pass filter on the mode's complex envelope, and its centroid step corrects the track.
"""

from dataclasses import dataclass

import numpy as np

from radarspeech.dsp.kernels import kernel
from radarspeech.radar.decimation import BASEBAND_RATE, FRAME_STEP
from radarspeech.radar.filters import TINY, power, smooth
from radarspeech.radar.spectra import BIN_HZ
from radarspeech.signals import Array

_MODES = 4
_ORDERS = np.arange(1, _MODES + 1, dtype=np.float32)
_READINGS = 2  # of the envelopes, in each frame
_READING_RATE = _READINGS * BASEBAND_RATE / FRAME_STEP

# These and the factors below are fitted, to the least F0 error on the throats that salience.py names.
_CENTROID_S = 0.009  # over which the turn of an envelope is averaged
_LOCKING = 4.0  # frames over which the phases of the modes are compared
_TRACK_SMOOTHING = 3.0  # frames; the modes find what this takes out of the coarse track
# Before each centroid step: the hertz from its centre at which a mode's gain is halved, and the sweeps.
_ROUNDS = ((25.0, 1), (30.0, 2))

SWEEPS = sum(sweeps for _, sweeps in _ROUNDS)


@dataclass(frozen=True, eq=False)
class Harmonics:
    """The first harmonics of a voice.

    Attributes
    ----------
    f0 : ndarray, shape (frames,)
        Hertz, with no gaps.
    envelopes : ndarray, shape (2 * frames, modes)
        The complex amplitude of each mode, every 5 ms.
    noise : ndarray, shape (frames, modes)
        The power of the noise in each mode.
    residual : ndarray, shape (frames * FRAME_STEP,)
        What the modes leave of the vibration.
    """

    f0: Array
    envelopes: Array
    noise: Array
    residual: Array
    _factors: tuple[Array, Array]  # the envelope and the carrier of each mode, at every sample

    def modes(self) -> Array:
        """The waveforms, shape (modes, frames * FRAME_STEP)."""
        return np.multiply(*self._factors).real

    def level(self, voiced: Array) -> Array:
        """The RMS of the modes less their noise, which they must far exceed outside the `voiced` frames."""
        powers = smooth(power(self.envelopes) / 2, 1.0)[::_READINGS]
        # In units of the noise: the power at which a mode starts to count. Overtones need twice as much.
        doubt = self.noise * np.where(voiced, 1.5, 4.5)[:, None] * np.minimum(_ORDERS, 2)
        trust = np.maximum(1 - (doubt / (powers + TINY)) ** 2, 0)
        return np.sqrt((trust * np.maximum(powers - self.noise, 0)).sum(axis=1))

    def locking(self) -> Array:
        """From 0 to 1: how well the next two modes keep their phase to the first, shape (frames, 2).

        A voice's harmonics do. The echoes of a walker's trunk and limbs do not.
        """
        modes = self.envelopes[::_READINGS]
        unit = modes[:, 0].conj() / (np.abs(modes[:, 0]) + TINY)
        overtones = np.column_stack([modes[:, 1] * unit * unit, modes[:, 2] * unit * unit * unit])
        return np.abs(smooth(overtones, _LOCKING)) / (smooth(np.abs(overtones), _LOCKING) + TINY)


def follow_harmonics(vibration: Array, coarse: Array, noise_density: Array) -> Harmonics:
    """Decompose a vibration, shape (n,), along an F0 track with no gaps, shape (frames,)."""
    f0 = smooth(coarse, _TRACK_SMOOTHING) / smooth(np.ones_like(coarse), _TRACK_SMOOTHING)
    padded = np.zeros(len(coarse) * FRAME_STEP, np.float32)
    padded[: len(vibration)] = vibration
    bins = (np.outer(f0, _ORDERS) / BIN_HZ).astype(int)
    for half_width, sweeps in _ROUNDS:
        noise = noise_density.take(bins, mode="clip") * np.float32(np.pi / 2 * half_width)
        pole = np.float32(np.exp(-2 * np.pi * half_width / BASEBAND_RATE))
        carriers = _carriers(f0)
        modes, residual = np.zeros(carriers.shape, np.complex64), padded.copy()
        _sweep(carriers, pole, sweeps, np.empty_like(carriers[0]), modes, residual)
        envelopes = modes[:, :: FRAME_STEP // _READINGS].T.copy()
        f0 = f0 + _centroid_shift(envelopes, noise)
    return Harmonics(f0, envelopes, noise, residual, (modes, carriers))


def _centroid_shift(envelopes: Array, noise: Array) -> Array:
    """The hertz by which F0 lies above the track, from how fast each envelope turns."""
    turns = np.zeros_like(envelopes)
    turns[1:] = envelopes[1:] * envelopes[:-1].conj()
    turns[:-1] += turns[1:].copy()  # centred on the reading
    turns = smooth(turns, _CENTROID_S * _READING_RATE)[::_READINGS] / 4
    strength = np.abs(turns)
    disturbance = noise + 1e-3 * strength.sum(axis=1, keepdims=True)  # the others leak in at -30 dB
    # Overtones count for more than their strength: a change of level bends their phase less.
    weights = _ORDERS**0.7 * (strength / disturbance) * strength / (strength + 2 * noise)
    # The constant holds the track where every mode is lost in noise.
    radians = (weights * np.angle(turns)) @ _ORDERS / (weights @ _ORDERS**2 + 12)
    return (radians * _READING_RATE / (2 * np.pi)).astype(np.float32)


@kernel
def _sweep(
    carriers: Array, pole: np.float32, sweeps: int, forward: Array, envelopes: Array, residual: Array
) -> None:
    """Move what each mode explains from `residual`, shape (n,), into its envelope. `forward` is scratch."""
    gain = np.float32(1) - pole
    for _ in range(sweeps):
        for mode in range(_MODES):
            envelope, carrier = envelopes[mode], carriers[mode]
            # One pole forwards and one backwards make VMD's filter. The constant keeps denormals away.
            real = imag = np.float32(0)
            for n in range(len(residual)):
                twice = residual[n] + residual[n] + np.float32(1e-18)
                real = pole * real + gain * (envelope[n].real + twice * carrier[n].real)
                imag = pole * imag + gain * (envelope[n].imag - twice * carrier[n].imag)
                forward[n] = complex(real, imag)
            for n in range(len(residual) - 1, -1, -1):
                real, imag = pole * real + gain * forward[n].real, pole * imag + gain * forward[n].imag
                residual[n] -= (real - envelope[n].real) * carrier[n].real - (
                    imag - envelope[n].imag
                ) * carrier[n].imag
                envelope[n] = complex(real, imag)


def _carriers(f0: Array) -> Array:
    """Unit phasors that turn at each multiple of F0, shape (modes, n); 0 where that would alias."""
    glide = np.diff(f0, append=f0[-1]) / FRAME_STEP
    steps, bends = np.exp(2j * np.pi / BASEBAND_RATE * np.array([f0 + glide / 2, glide], float))
    carriers = np.zeros((_MODES, len(f0) * FRAME_STEP), np.complex64)
    _turn(f0, steps, bends, carriers)
    return carriers


@kernel
def _turn(f0: Array, steps: Array, bends: Array, carriers: Array) -> None:
    """In each frame, the fundamental turns by a step a sample, and the step by a bend."""
    phasor = 1 + 0j
    for frame in range(len(f0)):
        step = steps[frame]
        for n in range(frame * FRAME_STEP, (frame + 1) * FRAME_STEP):
            carrier = phasor
            for mode in range(_MODES):
                if (mode + 1) * f0[frame] < 0.47 * BASEBAND_RATE:  # the decimator's edge
                    carriers[mode, n] = carrier
                carrier *= phasor
            phasor *= step
            step *= bends[frame]
