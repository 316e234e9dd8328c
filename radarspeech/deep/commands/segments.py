"""The table that says where in which take each command was spoken."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError, warn
from radarspeech.io import kinds
from radarspeech.io.tables import read_table, write_table
from radarspeech.signals import Array

PLACE = ("take", "start_s", "end_s")


@dataclass(frozen=True)
class Segment:
    """A stretch of a take, in seconds on the video's clock, and what was said in it if that is known."""

    take: str
    start: float
    end: float
    label: str = ""

    def __post_init__(self) -> None:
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
    """Read a CSV file with the columns ``take``, ``start_s``, ``end_s`` and, if `labelled`, ``label``."""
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
    spellings = sorted({segment.label for segment in segments if labelled}, key=str.casefold)
    for one, other in pairwise(spellings):
        if one.casefold() == other.casefold():
            warn(f"{path}: {one!r} and {other!r} count as two commands; if they are one, spell them alike.")
    return segments


def write_answers(
    path: str | Path, segments: Sequence[Segment], *, confidences: Sequence[float], overwrite: bool = False
) -> None:
    """Write the segments as `read_segments` reads them, each with the probability of its likeliest label."""
    rows = zip(segments, confidences, strict=True)
    write_table(
        path,
        [*PLACE, "label", "confidence"],
        ([one.take, one.start, one.end, one.label, round(confidence, 3)] for one, confidence in rows),
        kind=kinds.ANSWERS,
        overwrite=overwrite,
    )
