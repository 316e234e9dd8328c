"""From a file's columns to evenly spaced channels in one unit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.array_files import read_mat, read_npy
from radarspeech.io.clock import Timing, find_timing, is_clock
from radarspeech.io.damage import describe_gaps
from radarspeech.io.headings import Heading
from radarspeech.io.misfits import refuse_misfits, refuse_pairs
from radarspeech.io.sheet import Sheet
from radarspeech.io.text_columns import read_text_columns
from radarspeech.signals import Array

MAX_BYTES = 1 << 30

_OVER_RANGE = 9e37  # SCPI instruments write 9.9e37 for infinity
_WILD = 9  # one digit too many
_TEXT = (".csv", ".tsv", ".txt", ".dat", ".log", ".lvm", ".asc", ".prn")
_READERS = {".npy": read_npy, ".mat": read_mat} | dict.fromkeys(_TEXT, read_text_columns)

COLUMN_SUFFIXES = frozenset(_READERS)


@dataclass(frozen=True)
class Columns:
    """The channels in a file of columns.

    Attributes
    ----------
    samples : ndarray, shape (channels, n)
        A complex column gives two channels, I and Q.
    rate : float
    names : list of str
        The first word of each channel's heading, in lower case.
    clocks : list of int
        Where the columns of times and row numbers stood among the channels.
    faults : dict of str to str
        What was mended, by kind.
    """

    samples: Array
    rate: float
    names: list[str]
    clocks: list[int]
    faults: dict[str, str]


def read_columns(path: Path, *, rate: float | None, trusted: bool) -> Columns:
    """Read text, NumPy or MATLAB. Numbers that are `trusted` are not questioned for how they look."""
    if path.stat().st_size > MAX_BYTES:
        raise RadarSpeechError(f"it is over {MAX_BYTES >> 30} GB; save it as WAV or SigMF, or split it.")
    sheet = _READERS[path.suffix.lower()](path)
    columns = _real_columns(sheet)
    if len(columns[0][0]) < 2:
        raise RadarSpeechError("it holds only one row of samples; record it again.")
    places = [index for index, column in enumerate(columns) if len(columns) > 1 and is_clock(*column)]
    clocks = [(columns[index][0].astype(float, copy=False), columns[index][1]) for index in places]
    signals = [column for index, column in enumerate(columns) if index not in places]
    if not signals or (len(columns) == 1 and is_clock(columns[0][0], Heading())):
        raise RadarSpeechError("it holds only times or row numbers; save I and Q as plain numbers.")
    if any(heading.is_decibels for _, heading in signals) and not trusted:
        raise RadarSpeechError(
            "a column is in decibels, which lose their sign; export linear values, or skip it in --channels."
        )

    samples = np.array([column for column, _ in signals])
    for times, _ in clocks:
        refuse_pairs(times, list(samples))
    if not trusted:
        refuse_misfits(list(samples))
    faults = _hold_at_rails(samples) | _mend_wild_values(samples)
    for channel, (_, heading) in zip(samples, signals, strict=True):
        channel *= heading.volts
    timing = find_timing(clocks, samples.shape[1], stated=sheet.rate, given=rate, segmented=sheet.segmented)
    names = [heading.name for _, heading in signals]
    return Columns(_evenly_spaced(samples, timing), timing.rate, names, places, faults | _faults(timing))


def _real_columns(sheet: Sheet) -> list[tuple[Array, Heading]]:
    columns = []
    for column, heading in zip(sheet.columns, sheet.headings, strict=True):
        if np.iscomplexobj(column):
            columns += [
                (column.real, Heading(f"I {heading.text}")),
                (column.imag, Heading(f"Q {heading.text}")),
            ]
        else:
            columns.append((np.ascontiguousarray(column, np.result_type(column, np.float32)), heading))
    return columns


def _hold_at_rails(samples: Array) -> dict[str, str]:
    """Put the marks for over-range at the highest or lowest value that was measured."""
    count = 0
    for channel in samples:
        over = np.abs(channel) > _OVER_RANGE
        if over.any() and len(measured := channel[~over & ~np.isnan(channel)]):
            channel.clip(measured.min(), measured.max(), out=channel)
            count += int(over.sum())
    return (
        {"clipping": f"{count} sample(s) are over range, so clipped; choose a wider range."} if count else {}
    )


def _mend_wild_values(samples: Array) -> dict[str, str]:
    """Bridge lone values far outside all the others, as when a serial link runs two numbers together."""
    count = 0
    for channel in samples if samples.shape[1] > 200 else ():
        low, high = np.quantile(channel[:: 1 + len(channel) // 5000], [0.01, 0.99])
        limit = _WILD * max(abs(low), abs(high))
        wild = np.abs(channel) > (limit or np.inf)
        lone = 1 + np.flatnonzero(wild[1:-1] & ~wild[:-2] & ~wild[2:])
        channel[lone] = (channel[lone - 1] + channel[lone + 1]) / 2
        count += len(lone)
    return {"dropouts": f"{count} wild value(s) were bridged; check the link to the logger."} if count else {}


def _evenly_spaced(samples: Array, timing: Timing) -> Array:
    """Straight lines stand in for lost rows."""
    rows = timing.rows
    if rows[-1] >= len(rows):
        samples = np.array([np.interp(np.arange(rows[-1] + 1), rows, channel) for channel in samples])
    if timing.stray is None:
        return samples
    from scipy.ndimage import map_coordinates

    taken = np.maximum.accumulate(rows + timing.stray - timing.stray[0])
    places = np.interp(np.arange(int(taken[-1]) + 1), taken, rows)
    # A spline would spread one NaN over the whole channel.
    order = 3 if np.isfinite(samples).all() else 1
    return np.array([map_coordinates(channel, [places], order=order, mode="nearest") for channel in samples])


def _faults(timing: Timing) -> dict[str, str]:
    faults = {}
    if timing.rows[-1] >= len(timing.rows):
        lost = np.diff(timing.rows) - 1
        starts = timing.rows[:-1][lost > 0] + 1
        faults["gaps"] = describe_gaps(starts / timing.rate, lost[lost > 0] / timing.rate)
    if timing.stray is not None:
        faults["uneven clock"] = (
            f"the rows stray by up to {1000 * np.abs(timing.stray).max() / timing.rate:.0f} ms from a steady "
            f"{timing.rate:g} Hz, and were resampled; sample on a timer."
        )
    if timing.joined:
        faults["segments"] = (
            f"the time starts again {timing.joined} time(s), so the segments were joined with no pause "
            "between them; if there were pauses, save one segment, or times that run on."
        )
    return faults
