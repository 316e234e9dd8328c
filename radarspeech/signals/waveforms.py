"""Sampled signals: sound, and the baseband of a radar."""

from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import ArrayLike

from radarspeech.errors import RadarSpeechError
from radarspeech.signals.fields import Array, freeze

MIN_RATE = 1000
MAX_RATE = 10_000_000


def check_rate(rate: float, *, name: str) -> None:
    """Raise unless `rate`, of the signal or file called `name`, is one that the package works at."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise RadarSpeechError(
            f"{name} has a rate of {rate:g} Hz; "
            f"it must be at least {MIN_RATE} Hz and at most {MAX_RATE // 10**6} MHz."
        )


@dataclass(frozen=True, eq=False)
class _Waveform:
    samples: Array
    rate: float

    def __post_init__(self) -> None:
        kind, samples = type(self).__name__, np.asarray(self.samples)
        if samples.ndim != 1 or not len(samples) or samples.dtype.kind not in "iufc":
            raise RadarSpeechError(
                f"{kind} needs a 1-D array of numbers, not {samples.dtype} of shape {samples.shape}; "
                "pick one channel, or for I and Q use Capture.from_iq(i, q, rate)."
            )
        if not np.isfinite(samples).all():
            raise RadarSpeechError(f"{kind} holds NaN or infinite samples; replace or cut them.")
        check_rate(self.rate, name=kind)
        freeze(self, samples=samples.astype(np.result_type(samples, np.float32), copy=False))

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return len(self.samples) / self.rate

    @property
    def times(self) -> Array:
        """Time of each sample in seconds."""
        return np.arange(len(self.samples)) / self.rate


@dataclass(frozen=True, eq=False)
class Audio(_Waveform):
    """One channel of sound or vibration.

    Attributes
    ----------
    samples : ndarray, shape (n,)
        Real; full scale is 1.
    rate : float
        Samples per second.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.iscomplexobj(self.samples):
            raise RadarSpeechError("Audio is real; for I + jQ use Capture.")

    def normalized(self, peak: float = 0.9) -> "Audio":
        """Return the same sound with its largest sample at `peak`."""
        return Audio(self.samples / (np.abs(self.samples).max() or 1) * peak, self.rate)

    def resampled(self, rate: float) -> "Audio":
        """Return the same sound at another rate."""
        return self if rate == self.rate else Audio(soxr.resample(self.samples, self.rate, rate), rate)


@dataclass(frozen=True, eq=False)
class Capture(_Waveform):
    """The baseband signal of a CW radar.

    Attributes
    ----------
    samples : ndarray, shape (n,)
        I + jQ, or real for a radar with one channel.
    rate : float
        Samples per second.
    microphone : Audio, optional
        A microphone that was recorded on another channel of the same file. Recovery never reads it.
    """

    microphone: Audio | None = None

    @classmethod
    def from_iq(cls, i: ArrayLike, q: ArrayLike, rate: float) -> "Capture":
        """Build a capture from two real arrays."""
        i, q = np.asarray(i), np.asarray(q)
        if i.shape != q.shape:
            raise RadarSpeechError(f"I has shape {i.shape} and Q has {q.shape}; cut them to one length.")
        return cls(i + 1j * q, rate)

    @property
    def is_quadrature(self) -> bool:
        """Whether both I and Q are there."""
        return bool(np.iscomplexobj(self.samples))
