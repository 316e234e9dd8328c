"""The command line. It parses, calls and prints; commands import their stages only when they run."""

import io
import sys
import warnings
from importlib import import_module

import typer

from radarspeech.cli import terminal
from radarspeech.cli.batch import with_scheduler
from radarspeech.errors import RadarSpeechError

COMMANDS = {
    "Recovering speech": {
        "demo": "demo.demo",
        "train": "train.train",
        "recover": "recover.recover",
        "live": "speak_live.live",
    },
    "One stage at a time": {
        "pitch": "pitch.pitch",
        "lips": "lips.lips",
        "resynthesize": "speak.resynthesize",
        "synthesize": "speak.synthesize",
        "simulate": "simulate.simulate",
    },
    "Setting up and recording": {
        "devices": "live.devices",
        "monitor": "live.monitor",
        "diagnose": "diagnose.diagnose",
        "record": "record.record",
    },
    "Scoring": {
        "compare": "compare.compare",
        "evaluate": "evaluate.evaluate",
        "paper-experiment": "evaluate.paper_experiment",
        "mos": "mos.mos",
    },
    "Beyond formants": {"commands": "spoken_commands.app", "deep": "deep.app"},
}
"""For each panel of the help, its commands, and the function or the group in this package that each is."""


def program(chosen: str | None = None) -> typer.Typer:
    """The whole program, or just the `chosen` command, since Typer takes 0.1 s to prepare them all."""
    app = typer.Typer(
        help="Speech without a microphone, from a 24 GHz throat radar and a webcam.",
        callback=lambda: None,  # or a lone command would lose its name
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    entries = [(panel, name, place) for panel, places in COMMANDS.items() for name, place in places.items()]
    for panel, name, place in [entry for entry in entries if entry[1] == chosen] or entries:
        module, attribute = place.split(".")
        command = getattr(import_module(f"{__name__}.{module}"), attribute)
        if isinstance(command, typer.Typer):
            for member in command.registered_commands:
                member.callback = member.callback and with_scheduler(member.callback)
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(with_scheduler(command))
    return app


def __getattr__(name: str) -> typer.Typer:
    """`app` is the whole program, made when it is asked for."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return program()


def main() -> None:
    """Run the program, turning bad input into one line and exit status 1."""
    warnings.showwarning = lambda message, *_, **__: terminal.warning(str(message))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot spell must not end a run
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        program(*sys.argv[1:2])(prog_name="radarspeech")
    except (RadarSpeechError, OSError) as error:
        terminal.error(str(error))
        sys.exit(1)
