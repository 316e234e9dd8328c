"""Tracks as CSV files, a row per frame, for editing anywhere."""

from collections.abc import Callable
from itertools import count, takewhile
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io import kinds
from radarspeech.io.tables import Table, read_table, write_table
from radarspeech.signals import Array, FormantTrack, LipTrack, PitchTrack
from radarspeech.signals.formants import FRICATION_HZ

Track = TypeVar("Track", PitchTrack, LipTrack, FormantTrack)

# For each field of a track, the columns that hold it.
Layout = dict[str, list[str]]
PITCH: Layout = {"times": ["time_s"], "f0": ["f0_hz"], "level": ["level"], "confidence": ["confidence"]}
LIPS: Layout = {
    "times": ["time_s"],
    "width": ["width_px"],
    "height": ["height_px"],
    "center": ["center_x_px", "center_y_px"],
    "confidence": ["confidence"],
    "roll": ["roll_rad"],
}
TWO_DIMENSIONAL = {"center", "frequencies", "bandwidths", "frication", "glottis", "nasal"}


def write_track(
    path: str | Path, track: PitchTrack | LipTrack | FormantTrack, *, overwrite: bool = False
) -> None:
    """Write a track as CSV. A lip track's mouth crops are left out."""
    if isinstance(track, FormantTrack):
        layout, kind = _formant_layout(track.frequencies.shape[1]), kinds.FORMANT_TRACK
    else:
        layout, kind = (
            (PITCH, kinds.PITCH_TRACK) if isinstance(track, PitchTrack) else (LIPS, kinds.LIP_TRACK)
        )
    values = np.column_stack([getattr(track, field) for field in layout])
    header = [name for names in layout.values() for name in names]
    write_table(path, header, map(np.ndarray.tolist, values), kind=kind, overwrite=overwrite)


def read_pitch(path: str | Path) -> PitchTrack:
    """Read a CSV file with ``time_s`` and ``f0_hz``, which is empty or 0 where unvoiced."""

    def build(*, f0: Array, **fields: Array) -> PitchTrack:
        return PitchTrack(f0=np.where(f0 == 0, np.nan, f0), **fields)

    return _build(build, read_table(path, required=["time_s", "f0_hz"]), PITCH)


def read_lips(path: str | Path) -> LipTrack:
    """Read a CSV file with ``time_s``, ``width_px`` and ``height_px``."""
    return _build(LipTrack, read_table(path, required=["time_s", "width_px", "height_px"]), LIPS)


def read_formants(path: str | Path) -> FormantTrack:
    """Read a CSV file with ``time_s``, ``f1_hz``, ``f2_hz`` and so on. Other columns are optional."""
    table = read_table(path, required=["time_s", "f1_hz"])
    n_formants = max(takewhile(lambda k: f"f{k}_hz" in table.columns, count(1)))
    return _build(FormantTrack, table, _formant_layout(n_formants))


def _formant_layout(n_formants: int) -> Layout:
    return {
        "times": ["time_s"],
        "frequencies": [f"f{k + 1}_hz" for k in range(n_formants)],
        "bandwidths": [f"b{k + 1}_hz" for k in range(n_formants)],
        "voice": ["voice"],
        "aspiration": ["aspiration"],
        "frication": [f"frication_{hz}" for hz in FRICATION_HZ],
        "glottis": ["glottis_hz", "glottis_bandwidth_hz"],
        "nasal": ["nasal_pole_hz", "nasal_pole_bandwidth_hz", "nasal_zero_hz", "nasal_zero_bandwidth_hz"],
    }


def _build(make: Callable[..., Track], table: Table, layout: Layout) -> Track:
    fields: dict[str, Any] = {}
    for field, names in layout.items():
        absent = [name for name in names if name not in table.columns]
        if not absent:
            columns = np.column_stack([table.numbers(name) for name in names])
            fields[field] = columns if field in TWO_DIMENSIONAL else columns[:, 0]
        elif absent != names:
            raise RadarSpeechError(f"{table.path} lacks {absent[0]}; give all of {', '.join(names)} or none.")
    try:
        return make(**fields)
    except RadarSpeechError as error:
        raise RadarSpeechError(f"{table.path}: {error}") from error
