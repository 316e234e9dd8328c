"""The table that says where in which take each command was spoken."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite
from pathlib import Path

import numpy as np

from radarspeech.deep.arguments import as_reals
from radarspeech.errors import RadarSpeechError, require_list, require_numbers, require_type, warn
from radarspeech.io import kinds
from radarspeech.io.tables import read_table, write_table
from radarspeech.signals import Array

PLACE = ("take", "start_s", "end_s")


@dataclass(frozen=True)
class Segment:
    """A stretch of a take, and what was said in it if that is known.

    Attributes
    ----------
    take : str
        The take's name, with no folder or extension.
    start, end : float
        Seconds on the video's clock.
    label : str
        The command; empty if it is not known.

    Examples
    --------
    >>> from radarspeech import deep
    >>> print(deep.Segment("monday", 1.2, 1.65, "stop"))
    monday from 1.2 to 1.65 s
    """

    take: str
    start: float
    end: float
    label: str = ""

    def __post_init__(self) -> None:
        require_type("take", self.take, str)
        require_type("label", self.label, str)
        require_numbers(start=self.start, end=self.end)
        if not self.take:
            raise RadarSpeechError("The take has no name; fill it in.")
        if not (isfinite(self.end) and 0 <= self.start < self.end):
            raise RadarSpeechError(f"{self} is no stretch of time; give a start from 0 on, and a later end.")

    def __str__(self) -> str:
        return f"{self.take} from {self.start:g} to {self.end:g} s"


def covered(times: Array, *, segments: Sequence[Segment]) -> Array:
    """Mark those of the rising `times` that lie in any of the segments."""
    inside = np.zeros(len(times), bool)
    for segment in segments:
        inside[slice(*np.searchsorted(times, [segment.start, segment.end]))] = True
    return inside


def read_segments(path: str | Path, *, labelled: bool = True) -> list[Segment]:
    """Read the table that says where each command was spoken.

    Parameters
    ----------
    path : str or Path
        A CSV file with the columns ``take``, ``start_s``, ``end_s`` and ``label``.
    labelled : bool
        Whether every row must have a label, as for training. If not, the column may be missing.

    Returns
    -------
    list of Segment
        In the file's order.

    Examples
    --------
    >>> from radarspeech import deep
    >>> with open("known.csv", "w") as file:
    ...     print("take,start_s,end_s,label", file=file)
    ...     print("monday,1.20,1.65,stop", file=file)
    >>> deep.read_segments("known.csv")
    [Segment(take='monday', start=1.2, end=1.65, label='stop')]
    """
    table = read_table(path, required=[*PLACE, "label"] if labelled else PLACE)
    starts, ends = (table.numbers(name).tolist() for name in PLACE[1:])
    rows = zip(table.lines, table.text("take"), starts, ends, table.text("label"), strict=True)
    segments = []
    for line, take, start, end, label in rows:
        try:
            segments.append(Segment(take, start, end, label))
            if labelled and not label:
                raise RadarSpeechError("The label is empty; fill it in, or delete the row.")
        except RadarSpeechError as error:
            raise RadarSpeechError(f"{path}, line {line}: {error}") from None
    point_out_spellings({segment.label for segment in segments if labelled}, where=str(path))
    return segments


def point_out_spellings(labels: set[str], *, where: str) -> None:
    """Warn of labels that differ only in case."""
    for one, other in pairwise(sorted(labels, key=str.casefold)):
        if one.casefold() == other.casefold():
            warn(f"{where}: {one!r} and {other!r} count as two commands; if they are one, spell them alike.")


def as_segments(segments: Sequence[Segment] | str | Path, *, labelled: bool) -> list[Segment]:
    """Return the segments, or read those of a file."""
    if isinstance(segments, str | Path):
        return read_segments(segments, labelled=labelled)
    if not (segments := require_list("segments", segments, Segment)):
        raise RadarSpeechError("There are no segments; give a CSV file, or a list from read_segments.")
    if labelled and (blank := [segment for segment in segments if not segment.label]):
        raise RadarSpeechError(f"{blank[0]} has no label; give it one, or leave it out.")
    return segments


def write_answers(
    path: str | Path, segments: Sequence[Segment], *, confidences: Sequence[float], overwrite: bool = False
) -> None:
    """Write segments as `read_segments` reads them, with a column ``confidence``.

    Parameters
    ----------
    path : str or Path
        The CSV file.
    segments : sequence of Segment
        As `recognise_commands` returns them.
    confidences : sequence of float
        For each segment, from 0 to 1, or NaN.
    overwrite : bool
        Replace a file even if it is no earlier result of the same kind.

    Examples
    --------
    >>> from radarspeech import deep
    >>> deep.write_answers("answers.csv", [deep.Segment("monday", 1.2, 1.65, "stop")], confidences=[0.9])
    >>> deep.read_segments("answers.csv")[0].label
    'stop'
    """
    segments, chances = require_list("segments", segments, Segment), as_reals("confidences", confidences)
    if chances.shape != (len(segments),):
        raise RadarSpeechError(
            f"confidences has shape {chances.shape}; give a number for each of {len(segments)} segments."
        )
    rows = zip(segments, chances.tolist(), strict=True)
    write_table(
        path,
        [*PLACE, "label", "confidence"],
        ([one.take, one.start, one.end, one.label, round(confidence, 3)] for one, confidence in rows),
        kind=kinds.ANSWERS,
        overwrite=overwrite,
    )
