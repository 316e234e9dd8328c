"""Files for Praat to open, in its short text format, and the PitchTiers that it saves."""

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.io import kinds
from radarspeech.io.output import atomic_path
from radarspeech.signals import FRAME_RATE, Array, FormantTrack, PitchTrack, VoiceQuality
from radarspeech.signals.fields import checked_times, frame_times

_LONGEST_FRAME_S = 0.03


def is_praat_object(path: Path) -> bool:
    """Whether Praat saved the file as an object, and not as a listing."""
    with path.open("rb") as file:
        return bool(re.search(rb"oo(Text|Binary)File", file.read(40)))


def read_pitch_tier(path: Path) -> PitchTrack:
    """Read a PitchTier that was saved as text, short text or a spreadsheet, as a frame every 10 ms.

    Points that came from frames are unvoiced wherever frames are missing. Fewer are joined by lines.
    """
    _, is_tier, body = path.read_text(encoding="utf-8", errors="replace").partition('"PitchTier"')
    if not is_tier:
        raise RadarSpeechError("it is no PitchTier in text; in Praat, take one and 'Save as text file'.")
    numbers = np.array(re.findall(r"(?<!\S)[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?(?!\S)", body), float)
    if len(numbers) < 3 or len(numbers) != 3 + 2 * numbers[2]:
        raise RadarSpeechError("the PitchTier is damaged or cut short; save it again.")
    frames = frame_times(max(numbers[1], 0))
    if not numbers[2]:
        return PitchTrack(frames, np.nan)
    times, f0 = checked_times(numbers[3::2]), numbers[4::2]
    step = np.median(np.diff(times)) if len(times) > 1 else np.inf
    reach = min(step, _LONGEST_FRAME_S) / 2 + 1e-6
    after = np.searchsorted(times, frames)
    previous, following = np.r_[-np.inf, times][after], np.r_[times, np.inf][after]
    joined = following - previous < (1.5 * step if step <= _LONGEST_FRAME_S else np.inf)
    voiced = joined | (np.minimum(frames - previous, following - frames) < reach)
    return PitchTrack(frames, np.where(voiced, np.interp(frames, times, f0), np.nan))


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


def write_point_process(path: str | Path, quality: VoiceQuality, *, overwrite: bool = False) -> None:
    """Write the cycle marks as a PointProcess, which Praat shows as pulses."""
    require_type("quality", quality, VoiceQuality)
    marks = quality.marks  # all of their digits, or rounding would be read as jitter late in a long file
    lines = [_domain(np.r_[0, marks]), _numbers(len(marks)), *map(repr, marks.tolist())]
    _write(path, kinds.POINT_PROCESS, lines, overwrite)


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
