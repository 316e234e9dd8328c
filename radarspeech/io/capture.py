"""Radar captures on disk."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError, require_file, require_numbers, require_type, warn
from radarspeech.io.audio import BLOCK, Sound, gather, open_sound, write_wav
from radarspeech.io.channels import Wiring, hears_sound, infer_wiring, stated_wiring
from radarspeech.io.clock import agreed_rate
from radarspeech.io.columns import COLUMN_SUFFIXES, read_columns
from radarspeech.io.damage import Damage, Report
from radarspeech.io.headings import StatedRate
from radarspeech.io.radio import RADIO_SUFFIXES, open_radio
from radarspeech.signals import Array, Audio, Capture, sealed
from radarspeech.signals.waveforms import check_rate

MAX_HOURS = 24

_HEAD_S = 20
_MAX_HEAD_SAMPLES = 1 << 22
_NO_RADAR = "it sounds like a microphone, not a radar; check the file, and the input that was recorded."

Channels = str | Sequence[str] | None


@dataclass(frozen=True)
class OpenCapture:
    """A capture that is being read: `blocks` yields all of its channels, shape (channels, n)."""

    rate: float
    duration: float
    wiring: Wiring
    blocks: Iterator[Array]


@dataclass(frozen=True)
class _Source:
    """A file's channels, their names if they have any, and where clocks stood among them."""

    sound: Sound
    names: Sequence[str] = ()
    clocks: Sequence[int] = ()


def read_capture(path: str | Path, *, rate: float | None = None, channels: Channels = None) -> Capture:
    """Read a radar capture. Faults of wiring, clipping, gating, dropouts and gaps are named in warnings.

    Parameters
    ----------
    path : str or Path
        Any common audio file; columns in text, ``.npy`` or ``.mat``; SigMF; or raw I/Q such as ``.cfile``.
    rate : float, optional
        Samples per second, for a file that has neither times nor a rate of its own. It is an error to
        contradict those.
    channels : str or sequence of str, optional
        The role of each channel in turn: ``i``, ``q``, ``mic`` or ``skip``, as in ``"i,q,mic"``. By
        default two channels are I and Q, unless one is dead, a copy or a microphone, and columns named I, Q
        and mic are taken by name. Times and row numbers are no channels.

    Returns
    -------
    Capture
        From the first sample, with every gap at its true length. Audio has a full scale of 1, and columns
        that are headed with a unit of voltage are in volts.

    Examples
    --------
    >>> rs.read_capture("data_samples/test/take09.radar.wav").is_quadrature
    True
    >>> times = np.arange(2000) / 2  # milliseconds
    >>> np.savetxt("scope.csv", np.c_[times, np.cos(times), np.sin(times)], header="time_ms I Q")
    >>> rs.read_capture("scope.csv").rate
    2000.0
    """
    return _load(require_file(path), rate, channels, None)


def examine_capture(
    capture: Capture | str | Path, *, rate: float | None = None, channels: Channels = None
) -> tuple[Capture, dict[str, str]]:
    """Return a capture as `read_capture` would, and by kind the faults that it would warn of."""
    faults: dict[str, str] = {}
    if not isinstance(capture, Capture):
        return _load(require_file(capture), rate, channels, faults.__setitem__), faults
    if rate is not None or channels is not None:
        raise RadarSpeechError("rate and channels are for a file; a Capture has its own, so leave them out.")
    source = _open(
        _Source(_in_blocks(_channels(capture), capture.rate)), None, "The capture", faults.__setitem__
    )
    return _collect(source, "The capture"), faults


def write_capture(path: str | Path, capture: Capture, *, overwrite: bool = False) -> None:
    """Write I and Q, or the one channel, as a WAV file of 32-bit floats, which cannot clip.

    Parameters
    ----------
    path : str or Path
        Ends in ``.wav``.
    capture : Capture
        At a whole number of samples per second. Its microphone is not written.
    overwrite : bool
        Replace a file even if it is no earlier result of the same kind.

    Examples
    --------
    >>> rs.write_capture("copy.wav", rs.read_capture("data_samples/test/take09.radar.wav"))
    """
    require_type("capture", capture, Capture)
    write_wav(path, _channels(capture).astype(np.float32), capture.rate, overwrite=overwrite)


