"""Radar captures on disk."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError, require_file, warn
from radarspeech.io.audio import BLOCK, Sound, gather, open_sound, write_wav
from radarspeech.io.channels import Wiring, infer_wiring, stated_wiring
from radarspeech.io.columns import is_table, read_columns
from radarspeech.io.damage import Damage
from radarspeech.signals import Array, Audio, Capture
from radarspeech.signals.waveforms import check_rate

MAX_HOURS = 24

_HEAD_S = 20
_MAX_HEAD_BLOCKS = 64

Channels = str | Sequence[str] | None
Report = Callable[[str, str], None]
"""Called with the kind of a fault, and a sentence that gives its remedy."""


@dataclass(frozen=True)
class OpenCapture:
    """A capture that is being read: `blocks` yields all of its channels, shape (channels, n)."""

    rate: float
    duration: float
    wiring: Wiring
    blocks: Iterator[Array]


def read_capture(path: str | Path, *, rate: float | None = None, channels: Channels = None) -> Capture:
    """Read a radar capture. Faults of wiring, clipping, gating and dropouts are named in warnings.

    Parameters
    ----------
    path : str or Path
        Any common audio file, or columns in ``.csv``, ``.tsv``, ``.txt``, ``.dat``, ``.npy`` or ``.mat``.
    rate : float, optional
        Samples per second of a file of columns. An audio file carries its own.
    channels : str or sequence of str, optional
        The role of each channel in turn: ``i``, ``q``, ``mic`` or ``skip``, as in ``"i,q,mic"``. By
        default two channels are I and Q, unless one is dead, a copy or a microphone. A column of times is
        skipped, and columns named I, Q and mic are taken by name.
    """
    return _load(require_file(path), rate, channels, None)


def examine_capture(
    capture: Capture | str | Path, *, rate: float | None = None, channels: Channels = None
) -> tuple[Capture, dict[str, str]]:
    """Return a capture as `read_capture` would, and by kind the faults that it would warn of."""
    faults: dict[str, str] = {}
    if not isinstance(capture, Capture):
        return _load(require_file(capture), rate, channels, faults.__setitem__), faults
    source = _open(_in_blocks(_channels(capture), capture.rate), None, [], "The capture", faults.__setitem__)
    return _collect(source, "The capture"), faults


def write_capture(path: str | Path, capture: Capture) -> None:
    """Write I and Q, or the one channel, as a WAV file of 32-bit floats, which cannot clip."""
    write_wav(path, _channels(capture).astype(np.float32), capture.rate)


@contextmanager
def open_capture(
    path: Path, *, rate: float | None = None, channels: Channels = None, report: Report | None = None
) -> Iterator[OpenCapture]:
    """Read a capture in blocks, so that an audio file of any length takes little memory."""
    with _open_channels(path, rate) as (sound, names):
        yield _open(sound, channels, names, path, report or (lambda _, fault: warn(f"{path}: {fault}")))


def _load(path: Path, rate: float | None, channels: Channels, report: Report | None) -> Capture:
    with open_capture(path, rate=rate, channels=channels, report=report) as source:
        return _collect(source, path)


def _collect(source: OpenCapture, name: Path | str) -> Capture:
    samples = gather(source.blocks, name=name, rate=source.rate, duration=source.duration)
    wiring = source.wiring
    microphone = None if wiring.microphone is None else Audio(samples[wiring.microphone], source.rate)
    return Capture(wiring.radar(samples), source.rate, microphone)


def _open(
    sound: Sound, channels: Channels, names: list[str], name: Path | str, report: Report
) -> OpenCapture:
    blocks = _mended(sound, name, report)
    head = list(islice(blocks, 1 + int(min(_HEAD_S * sound.rate / BLOCK, _MAX_HEAD_BLOCKS))))
    try:
        if channels is None:
            wiring = infer_wiring(np.hstack(head), sound.rate, names)
        else:
            wiring = stated_wiring(channels, len(head[0]))
    except RadarSpeechError as error:
        raise RadarSpeechError(f"{name}: {error}") from None
    if wiring.fault:
        report("wiring", wiring.fault)
    return OpenCapture(
        sound.rate, sound.duration, wiring, _inspected(chain(head, blocks), wiring, sound.rate, report)
    )


def _channels(capture: Capture) -> Array:
    samples = capture.samples
    return np.array([samples.real, samples.imag] if capture.is_quadrature else [samples])


def _in_blocks(table: Array, rate: float) -> Sound:
    length = table.shape[1]
    return Sound(rate, (table[:, start : start + BLOCK] for start in range(0, length, BLOCK)), length / rate)


@contextmanager
def _open_channels(path: Path, rate: float | None) -> Iterator[tuple[Sound, list[str]]]:
    if not is_table(path):
        with open_sound(path) as sound:
            if rate not in (None, sound.rate):
                warn(f"{path} carries its own rate, {sound.rate} Hz, which is used instead of {rate:g} Hz.")
            yield sound, []
        return
    if rate is None:
        raise RadarSpeechError(
            f"{path} does not say how fast it was sampled; give its rate, as in --rate 8000."
        )
    check_rate(rate, name=str(path))
    table, names = read_columns(path)
    yield _in_blocks(table, rate), names


def _mended(sound: Sound, name: Path | str, report: Report) -> Iterator[Array]:
    """The blocks, with samples that are not finite bridged by straight lines."""
    length = bridged = 0
    for block in sound.blocks:
        if max(sound.duration, length / sound.rate) > MAX_HOURS * 3600:
            raise RadarSpeechError(f"{name} is longer than {MAX_HOURS} hours; split it.")
        for channel in () if np.isfinite(block).all() else block:
            finite = np.isfinite(channel)
            if not finite.any():
                raise RadarSpeechError(
                    f"{name}: a channel is NaN or infinite from {length / sound.rate:.1f} s on; cut that out."
                )
            channel[~finite] = np.interp(np.flatnonzero(~finite), np.flatnonzero(finite), channel[finite])
            bridged += int((~finite).sum())
        length += block.shape[1]
        yield block
    if bridged:
        report(
            "not finite",
            f"{bridged} NaN or infinite sample(s) were bridged; check the program that wrote it.",
        )


def _inspected(blocks: Iterator[Array], wiring: Wiring, rate: float, report: Report) -> Iterator[Array]:
    damage = Damage(rate)
    for block in blocks:
        damage.inspect([block[index] for index in (wiring.i, wiring.q) if index is not None])
        yield block
    for kind, fault in damage.faults().items():
        report(kind, fault)
