"""Variational mode decomposition (Dragomiretskiy and Zosso, 2014).

Mirroring a signal at its ends makes its spectrum a DCT-II, and every step of VMD scales that spectrum by a
real gain. So the iteration runs on real arrays and keeps no history.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import dct, idct

from radarspeech.dsp.compiling import compiled
from radarspeech.errors import RadarSpeechError, require_numbers
from radarspeech.signals import Array, Audio

MAX_VALUES = 200_000_000
"""The limit on samples times modes."""

_VMDPY_ITERATIONS = 500  # it keeps them all
_VMDPY_BYTES = 4e9
_VMDPY_STARTS = {"zero": 0, "uniform": 1}


@dataclass(frozen=True, eq=False)
class Decomposition:
    """The modes of a signal, by rising centre frequency.

    Attributes
    ----------
    modes : ndarray, shape (n_modes, n)
        In the units of the signal.
    centres : ndarray, shape (n_modes,)
        Hertz for an `Audio`, and cycles per sample for an array.
    rate : float
        Samples per second; 1 for an array.
    iterations : int
        If this is `max_iterations`, the modes had not settled.

    Examples
    --------
    >>> times = np.arange(1000) / 2000
    >>> rs.vmd(rs.Audio(np.cos(200 * np.pi * times) + np.cos(600 * np.pi * times), 2000), n_modes=2)
    <Decomposition: 1000 samples, modes at 100, 300 Hz>
    """

    modes: Array
    centres: Array
    rate: float
    iterations: int

    def __repr__(self) -> str:
        centres = ", ".join(f"{centre:.3g}" for centre in self.centres[:8]) + ", ..." * (
            len(self.centres) > 8
        )
        unit = "cycles per sample" if self.rate == 1 else "Hz"
        return f"<Decomposition: {self.modes.shape[1]} samples, modes at {centres} {unit}>"


def vmd(
    signal: Audio | ArrayLike,
    *,
    n_modes: int = 4,
    alpha: float = 2000,
    tau: float = 0,
    dc: bool = False,
    start: Literal["uniform", "zero"] | ArrayLike = "uniform",
    tolerance: float = 1e-10,
    max_iterations: int = 500,
    engine: Literal["numba", "vmdpy"] = "numba",
) -> Decomposition:
    """Split a signal into modes, each of them narrow around its own centre frequency.

    Parameters
    ----------
    signal : Audio or array_like, shape (n,)
        Real, of any scale. Bring speech down to 2 to 4 kHz first, or modes land on the noise above it.
    n_modes : int
        How many modes to split it into.
    alpha : float
        A mode's gain is ``1 / (1 + alpha * (f - centre)**2)``, with f in cycles per sample, as in vmdpy.
    tau : float
        The step that makes the modes add up to the signal. 0 leaves noise out of them.
    dc : bool
        Whether to hold the first mode at frequency 0.
    start : {"uniform", "zero"} or array_like, shape (n_modes,)
        Where the centres start, in the units of `Decomposition.centres`.
    tolerance : float
        The iteration ends when the modes change by this share of the signal's energy.
    max_iterations : int
        The iteration ends here at the latest.
    engine : {"numba", "vmdpy"}
        ``"vmdpy"`` runs that library, for cross-checking. It takes no list of start frequencies, and has
        its own limit of 500 iterations.

    Returns
    -------
    Decomposition
        Each mode keeps one centre throughout. For modes that glide with a voice, see `track_modes`.

    Examples
    --------
    >>> n = np.arange(1000)
    >>> rs.vmd(np.cos(0.1 * np.pi * n) + np.cos(0.4 * np.pi * n), n_modes=2).centres.round(2)
    array([0.05, 0.2 ])
    """
    samples, rate = (signal.samples, signal.rate) if isinstance(signal, Audio) else (np.asarray(signal), 1.0)
    _check_signal(samples)
    require_numbers(alpha=alpha, tau=tau, tolerance=tolerance, max_iterations=max_iterations)
    if not (
        isinstance(n_modes, int | np.integer) and 1 <= n_modes <= min(len(samples), MAX_VALUES / len(samples))
    ):
        raise RadarSpeechError(
            f"Cannot split {len(samples)} samples into {n_modes} modes; give a whole number such as 4, "
            f"and at most {MAX_VALUES:,} samples times modes."
        )
    if not (0 < alpha < np.inf and 0 <= tau < 4 and tolerance >= 0 and max_iterations >= 1):
        raise RadarSpeechError(
            f"alpha={alpha}, tau={tau}, tolerance={tolerance} and max_iterations={max_iterations} are not "
            "all in range; try 2000, 0 (below 4), 1e-10 and 500."
        )
    centres = _start_centres(start, n_modes, rate)
    if dc:
        centres[0] = 0
    scale = np.abs(samples, dtype=float).max()
    samples = samples / scale
    if engine == "numba":
        spectra, iterations = _iterate(
            dct(samples, norm="ortho", orthogonalize=False),
            centres,
            float(alpha),
            float(tau),
            bool(dc),
            float(tolerance),
            int(max_iterations),
        )
        modes = idct(spectra, norm="ortho", orthogonalize=False, overwrite_x=True)
    elif engine == "vmdpy":
        if max_iterations != _VMDPY_ITERATIONS:
            raise RadarSpeechError("vmdpy has its own limit of iterations; leave max_iterations out.")
        modes, centres, iterations = _run_vmdpy(samples, n_modes, alpha, tau, dc, start, tolerance)
    else:
        raise RadarSpeechError(f"engine is {engine!r}; choose 'numba' or 'vmdpy'.")
    order = np.argsort(centres)
    return Decomposition(modes[order] * scale, centres[order] * rate, rate, iterations)


def _check_signal(samples: Array) -> None:
    if samples.ndim != 1 or samples.dtype.kind not in "iuf" or len(samples) < 4:
        raise RadarSpeechError(
            f"VMD needs a real 1-D signal of 4 samples or more, not {samples.dtype} of shape "
            f"{samples.shape}; pick one channel, or demodulate a capture first."
        )
    if not np.isfinite(samples).all():
        raise RadarSpeechError("The signal holds NaN or infinite samples; replace or cut them.")
    if samples.min() == samples.max():
        raise RadarSpeechError(f"The signal is constant, at {samples[0]:g}, so it has no modes; check it.")


def _start_centres(start: str | ArrayLike, n_modes: int, rate: float) -> Array:
    if isinstance(start, str):
        if start in _VMDPY_STARTS:
            return np.arange(n_modes) / (2 * n_modes) * (start == "uniform")
    else:
        with suppress(TypeError, ValueError):  # no numbers
            centres = np.asarray(start, float) / rate
            if centres.shape == (n_modes,) and all(abs(centres - 0.25) <= 0.25):
                return centres
    raise RadarSpeechError(
        f"start is {start!r}; give 'uniform', 'zero', or {n_modes} frequencies from 0 to {rate / 2:g}."
    )


@compiled(fastmath=True, error_model="numpy")
def _iterate(
    spectrum: Array, centres: Array, alpha: float, tau: float, dc: bool, tolerance: float, max_iterations: int
) -> tuple[Array, int]:
    """Return the spectra of the modes, and move `centres` in place."""
    length = len(spectrum)
    frequencies = np.arange(length) / (2 * length)
    modes = np.zeros((len(centres), length))
    residual = spectrum.copy()  # the signal, less the modes and half the multiplier
    half_multiplier = np.zeros(length)
    settled = tolerance * np.sum(spectrum**2)
    for iteration in range(1, max_iterations + 1):
        change = 0.0
        for k, mode in enumerate(modes):
            centre, energy, moment = centres[k], 0.0, 0.0
            for n in range(length):
                target = residual[n] + mode[n]
                value = target / (1 + alpha * (frequencies[n] - centre) ** 2)
                change += (value - mode[n]) ** 2
                mode[n], residual[n] = value, target - value
                energy += value**2
                moment += value**2 * frequencies[n]
            if energy > 0 and not (dc and k == 0):
                centres[k] = moment / energy
        if tau:
            for n in range(length):
                step = tau / 2 * (residual[n] + half_multiplier[n])
                half_multiplier[n] -= step
                residual[n] += step
        if change <= settled:
            return modes, iteration
    return modes, max_iterations


def _run_vmdpy(
    samples: Array, n_modes: int, alpha: float, tau: float, dc: bool, start: str | ArrayLike, tolerance: float
) -> tuple[Array, Array, int]:
    from vmdpy import VMD

    if not isinstance(start, str):
        raise RadarSpeechError("vmdpy takes no start frequencies; use start='uniform' or engine='numba'.")
    needed = _VMDPY_ITERATIONS * 2 * len(samples) * (n_modes + 1) * 16
    if needed > _VMDPY_BYTES:
        raise RadarSpeechError(
            f"vmdpy would ask for {needed / 1e9:.0f} GB; shorten the signal or use engine='numba'."
        )
    even = np.pad(samples, (0, len(samples) % 2), "edge")  # it would drop an odd last sample
    modes, _, history = VMD(even, alpha, tau, n_modes, dc, _VMDPY_STARTS[start], tolerance * even @ even)
    return modes[:, : len(samples)], history[-1], len(history)