@contextmanager
def open_capture(
    path: Path, *, rate: float | None = None, channels: Channels = None, report: Report | None = None
) -> Iterator[OpenCapture]:
    """Read a capture in blocks, so that audio or a radio's file of any length takes little memory.

    Without a `report`, faults are warned of, and a stereo microphone is refused.
    """

    def complain(kind: str, fault: str) -> None:
        if kind == "microphone":
            raise RadarSpeechError(f"{path}: {fault}")
        warn(f"{path}: {fault}")

    with _open_channels(path, rate, channels, report or complain) as source:
        yield _open(source, channels, path, report or complain)


def _load(path: Path, rate: float | None, channels: Channels, report: Report | None) -> Capture:
    with open_capture(path, rate=rate, channels=channels, report=report) as source:
        return _collect(source, path)


def _collect(source: OpenCapture, name: Path | str) -> Capture:
    samples = gather(source.blocks, name=name, rate=source.rate, duration=source.duration)
    wiring = source.wiring
    microphone = None if wiring.microphone is None else Audio(samples[wiring.microphone], source.rate)
    return Capture(sealed(wiring.radar(samples)), source.rate, microphone)


def _open(source: _Source, channels: Channels, name: Path | str, report: Report) -> OpenCapture:
    sound = source.sound
    blocks = _mended(sound, name, report)
    head = _head(blocks, min(_HEAD_S * sound.rate, _MAX_HEAD_SAMPLES))
    with _naming(name):
        if channels is None:
            wiring = infer_wiring(samples := np.hstack(head), sound.rate, source.names)
        else:
            wiring = stated_wiring(channels, len(head[0]), source.clocks)
    if channels is None and hears_sound(samples, sound.rate, wiring):
        if len(samples) > 1:
            report(
                "microphone",
                f"{_NO_RADAR} If it is a radar's, say which channel is which, as in --channels i,q.",
            )
        else:
            report("wiring", f"{_NO_RADAR} If it is a radar's, --channels i says so.")
    elif wiring.fault:
        report("wiring", wiring.fault)
    return OpenCapture(
        sound.rate, sound.duration, wiring, _inspected(chain(head, blocks), wiring, sound.rate, report)
    )


def _head(blocks: Iterator[Array], length: float) -> list[Array]:
    head = []
    for block in blocks:
        head.append(block)
        if (length := length - block.shape[1]) < 0:
            break
    return head


@contextmanager
def _naming(name: Path | str) -> Iterator[None]:
    """Put the file's name before an error that speaks only of "it"."""
    try:
        yield
    except RadarSpeechError as error:
        raise RadarSpeechError(f"{name}: {error}") from error.__cause__


def _channels(capture: Capture) -> Array:
    samples = capture.samples
    return np.array([samples.real, samples.imag] if capture.is_quadrature else [samples])


def _in_blocks(table: Array, rate: float) -> Sound:
    length = table.shape[1]
    return Sound(rate, (table[:, start : start + BLOCK] for start in range(0, length, BLOCK)), length / rate)


@contextmanager
def _open_channels(path: Path, rate: float | None, channels: Channels, report: Report) -> Iterator[_Source]:
    if rate is not None:
        require_numbers(rate=rate)
        check_rate(rate := float(rate), name=str(path))
    if path.suffix.lower() in COLUMN_SUFFIXES:
        with _naming(path):
            columns = read_columns(path, rate=rate, trusted=channels is not None)
        check_rate(columns.rate, name=str(path))
        for kind, fault in columns.faults.items():
            report(kind, fault)
        yield _Source(_in_blocks(columns.samples, columns.rate), columns.names, columns.clocks)
    elif path.suffix.lower() in RADIO_SUFFIXES:
        with _naming(path):
            sound = open_radio(path, rate=rate, report=report)
        check_rate(sound.rate, name=str(path))
        yield _Source(sound)
    else:
        with open_sound(path, report=report, bridged=True) as sound:
            with _naming(path):
                agreed_rate(StatedRate(sound.rate), rate)
            yield _Source(sound)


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
