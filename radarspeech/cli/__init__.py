"""The command line. It parses, calls and prints; commands import their stages only when they run."""

import io
import sys
import warnings
from collections.abc import Callable

import typer

from radarspeech.cli import (
    deep,
    demo,
    diagnose,
    evaluate,
    lips,
    live,
    mos,
    pitch,
    record,
    recover,
    simulate,
    speak,
    spoken_commands,
    terminal,
    train,
)
from radarspeech.cli.batch import with_scheduler
from radarspeech.errors import RadarSpeechError

app = typer.Typer(
    help="Speech without a microphone, from a 24 GHz throat radar and a webcam.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Recovering speech": [demo.demo, train.train, recover.recover],
    "One stage at a time": [pitch.pitch, lips.lips, speak.resynthesize, speak.synthesize, simulate.simulate],
    "Setting up and recording": [live.devices, live.monitor, diagnose.diagnose, record.record],
    "Scoring": [evaluate.evaluate, evaluate.paper_experiment, mos.mos],
}
for panel, functions in COMMANDS.items():
    for function in functions:
        app.command(rich_help_panel=panel)(with_scheduler(function))
for name, group in {"commands": spoken_commands.app, "deep": deep.app}.items():
    for member in group.registered_commands:
        member.callback = member.callback and with_scheduler(member.callback)
    app.add_typer(group, name=name, rich_help_panel="Beyond formants")


def main() -> None:
    """Run the program, turning bad input into one line and exit status 1."""
    warnings.showwarning = lambda message, *_, **__: terminal.warning(str(message))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot spell must not end a run
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="radarspeech")
    except (RadarSpeechError, OSError) as error:
        terminal.error(str(error))
        sys.exit(1)
