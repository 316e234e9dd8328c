"""What the vocal folds do over time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from radarspeech.errors import RadarSpeechError
from radarspeech.signals.fields import Array, checked_times, freeze, per_frame
from radarspeech.signals.tables import PITCH, Layout
from radarspeech.signals.track import SLACK, Track

LOWEST_F0 = 50
HIGHEST_F0 = 800
"""Hertz, from a creak to a child's shout: the range that is searched where `fmin` and `fmax` are None."""


@dataclass(frozen=True, eq=False, init=False, repr=False)
class PitchTrack(Track):
    """Fundamental frequency, voicing and level, frame by frame.

    Attributes
    ----------
    times : ndarray, shape (n,)
        Frame centres in seconds.
    f0 : ndarray, shape (n,)
        Hertz; NaN where unvoiced.
    level : ndarray, shape (n,)
        RMS of the vibration, in the units of the signal it came from. By default 1 where voiced, else 0.
    confidence : ndarray, shape (n,)
        From 0 to 1: how sure it is that the frame is voiced at `f0`. The default is as for `level`.

    Examples
    --------
    >>> track = rs.PitchTrack([0, 0.01, 0.02, 0.03], [120, 124, 130, np.nan])
    >>> track
    <PitchTrack: 4 frames from 0.00 to 0.03 s, 75 % voiced, median F0 124 Hz>
    >>> track.at([0.005]).f0
    array([122.])
    """

    f0: Array
    level: Array
    confidence: Array

    def __init__(
        self,
        times: ArrayLike,
        f0: ArrayLike,
        level: ArrayLike | None = None,
        confidence: ArrayLike | None = None,
    ) -> None:
        times = checked_times(times)
        f0 = per_frame("f0", f0, times.shape, gaps=True)
        if (f0 <= 0).any():
            raise RadarSpeechError(f"f0 holds {np.nanmin(f0):g} Hz; mark unvoiced frames with NaN.")
        voiced = np.isfinite(f0)
        level = per_frame("level", voiced if level is None else level, times.shape)
        if (level < 0).any():
            raise RadarSpeechError(f"level holds {level.min():g}; give RMS amplitudes, not decibels.")
        confidence = per_frame("confidence", voiced if confidence is None else confidence, times.shape)
        freeze(self, times=times, f0=f0, level=level, confidence=confidence)

    def __repr__(self) -> str:
        median = f", median F0 {np.nanmedian(self.f0):.0f} Hz" if self.voiced.any() else ""
        return self._described(f"{100 * self.voiced.mean():.0f} % voiced{median}")

    @property
    def layout(self) -> Layout:
        """For each field, its columns in a table."""
        return PITCH

    @property
    def voiced(self) -> Array:
        """True for each frame that has an F0."""
        return np.isfinite(self.f0)

    def at(self, times: ArrayLike) -> "PitchTrack":
        """Read the track at other `times`, in seconds. Beyond its ends it is unvoiced and silent."""
        times = checked_times(times)
        inside = (times >= self.times[0] - SLACK) & (times <= self.times[-1] + SLACK)

        def read(values: Array) -> Array:
            return np.interp(times, self.times, values) * inside

        f0 = np.full(len(times), np.nan)
        voiced = read(self.voiced) >= 0.5
        if voiced.any():
            f0[voiced] = np.interp(times[voiced], self.times[self.voiced], self.f0[self.voiced])
        return PitchTrack(times, f0, read(self.level), read(self.confidence))
