"""Sampled signals: sound, and the baseband of a radar."""

import base64
import io
import wave
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import soxr
from numpy.typing import ArrayLike

from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.signals.fields import Array, as_array, checked_span, freeze, owned, sealed
from radarspeech.signals.tables import data_frame

if TYPE_CHECKING:
    from pandas import DataFrame

MIN_RATE = 1000
MAX_RATE = 10_000_000

_PLAYED_RATES = (8000, 48_000)  # what every browser plays
_LONGEST_PLAYED = 60  # seconds; a notebook's file holds the sound


def check_rate(rate: float, *, name: str) -> None:
    """Raise unless `rate`, of the signal or file called `name`, is one that the package works at."""
    require_numbers(rate=rate)
    if not MIN_RATE <= rate <= MAX_RATE:
        raise RadarSpeechError(
            f"{name} has a rate of {rate:g} Hz; "
            f"it must be at least {MIN_RATE} Hz and at most {MAX_RATE // 10**6} MHz."
        )


@dataclass(frozen=True, eq=False, repr=False)
class _Waveform:
    samples: Array
    rate: float

    def __post_init__(self) -> None:
        kind, samples = type(self).__name__, as_array("samples", self.samples)
        if samples.ndim != 1 or not len(samples) or samples.dtype.kind not in "iufc":
            raise RadarSpeechError(
                f"{kind} needs a 1-D array of numbers, not {samples.dtype} of shape {samples.shape}; "
                "pick one channel, or for I and Q use Capture.from_iq(i, q, rate)."
            )
        if not np.isfinite(samples).all():
            raise RadarSpeechError(f"{kind} holds NaN or infinite samples; replace or cut them.")
        check_rate(self.rate, name=kind)
        freeze(self, samples=owned(samples, np.result_type(samples, np.float32)))
        freeze(self, rate=self.rate.item() if isinstance(self.rate, np.generic) else self.rate)

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return len(self.samples) / self.rate

    @property
    def times(self) -> Array:
        """Time of each sample in seconds."""
        return np.arange(len(self.samples)) / self.rate

    def cut(self, start: float = 0, end: float | None = None) -> Self:
        """Return the samples from `start` to `end` seconds, or to the last. `start` becomes time 0."""
        start, end = checked_span(start, end)
        first, last = (round(min(time, self.duration) * self.rate) for time in (start, end))
        if first == last:
            raise RadarSpeechError(
                f"No sample lies from {start:g} to {end:g} s; the signal lasts {self.duration:g} s."
            )
        return replace(self, samples=self.samples[first:last])


@dataclass(frozen=True, eq=False, repr=False)
class Audio(_Waveform):
    """One channel of sound or vibration. A notebook shows it as a player.

    Attributes
    ----------
    samples : ndarray, shape (n,)
        Real; full scale is 1.
    rate : float
        Samples per second.

    Examples
    --------
    >>> rs.Audio(0.5 * np.sin(np.arange(8000) / 5), 8000).resampled(16000)
    <Audio: 1.00 s at 16000 Hz, peak 0.5...>
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.iscomplexobj(self.samples):
            raise RadarSpeechError("Audio is real; for I + jQ use Capture.")

    def __repr__(self) -> str:
        return f"<Audio: {self.duration:.2f} s at {self.rate:.8g} Hz, peak {np.abs(self.samples).max():.3g}>"

    def _repr_html_(self) -> str:
        """A player, turned up to full scale: a vibration is a thousandth of that."""
        heard = self.cut(0, _LONGEST_PLAYED).resampled(round(np.clip(self.rate, *_PLAYED_RATES))).normalized()
        with wave.open(file := io.BytesIO(), "wb") as writer:
            writer.setparams((1, 2, int(heard.rate), 0, "NONE", ""))
            writer.writeframes((32767 * heard.samples).astype(np.int16).tobytes())
        source = f"data:audio/wav;base64,{base64.b64encode(file.getvalue()).decode()}"
        part = f"; the first {_LONGEST_PLAYED} s are played" if self.duration > _LONGEST_PLAYED else ""
        return f'<audio controls src="{source}"></audio><br><code>{repr(self)[1:-1]}{part}</code>'

    def normalized(self, peak: float = 0.9) -> "Audio":
        """Return the same sound with its largest sample at `peak`, where full scale is 1."""
        require_numbers(peak=peak)
        return Audio(sealed(self.samples / (np.abs(self.samples).max() or 1) * peak), self.rate)

    def resampled(self, rate: float) -> "Audio":
        """Return the same sound at another `rate`, in samples per second."""
        check_rate(rate, name="The resampled sound")
        return self if rate == self.rate else Audio(soxr.resample(self.samples, self.rate, rate), rate)

    def to_pandas(self) -> "DataFrame":
        """Return a pandas table with a row for each sample: ``time_s`` and ``amplitude``."""
        return data_frame({"time_s": self.times, "amplitude": self.samples})


@dataclass(frozen=True, eq=False, repr=False)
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

    Examples
    --------
    >>> turns = 2 * np.pi * np.arange(88200) / 441
    >>> rs.Capture(np.cos(turns) + 1j * np.sin(turns), 44100)
    <Capture: 2.00 s at 44100 Hz, I and Q>
    """

    microphone: Audio | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.microphone is not None:
            require_type("microphone", self.microphone, Audio)

    def __repr__(self) -> str:
        channels = ("I and Q" if self.is_quadrature else "one channel") + (
            ", with a microphone" if self.microphone else ""
        )
        return f"<Capture: {self.duration:.2f} s at {self.rate:.8g} Hz, {channels}>"

    @classmethod
    def from_iq(cls, i: ArrayLike, q: ArrayLike, rate: float) -> "Capture":
        """Build a capture from two real arrays `i` and `q` of shape (n,), at `rate` samples per second."""
        i, q = as_array("i", i), as_array("q", q)
        if i.shape != q.shape:
            raise RadarSpeechError(f"I has shape {i.shape} and Q has {q.shape}; cut them to one length.")
        if not {i.dtype.kind, q.dtype.kind} <= set("iuf"):
            raise RadarSpeechError(f"I holds {i.dtype} and Q holds {q.dtype}; give real numbers.")
        return cls(sealed(np.asarray(i + 1j * q)), rate)

    @property
    def is_quadrature(self) -> bool:
        """Whether both I and Q are there."""
        return bool(np.iscomplexobj(self.samples))

    def cut(self, start: float = 0, end: float | None = None) -> Self:
        """Return the radar and its microphone from `start` to `end` seconds. `start` becomes time 0."""
        return replace(
            super().cut(start, end), microphone=self.microphone and self.microphone.cut(start, end)
        )

    def to_pandas(self) -> "DataFrame":
        """Return a pandas table with a row for each sample: ``time_s``, ``i``, and any ``q`` and ``mic``."""
        columns = {"time_s": (times := self.times), "i": self.samples.real}
        if self.is_quadrature:
            columns["q"] = self.samples.imag
        if self.microphone:
            columns["mic"] = np.interp(times, self.microphone.times, self.microphone.samples, right=np.nan)
        return data_frame(columns)
