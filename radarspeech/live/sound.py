"""Reading a sound card, with a time axis that stays true when samples are lost."""

import queue
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from math import inf
from typing import Any, NamedTuple

import numpy as np

from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.io.capture import Channels
from radarspeech.io.channels import Wiring, stated_wiring
from radarspeech.live.devices import Device, find_input, portaudio
from radarspeech.signals import Array

FULL_SCALE = 2**31
"""Samples are 32-bit integers, which keep every bit of any converter."""

SETTLING = 0.3
"""Seconds of signal after which the start time is final."""

PATIENCE = 10
"""Seconds after which a device that gives nothing counts as gone."""

_BLOCK_S = 0.01
_MOST_BLOCKS_WAITING = 200
_RATES = (2000, 192_000)
_FASTEST_CLOCK = 1.002  # a real card is within 1.0001


@dataclass
class SampleClock:
    """Places the samples of a stream on `time.perf_counter`, the one clock that is fine on every system.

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

    def advance(self, count: int, *, now: float) -> None:
        """Count a block that arrived at `now`."""
        self.length += count
        if self.start == inf or self.length <= SETTLING * self.rate:
            self.start = min(self.start, now - self.length / self.rate)

    def skip(self, count: int) -> None:
        """Count an overflow, and the samples that it lost."""
        self.length += count
        self.overflows += 1


class _Block(NamedTuple):
    samples: Array
    arrived: float
    follows_gap: bool


class _Inbox:
    """Hands blocks from PortAudio's thread, which must not wait for a reader, to whoever reads them."""

    def __init__(self, rate: float, name: str) -> None:
        self._rate, self._name = rate, name
        self._queue = queue.Queue[_Block](_MOST_BLOCKS_WAITING)
        self._due, self._has_gap = time.perf_counter(), False

    def receive(self, samples: Array, count: int, times: Any, status: Any) -> None:
        """The stream's callback."""
        # A virtual device has no clock, and unchecked would fill the disk in seconds. A real one never waits.
        self._due += count / self._rate / _FASTEST_CLOCK
        if (early := self._due - time.perf_counter()) > 0:
            time.sleep(early)
        block = _Block(samples.T.copy(), time.perf_counter(), self._has_gap or status.input_overflow)
        self._has_gap = self._queue.full()
        if not self._has_gap:
            self._queue.put(block)

    def __iter__(self) -> Iterator[_Block]:
        try:
            while True:
                yield self._queue.get(timeout=PATIENCE)
        except queue.Empty:
            raise RadarSpeechError(f"Sound {self._name} gives no more samples; check its cable.") from None


class SoundCard:
    """An input, checked at once and opened only while it is read. By default `rate` is the device's own."""

    def __init__(self, device: Device, *, channels: int, rate: float | None = None) -> None:
        self.input = find_input(device, channels=channels)
        require_numbers(rate=self.input.rate if rate is None else rate)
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

    @contextmanager
    def stream(self, clock: SampleClock, *, latency: float) -> Iterator[Iterator[Array]]:
        """Yield blocks of 10 ms, shape (channels, n), with zeros in place of samples that were lost.

        The card holds `latency` seconds for a program that stalls, and two more wait for a late reader.
        Any thread may read the blocks, but WASAPI fails if a bare thread opens the stream. Samples come by
        callback, since DirectSound and WDM-KS have no working blocking read.
        """
        inbox, size = _Inbox(self.rate, str(self.input)), round(_BLOCK_S * self.rate)
        with self._explained() as library:
            opened = library.InputStream(
                blocksize=size, latency=latency, callback=inbox.receive, **self._settings
            )
            with opened:
                yield _in_place(iter(inbox), clock, ahead=round(latency / _BLOCK_S))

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
    require_type("channels", channels, str, list, tuple)
    count = len(channels.split(",") if isinstance(channels, str) else channels)
    wiring = stated_wiring(channels, count)
    return SoundCard(device, channels=count, rate=rate), wiring


def _in_place(blocks: Iterator[_Block], clock: SampleClock, *, ahead: int) -> Iterator[Array]:
    """Fill each gap with zeros. The promptest of the blocks `ahead` tells its length: the rest had queued."""
    held: list[_Block] = []
    while block := held.pop(0) if held else next(blocks, None):
        samples = block.samples
        if block.follows_gap and clock.length:
            held += islice(blocks, ahead - len(held))
            ends = clock.length + np.cumsum([each.samples.shape[1] for each in (block, *held)])
            taken = (np.array([each.arrived for each in (block, *held)]) - clock.start) * clock.rate
            clock.skip(lost := max(0, round((taken - ends).min())))
            samples = np.pad(samples, [(0, 0), (lost, 0)])
        clock.advance(block.samples.shape[1], now=block.arrived)
        yield samples
