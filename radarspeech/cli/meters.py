"""Figures and bars for the displays of ``monitor`` and ``live``."""

from math import isnan, log10, nan

from rich.text import Text

from radarspeech.cli import terminal

_BAR = 30  # characters
_QUIETEST_DB = -90


def panel(rows: dict[str, str], faults: dict[str, str]) -> Text:
    """Set out a figure on each line, and under them the faults."""
    return Text.assemble(
        "\n".join(f"{name:<16}{shown}" for name, shown in rows.items()),
        *((f"\n{terminal.fault(kind, advice)}", "yellow") for kind, advice in faults.items()),
        no_wrap=False,
        overflow="fold",
    )


def figure(value: float | None, unit: str) -> str:
    return f"{'-' if value is None or isnan(value) else round(value):>4} {unit}"


def meter(level_db: float) -> str:
    filled = 0 if isnan(level_db) else round(_BAR * min(1 - level_db / _QUIETEST_DB, 1))
    return f"{figure(level_db, 'dB')}  {'#' * filled:.<{_BAR}}"


def decibels(amplitude: float) -> float:
    return 20 * log10(amplitude) if amplitude else nan
