"""Reading a sound card, with a time axis that stays true when samples are lost."""

import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.capture import Channels
from radarspeech.io.channels import Wiring, stated_wiring
from radarspeech.live.devices import Device, find_input, portaudio
from radarspeech.signals import Array

FULL_SCALE = 2**31
"""Samples are 32-bit integers, which keep every bit of any converter."""

SETTLING = 0.3
"""Seconds of signal after which the start time is final."""

_BLOCK_S = 0.01
_RATES = (2000, 192_000)
_FASTEST_CLOCK = 1.002  # a real card is within 1.0001


@dataclass
class SampleClock:
    """Places the samples of a stream on the computer's monotonic clock.

    Attributes
    ----------
    start : float
        When sample 0 was taken. A block can arrive late but never early, so the earliest estimate is kept.
    length : int
        Samples so far, lost ones included.
    overflows : int
    """

    rate: float
    start: float = inf
    length: int = 0
    overflows: int = 0

    def advance(self, count: int, *, waiting: int, now: float, overflowed: bool) -> int:
        """Count a block that has `waiting` samples queued behind it, and return how many were lost first."""
        lost = 0
        if overflowed and self.length:
            self.overflows += 1
            lost = max(0, round((now - self.start) * self.rate) - self.length - count - waiting)
        self.length += lost + count
        if self.start == inf or self.length <= SETTLING * self.rate:
            self.start = min(self.start, now - self.length / self.rate)
        return lost


class SoundCard:
    """An input, checked at once and opened only while it is read. By default `rate` is the device's own."""

    def __init__(self, device: Device, *, channels: int, rate: float | None = None) -> None:
        self.input = find_input(device, channels=channels)
        self.rate = round(self.input.rate if rate is None else np.nan_to_num(rate))
        if not _RATES[0] <= self.rate <= _RATES[1]:
            raise RadarSpeechError(f"Cannot record at {self.rate:g} Hz; give {_RATES[0]} to {_RATES[1]}.")
        self._settings = {
            "device": self.input.index,
            "channels": channels,
            "samplerate": self.rate,
            "dtype": "int32",
        }
        with self._explained() as library:
            library.check_input_settings(**self._settings)

    def blocks(self, clock: SampleClock, *, buffer: float) -> Generator[Array, None, None]:
        """Yield 10 ms at a time, shape (channels, n), with zeros in place of samples that were lost.

        The card holds `buffer` seconds for a reader that is late.
        """
        size = round(_BLOCK_S * self.rate)
        with (
            self._explained() as library,
            library.InputStream(blocksize=size, latency=buffer, **self._settings) as stream,
        ):
            opened = time.monotonic()
            while True:
                # A virtual device has no clock, and unchecked would fill the disk in seconds.
                due = opened + clock.length / self.rate / _FASTEST_CLOCK
                time.sleep(max(0, due - time.monotonic()))
                block, overflowed = stream.read(size)
                waiting = stream.read_available if overflowed else 0
                lost = clock.advance(size, waiting=waiting, now=time.monotonic(), overflowed=overflowed)
                yield np.pad(block.T, [(0, 0), (lost, 0)]) if lost else block.T

    @contextmanager
    def _explained(self) -> Iterator[Any]:
        library = portaudio()
        try:
            yield library
        except library.PortAudioError as error:
            raise RadarSpeechError(
                f"Cannot record from {self.input} at {self.rate} Hz ({error}); check that it is plugged in, "
                f"that no other program holds it, and that --rate suits it (its own is {self.input.rate:g})."
            ) from error


def radar_card(device: Device, *, channels: Channels, rate: float | None) -> tuple[SoundCard, Wiring]:
    """Return the card that the radar is plugged into, and its wiring: by default I, then Q."""
    channels = channels or "i,q"
    count = len(channels.split(",") if isinstance(channels, str) else channels)
    wiring = stated_wiring(channels, count)
    return SoundCard(device, channels=count, rate=rate), wiring
