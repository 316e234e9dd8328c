"""What software radios save: SigMF, and raw I/Q with no header. Both are read in blocks."""

import warnings
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.audio import BLOCK, Sound, bridge
from radarspeech.io.clock import agreed_rate
from radarspeech.io.damage import Report, describe_gaps
from radarspeech.io.headings import StatedRate
from radarspeech.signals import Array

_RAW = {".cfile": "<f4", ".cf32": "<f4", ".fc32": "<f4", ".cs16": "<i2", ".cs8": "i1", ".cu8": "u1"}
_STAMP_DOUBT_S = 0.01  # a segment's date and time come from the computer, not from the radio

RADIO_SUFFIXES = frozenset({*_RAW, ".sigmf", ".sigmf-meta", ".sigmf-data"})


def open_radio(path: Path, *, rate: float | None, report: Report) -> Sound:
    """Open a recording, whose blocks hold I and Q as two channels."""
    if path.suffix.lower() in _RAW:
        return _open_raw(path, agreed_rate(None, rate))
    import sigmf

    try:
        with warnings.catch_warnings(action="ignore"):  # of annotations, and of a last sample cut short
            recording = sigmf.fromfile(str(path), skip_checksum=True)
        length, own = len(recording), recording.get_global_field("core:sample_rate")
        stated = StatedRate(float(own)) if own else None
        segments = [_segment(capture) for capture in recording.get_captures()]
    except Exception as error:  # the library lets those of JSON, tar and NumPy through
        raise RadarSpeechError(
            f"it cannot be read as SigMF ({error}); keep NAME.sigmf-meta and NAME.sigmf-data together."
        ) from error
    rate = agreed_rate(stated, rate)
    if len({segment["frequency"] for segment in segments} - {None}) > 1:
        raise RadarSpeechError("the radio is retuned part way; save each frequency by itself.")
    if any(segment["header"] for segment in segments[1:]):
        raise RadarSpeechError("it has headers between its samples; save it as a conforming SigMF data set.")
    gaps = {
        b["start"]: lost
        for a, b in pairwise(segments)
        if (lost := _lost(a, b, rate)) and 0 < b["start"] < length
    }
    if gaps:
        lengths = np.array(list(gaps.values()))
        report("gaps", describe_gaps((list(gaps) + np.cumsum(lengths) - lengths) / rate, lengths / rate))

    def read(start: int, count: int) -> Array:
        # Slicing would map the file, which then stays in memory; an archive can be read in no other way.
        samples = (
            recording.read_samples(start, count) if recording.data_file else recording[start : start + count]
        )
        channels = np.asarray(samples).reshape(count, -1).T
        parts = np.stack([channels.real, channels.imag], axis=1) if np.iscomplexobj(channels) else channels
        return parts.reshape(-1, count).astype(np.float32)

    return Sound(rate, _blocks(read, length, gaps), (length + sum(gaps.values())) / rate)


def _open_raw(path: Path, rate: float) -> Sound:
    dtype = np.dtype(_RAW[path.suffix.lower()])
    length = path.stat().st_size // (2 * dtype.itemsize)
    if not length:
        raise RadarSpeechError("it holds no samples; record it again.")

    def read(start: int, count: int) -> Array:
        pairs = np.fromfile(path, dtype, 2 * count, offset=2 * start * dtype.itemsize).reshape(-1, 2)
        block = np.ascontiguousarray(pairs.T, np.float32)
        if dtype.kind == "f":
            return block
        return block / 2 ** (8 * dtype.itemsize - 1) - (dtype.kind == "u")

    # Integers read as floats have exponents all over the range.
    with np.errstate(invalid="ignore"):
        exponents = np.frexp(read(0, min(length, BLOCK)))[1]
    if np.mean(np.abs(exponents) > 60) > 0.2:
        raise RadarSpeechError(
            "it is not complex64; if it holds integers, end its name in .cs16, .cs8 or .cu8."
        )
    return Sound(rate, _blocks(read, length, {}), length / rate)


def _segment(capture: dict[str, Any]) -> dict[str, Any]:
    stamp = capture.get("core:datetime")
    return {
        "start": int(capture.get("core:sample_start", 0)),
        "index": capture.get("core:global_index"),
        "time": stamp and datetime.fromisoformat(stamp).timestamp(),
        "frequency": capture.get("core:frequency"),
        "header": capture.get("core:header_bytes"),
    }


def _lost(before: dict[str, Any], after: dict[str, Any], rate: float) -> int:
    """The samples that are missing between two segments, by the radio's count or else by their times."""
    held = after["start"] - before["start"]
    if after["index"] is not None:
        return max(
            after["index"] - (before["start"] if before["index"] is None else before["index"]) - held, 0
        )
    if before["time"] and after["time"]:
        missing = after["time"] - before["time"] - held / rate
        return round(missing * rate) if missing > _STAMP_DOUBT_S else 0
    return 0


def _blocks(read: Callable[[int, int], Array], length: int, gaps: dict[int, int]) -> Iterator[Array]:
    for first, end in pairwise([0, *sorted(gaps), length]):
        if first:
            yield from bridge(read(first - 1, 1), read(first, 1), gaps[first])
        for start in range(first, end, BLOCK):
            yield read(start, min(BLOCK, end - start))
