"""Files for Praat to open, in its short text format."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np

from radarspeech.io import kinds
from radarspeech.io.output import atomic_path
from radarspeech.signals import FRAME_RATE, Array, FormantTrack, PitchTrack


def write_pitch_tier(path: str | Path, track: PitchTrack, *, overwrite: bool = False) -> None:
    """Write the voiced frames as a PitchTier. The format has no gaps: Praat draws a line across each."""
    voiced = track.voiced
    lines = [_domain(track.times), *_points(track.times[voiced], track.f0[voiced])]
    _write(path, kinds.PITCH_TIER, lines, overwrite)


def write_formant_grid(path: str | Path, track: FormantTrack, *, overwrite: bool = False) -> None:
    """Write frequencies and bandwidths as a FormantGrid. The format has no place for the sources' levels."""
    domain, lines = _domain(track.times), []
    for values in (track.frequencies, track.bandwidths):
        lines.append(_numbers(values.shape[1]))
        for column in values.T:
            lines += [domain, *_points(track.times, column)]
    _write(path, kinds.FORMANT_GRID, [domain, *lines], overwrite)


def write_text_grid(path: str | Path, track: PitchTrack, *, overwrite: bool = False) -> None:
    """Write a TextGrid with one tier, ``voicing``, whose intervals are ``V`` or ``U`` as Praat's own are."""
    times, (start, end) = track.times, _ends(track.times)
    changes = np.flatnonzero(np.diff(track.voiced))
    edges = [start, *(times[changes] + times[changes + 1]) / 2, end]
    labels = np.where(track.voiced[[0, *changes + 1]], '"V"', '"U"')
    intervals = [f"{_numbers(*span)} {label}" for span, label in zip(pairwise(edges), labels, strict=True)]
    tier = ['"IntervalTier"', '"voicing"', _domain(times), _numbers(len(intervals)), *intervals]
    _write(path, kinds.TEXT_GRID, [_domain(times), "<exists>", "1", *tier], overwrite)


def _ends(times: Array) -> tuple[float, float]:
    start = min(0.0, times[0])
    return start, max(times[-1], start + 1 / FRAME_RATE)


def _domain(times: Array) -> str:
    return _numbers(*_ends(times))


def _points(times: Array, values: Array) -> list[str]:
    return [_numbers(len(times)), *map(_numbers, times, values)]


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def _write(path: str | Path, kind: kinds.Kind, lines: Iterable[str], overwrite: bool) -> None:
    header = ['File type = "ooTextFile"', f'Object class = "{kind.name}"', ""]
    with atomic_path(path, kind, overwrite=overwrite) as scratch:
        scratch.write_text("\n".join([*header, *lines]) + "\n", encoding="ascii")
