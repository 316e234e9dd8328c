"""The command line. It parses, calls and prints; commands import their stages only when they run."""

import sys
import warnings

import typer

from radarspeech.cli import terminal
from radarspeech.errors import RadarSpeechError

app = typer.Typer(
    help="Speech without a microphone, from a 24 GHz throat radar and a webcam.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    """Run the program, turning bad input into one line and exit status 1."""
    warnings.showwarning = lambda message, *_, **__: terminal.warning(str(message))
    try:
        app(prog_name="radarspeech")
    except (RadarSpeechError, OSError) as error:
        terminal.error(str(error))
        sys.exit(1)
