"""Putting each stream on the common grid of 240 frames in 6 s, normalised as the paper says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from radarspeech.deep.multimodal.trials import Span, Streams
from radarspeech.deep.scaling import Scaler, standardised
from radarspeech.deep.series import Series
from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array, Audio

GRID_RATE = 40
WAVEFORM_RATE = 2000  # above the laser's 1470 Hz, and that of the demodulated radar

Normalization = Literal["global", "feature", "instance"]
"""By the training set's mean and deviation, by those of each channel, or by the recording's own."""

USUAL: dict[str, Normalization] = {"uwb1": "instance", "uwb2": "instance", "mmwave": "instance"}


@dataclass(frozen=True, eq=False)
class Stream:
    """How one sensor's readings become an encoder's input. `scaler` is None for instance normalisation."""

    name: str
    is_waveform: bool
    channels: int
    scaler: Scaler | None

    @classmethod
    def fit(cls, name: str, *, training: Sequence[Streams], normalization: Normalization | None) -> "Stream":
        """Measure the training trials. By default a waveform is scaled as a whole, and rows by channel."""
        first = _reading(training[0], name)
        is_waveform = isinstance(first, Audio)
        normalization = normalization or USUAL.get(name, "global" if is_waveform else "feature")
        if normalization not in get_args(Normalization):
            raise RadarSpeechError(
                f"There is no normalization {normalization!r}; choose global, feature or instance."
            )
        plain = cls(name, is_waveform, _rows(first).shape[1], None)
        rows = [_rows(plain._checked(streams)) for streams in training]
        if normalization == "instance":
            return plain
        return cls(
            name, is_waveform, plain.channels, Scaler.fit(rows, per_channel=normalization == "feature")
        )

    @property
    def rows_per_frame(self) -> int:
        return WAVEFORM_RATE // GRID_RATE if self.is_waveform else 1

    def frames_in(self, streams: Streams) -> int:
        """Return the number of frames that the reading covers."""
        reading = self._checked(streams)
        if isinstance(reading, Audio):
            return max(round(reading.duration * GRID_RATE), 1)
        return max(int(reading.times[-1] * GRID_RATE) + 1, 1)

    def on_grid(self, streams: Streams, *, frames: int) -> Array:
        """Return the normalised reading, cut or padded with zeros to `frames`; shape (rows, channels)."""
        reading = self._checked(streams)
        rows = (self.scaler or standardised)(_rows(reading))
        if isinstance(reading, Audio):
            rows = Audio(rows[:, 0], reading.rate).resampled(WAVEFORM_RATE).samples[:, None]
        else:
            rows = Series(reading.times, rows).at(np.arange(self.frames_in(streams)) / GRID_RATE)
        return fitted_to(rows, frames * self.rows_per_frame)

    def _checked(self, streams: Streams) -> Audio | Series:
        reading = _reading(streams, self.name)
        if isinstance(reading, Audio) != self.is_waveform or _rows(reading).shape[1] != self.channels:
            expected = "Audio" if self.is_waveform else f"a Series of {self.channels} channels"
            raise RadarSpeechError(f"The stream {self.name!r} changes its shape; give {expected} throughout.")
        return reading


def fitted_to(rows: Array, length: int) -> Array:
    """Cut the first axis to `length`, or pad it with zeros."""
    return np.pad(rows[:length], [(0, max(length - len(rows), 0))] + [(0, 0)] * (rows.ndim - 1))


def pooling(spans: Sequence[Span], *, covered: int) -> Array:
    """Return weights of shape (spans, covered) that average the frames of each span."""
    times = np.arange(covered) / GRID_RATE
    reach = 0.5 / GRID_RATE  # so that the shortest span has a frame
    inside = np.array(
        [(times >= start - reach) & (times <= end + reach) for start, end, _ in spans], np.float32
    )
    return inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)


def _reading(streams: Streams, name: str) -> Audio | Series:
    if not isinstance(streams.get(name), Audio | Series):
        raise RadarSpeechError(
            f"A trial has no Audio or Series called {name!r}; it has {', '.join(streams)}."
        )
    return streams[name]


def _rows(reading: Audio | Series) -> Array:
    return reading.samples[:, None] if isinstance(reading, Audio) else reading.values
