"""Reading a sound card, with a time axis that stays true when samples are lost."""

import queue
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, repeat
from typing import Any, NamedTuple

import numpy as np

from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.io.capture import Channels
from radarspeech.io.channels import Wiring, stated_wiring
from radarspeech.live.clocks import Pacer, SampleClock
from radarspeech.live.devices import Device, find_input, portaudio
from radarspeech.signals import Array

FULL_SCALE = 2**31
"""Samples are 32-bit integers, which keep every bit of any converter."""

PATIENCE = 10
"""Seconds after which a device that gives nothing counts as gone."""

_BLOCK_S = 0.01
_MOST_BLOCKS_WAITING = 200
_RATES = (2000, 192_000)


class _Block(NamedTuple):
    samples: Array
    arrived: float
    follows_gap: bool


class _Inbox:
    """Hands blocks from PortAudio's thread, which must not wait for a reader, to whoever reads them."""

    def __init__(self, rate: float, name: str) -> None:
        self._pacer, self._name = Pacer(rate), name
        self._queue = queue.Queue[_Block](_MOST_BLOCKS_WAITING)
        self._has_gap = False

    def receive(self, samples: Array, count: int, times: Any, status: Any) -> None:
        """The stream's callback."""
        self._pacer.wait(count)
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
            taken = (np.array([each.arrived for each in (block, *held)]) - clock.origin) * clock.rate
            clock.skip(lost := max(0, round((taken - ends).min())))
            # In pieces, since a computer that slept has lost hours.
            seconds, rest = divmod(lost, round(clock.rate))
            yield from repeat(np.zeros((len(samples), round(clock.rate)), samples.dtype), seconds)
            samples = np.pad(samples, [(0, 0), (rest, 0)])
        clock.advance(block.samples.shape[1], now=block.arrived)
        yield samples
