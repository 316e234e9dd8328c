"""``radarspeech devices`` and ``monitor``: finding the hardware, and aiming the radar."""

from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import takewhile
from math import inf, isnan
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from radarspeech.cli import terminal
from radarspeech.cli.capture_options import HighestF0, LowestF0
from radarspeech.cli.meters import decibels, figure, meter, panel
from radarspeech.errors import RadarSpeechError

if TYPE_CHECKING:
    from radarspeech.live.devices import SoundDevice
    from radarspeech.live.monitor import Reading

RadarInput = Annotated[
    str | None,
    typer.Option("--device", "-d", help="The radar's input: a number or a part of a name from 'devices'."),
]
InputChannels = Annotated[
    str, typer.Option("--channels", help="What each of its channels is, in turn: i, q, mic or skip.")
]
InputRate = Annotated[int | None, typer.Option("--rate", help="Its samples per second; by default its own.")]
Seconds = Annotated[float, typer.Option(help="Stop after this long.", show_default="Ctrl-C")]


def devices() -> None:
    """List the sound inputs, which of them can carry I/Q, the sound outputs and the cameras."""
    from radarspeech.live.camera import cameras
    from radarspeech.live.devices import sound_inputs, sound_outputs

    try:
        inputs = [[*_describe(each), "yes" if each.carries_iq else "no"] for each in sound_inputs()]
        _list("sound input", ["--device", "name", "host", "channels", "rate, Hz", "I/Q"], inputs)
        outputs = list(map(_describe, sound_outputs()))
        _list("sound output", ["--to", "name", "host", "channels", "rate, Hz"], outputs)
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
    seconds: Seconds = inf,
) -> None:
    """Show F0, level and set-up faults as they happen. Into a pipe, it writes a CSV row every 40 ms."""
    from radarspeech.live import monitor as live

    show = _draw if terminal.results.is_terminal else _write_rows
    stream = live.monitor(device, channels=channels, rate=rate, fmin=fmin, fmax=fmax)
    with closing(stream), suppress(KeyboardInterrupt):
        show(takewhile(lambda reading: reading.time <= seconds, stream))


def _describe(device: "SoundDevice") -> list[str]:
    name = f"{device.name} (default)" if device.is_default else device.name
    return [str(device.index), name, device.host, str(device.channels), f"{device.rate:g}"]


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
    rows = {
        "F0": figure(reading.f0, "Hz"),
        "Voice": meter(reading.level_db),
        "Input peak": meter(decibels(reading.peak)),
        "Signal to noise": figure(reading.snr_db, "dB"),
    }
    return panel(rows, reading.faults)


def _write_rows(readings: Iterable["Reading"]) -> None:
    named: set[str] = set()
    for count, reading in enumerate(readings):
        if not count:
            terminal.say("time_s,f0_hz,level_db,peak_db")
        values = (reading.time, reading.f0, reading.level_db, decibels(reading.peak))
        terminal.say(",".join("" if isnan(value) else f"{value:.2f}" for value in values))
        for kind in reading.faults.keys() - named:
            terminal.warning(terminal.fault(kind, reading.faults[kind]))
        named = set(reading.faults)
