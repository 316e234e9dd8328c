"""What a file says in words about its samples: the names and units of its columns, and its rate."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from radarspeech.errors import RadarSpeechError

# U+FFFD is what UTF-8 makes of a micro sign that Windows wrote.
_MICRO = ("u", "\N{MICRO SIGN}", "\N{GREEK SMALL LETTER MU}", "\N{REPLACEMENT CHARACTER}", "micro")
_FRACTIONS = {"": 1.0, "m": 1e-3, "milli": 1e-3, "n": 1e-9, "nano": 1e-9} | dict.fromkeys(_MICRO, 1e-6)
_MULTIPLES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}


def _units(*names: str) -> dict[str, float]:
    return {prefix + name: size for prefix, size in _FRACTIONS.items() for name in names}


_SECONDS = _units("s", "sec", "secs", "second", "seconds")
_VOLTS = _units("v", "volt", "volts")
_DECIBELS = {"db", "dbfs", "dbv", "dbm", "dbu"}
_HERTZ = {prefix + name: size for prefix, size in _MULTIPLES.items() for name in ("hz", "sa", "s", "sps")}

_UNIT = r"[^\W\d_]+|\ufffds"
_STATEMENT = re.compile(
    r"(?:\b(?P<rate>sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|f_?s|^\W*(?:rate|sr))"
    r"|\b(?:sampl(?:e|ing)[ _]?(?:interval|period)|(?:[xt]_?|time[ _]?)(?:inc(?:rement)?|interval)"
    r"|delta[ _]?[xt]|^\W*(?:increment|dt|ts)))"
    rf"(?:[ _]*[(\[]?(?P<before>{_UNIT})[)\]]?)?[\s:=,;|\"]+"
    rf"(?P<value>\d*\.?\d+(?:e[-+]?\d+)?) ?(?P<after>{_UNIT})?",
    re.IGNORECASE,
)
_MOST_DOUBT = 0.025  # LabVIEW's six decimals, at 48 kHz


@dataclass(frozen=True)
class Heading:
    """The text above a column, such as ``Time (ms)`` or ``CH1 in V``."""

    text: str = ""

    @property
    def words(self) -> list[str]:
        """In lower case. A number stays with the word before it."""
        parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", self.text)
        return re.findall(r"(?:[^\W_]|\ufffd)+", parted.lower())

    @property
    def name(self) -> str:
        """The first word."""
        return next(iter(self.words), "")

    @property
    def seconds(self) -> float | None:
        """The column's unit in seconds, if it is a unit of time."""
        return next((_SECONDS[word] for word in reversed(self.words) if word in _SECONDS), None)

    @property
    def volts(self) -> float:
        """The column's unit in volts; 1 if it names none."""
        return next((_VOLTS[word] for word in reversed(self.words) if word in _VOLTS), 1.0)

    @property
    def is_time(self) -> bool:
        """Whether the name is that of a time."""
        return self.name in ("t", "time", "times", "timestamp") or (
            self.name in _SECONDS and self.name != "s"
        )

    @property
    def is_decibels(self) -> bool:
        """Whether the unit is logarithmic."""
        return bool(_DECIBELS.intersection(self.words))

    @property
    def is_unit(self) -> bool:
        """Whether it is a unit and nothing else, as in a row below the names."""
        return len(self.words) == 1 and self.name in {*_SECONDS, *_VOLTS, *_DECIBELS}


@dataclass(frozen=True)
class StatedRate:
    """Samples per second by the file's own account, and the share by which its rounding may put that out."""

    hertz: float
    doubt: float = 0.0


def stated_rate(notes: Iterable[str]) -> StatedRate | None:
    """The rate in lines such as ``Sample rate: 8 kHz``, ``fs=8000`` or ``Delta_X 0.000125``."""
    rates = []
    for found in (found for note in notes for found in _STATEMENT.finditer(note)):
        value, units = Decimal(found["value"]), _HERTZ if found["rate"] else _SECONDS
        before, after = ((found[place] or "").lower() for place in ("before", "after"))
        if not 1e-30 < value < 1e30 or (before and before not in units):
            continue
        size = float(value) * units.get(before or after, 1.0)
        if found["rate"]:
            rates.append(StatedRate(size))
        else:
            last_digit = 10.0 ** int(value.as_tuple().exponent) / float(value)
            rates.append(StatedRate(float(f"{1 / size:.7g}"), min(last_digit / 2, _MOST_DOUBT)))
    best = min(rates, key=lambda rate: rate.doubt, default=None)
    for rate in rates:
        if best and abs(rate.hertz / best.hertz - 1) > rate.doubt + 1e-3:
            raise RadarSpeechError(
                f"it states two rates, {best.hertz:g} Hz and {rate.hertz:g} Hz; delete the wrong one, "
                "or save each part by itself."
            )
    return best
