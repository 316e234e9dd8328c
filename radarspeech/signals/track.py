"""What every track can do, whatever it holds for each frame."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.signals.fields import Array, checked_span, checked_times, freeze, sealed
from radarspeech.signals.tables import Layout, data_frame

if TYPE_CHECKING:
    from pandas import DataFrame

SLACK = 1e-6
"""Seconds by which rounding may have moved a frame."""


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Track:
    """Arrays with a row for each of `times`."""

    times: Array

    @property
    def layout(self) -> Layout:
        """For each field, its columns in a table."""
        raise NotImplementedError

    @classmethod
    def join(cls, tracks: Sequence[Self]) -> Self:
        """Put `tracks` that follow one another in time into one."""
        require_type("tracks", tracks, Sequence)
        if not tracks:
            raise RadarSpeechError("There are no tracks to join; give one or more.")
        for track in tracks:
            require_type("A track", track, cls)
        joined = {}
        for name in tracks[0]._arrays():
            parts = [getattr(track, name) for track in tracks]
            if len({np.shape(part)[1:] for part in parts}) > 1:
                raise RadarSpeechError(f"The tracks differ in the shape of {name}; join like with like.")
            joined[name] = np.concatenate(parts)
        return cls._of_checked(joined)

    def frames(self, rows: slice | Array) -> Self:
        """Return the frames that `rows` selects, at their own times."""
        require_type("rows", rows, slice, np.ndarray)
        return self._of_checked({name: values[rows].copy() for name, values in self._arrays().items()})

    def cut(self, start: float = 0, end: float | None = None, *, keep_times: bool = False) -> Self:
        """Return the frames between two times.

        Parameters
        ----------
        start, end : float
            Seconds, both included; by default from 0 to the last frame.
        keep_times : bool
            By default `start` becomes time 0, as it does in a sound that is cut likewise.

        Returns
        -------
        A track of the same type.

        Examples
        --------
        >>> rs.PitchTrack([0, 1, 2, 3], [100, 110, 120, 130]).cut(1, 2).times
        array([0., 1.])
        """
        start, end = checked_span(start, end)
        first, last = np.searchsorted(self.times, [start - SLACK, end + SLACK])
        if first == last:
            raise RadarSpeechError(
                f"No frame lies from {start:g} to {end:g} s; "
                f"the track runs from {self.times[0]:g} to {self.times[-1]:g} s."
            )
        part = self.frames(slice(first, last))
        return part if keep_times else replace(part, times=np.maximum(part.times - start, 0))

    def columns(self) -> dict[str, Array]:
        """Return the columns of the track's CSV file, by name."""
        rows = np.column_stack([getattr(self, field) for field in self.layout])
        return dict(zip((name for names in self.layout.values() for name in names), rows.T, strict=True))

    def to_pandas(self) -> "DataFrame":
        """Return a pandas table with a row for each frame, and the columns of the track's CSV file."""
        return data_frame(self.columns())

    @classmethod
    def _of_checked(cls, arrays: dict[str, Array]) -> Self:
        """From new arrays of rows that tracks have held. Checking them again would slow live recovery."""
        track = object.__new__(cls)
        absent = dict.fromkeys(field.name for field in fields(cls))
        freeze(
            track,
            **absent
            | {name: sealed(rows) for name, rows in arrays.items()}
            | {"times": checked_times(arrays["times"])},
        )
        return track

    def _arrays(self) -> dict[str, Array]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: array for name, array in values.items() if array is not None}

    def _described(self, content: str) -> str:
        span = f"{len(self.times)} frames from {self.times[0]:.2f} to {self.times[-1]:.2f} s"
        return f"<{type(self).__name__}: {span}, {content}>"
