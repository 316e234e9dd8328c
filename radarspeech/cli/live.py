"""``radarspeech devices`` and ``monitor``: finding the hardware, and aiming the radar."""

from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import takewhile
from math import inf, isnan, log10
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from radarspeech.cli import terminal
from radarspeech.cli.capture_options import HighestF0, LowestF0
from radarspeech.errors import RadarSpeechError

if TYPE_CHECKING:
    from radarspeech.live.devices import SoundInput
    from radarspeech.live.monitor import Reading

RadarInput = Annotated[
    str | None,
    typer.Option("--device", "-d", help="The radar's input: a number or a part of a name from 'devices'."),
]
InputChannels = Annotated[
    str, typer.Option("--channels", help="What each of its channels is, in turn: i, q, mic or skip.")
]
InputRate = Annotated[int | None, typer.Option("--rate", help="Its samples per second; by default its own.")]

_BAR = 30  # characters
_QUIETEST_DB = -90


def devices() -> None:
    """List the sound inputs, which of them can carry I/Q, and the cameras."""
    from radarspeech.live.camera import cameras
    from radarspeech.live.devices import sound_inputs

    try:
        inputs = list(map(_describe, sound_inputs()))
        _list("sound input", ["--device", "name", "host", "channels", "rate, Hz", "I/Q"], inputs)
    except RadarSpeechError as error:
        terminal.warning(str(error))
    found = [[str(c.index), f"{c.width} x {c.height}", f"{c.rate:g}"] for c in cameras()]
    _list("camera", ["--camera", "pixels", "frames/s"], found)


def monitor(
    device: RadarInput = None,
    channels: InputChannels = "i,q",
    rate: InputRate = None,
    fmin: LowestF0 = None,
    fmax: HighestF0 = None,
    seconds: Annotated[float, typer.Option(help="Stop after this long.", show_default="Ctrl-C")] = inf,
) -> None:
    """Show F0, level and set-up faults as they happen. Into a pipe, it writes a CSV row every 40 ms."""
    from radarspeech.live import monitor as live

    show = _draw if terminal.results.is_terminal else _write_rows
    stream = live.monitor(device, channels=channels, rate=rate, fmin=fmin, fmax=fmax)
    with closing(stream), suppress(KeyboardInterrupt):
        show(takewhile(lambda reading: reading.time <= seconds, stream))


def _describe(device: "SoundInput") -> list[str]:
    name = f"{device.name} (default)" if device.is_default else device.name
    iq = "yes" if device.carries_iq else "no"
    return [str(device.index), name, device.host, str(device.channels), f"{device.rate:g}", iq]


def _list(kind: str, header: list[str], rows: list[list[str]]) -> None:
    if rows:
        terminal.table(header, rows, title=f"{kind.capitalize()}s")
    else:
        terminal.say(f"No {kind} was found.")


def _draw(readings: Iterable["Reading"]) -> None:
    from rich.live import Live

    terminal.say("Speak with pauses, and move the radar until the voice is strongest. Ctrl-C stops.")
    with Live(console=terminal.results, auto_refresh=False) as display:
        for reading in readings:
            display.update(_panel(reading), refresh=True)


def _panel(reading: "Reading") -> Text:
    f0 = "-" if isnan(reading.f0) else f"{reading.f0:.0f}"
    snr = "-" if reading.snr_db is None else f"{reading.snr_db:.0f}"
    return Text.assemble(
        f"F0              {f0:>4} Hz\n",
        f"Voice           {_meter(reading.level_db)}\n",
        f"Input peak      {_meter(_decibels(reading.peak))}\n",
        f"Signal to noise {snr:>4} dB",
        *((f"\n{terminal.fault(kind, advice)}", "yellow") for kind, advice in reading.faults.items()),
        no_wrap=False,
        overflow="fold",
    )


def _meter(decibels: float) -> str:
    if isnan(decibels):
        return f"{'-':>4} dB  {'.' * _BAR}"
    return f"{decibels:4.0f} dB  {'#' * round(_BAR * min(1 - decibels / _QUIETEST_DB, 1)):.<{_BAR}}"


def _write_rows(readings: Iterable["Reading"]) -> None:
    named: set[str] = set()
    for count, reading in enumerate(readings):
        if not count:
            terminal.say("time_s,f0_hz,level_db,peak_db")
        values = (reading.time, reading.f0, reading.level_db, _decibels(reading.peak))
        terminal.say(",".join("" if isnan(value) else f"{value:.2f}" for value in values))
        for kind in reading.faults.keys() - named:
            terminal.warning(terminal.fault(kind, reading.faults[kind]))
        named = set(reading.faults)


def _decibels(amplitude: float) -> float:
    return 20 * log10(amplitude) if amplitude else float("nan")
