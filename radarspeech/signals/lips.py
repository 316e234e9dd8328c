"""What the lips do over time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from radarspeech.errors import RadarSpeechError
from radarspeech.signals.fields import Array, as_array, checked_times, freeze, owned, per_frame
from radarspeech.signals.tables import LIPS, Layout
from radarspeech.signals.track import Track


@dataclass(frozen=True, eq=False, init=False, repr=False)
class LipTrack(Track):
    """The outer lips in each frame of a video; NaN where they were not found.

    Attributes
    ----------
    times : ndarray, shape (n,)
        Seconds from the first frame of the video.
    width, height : ndarray, shape (n,)
        Pixels of the upright frame.
    center : ndarray, shape (n, 2)
        x and y in pixels.
    confidence : ndarray, shape (n,)
        From 0 to 1. By default 1 where found, else 0.
    crops : ndarray of uint8, shape (n, rows, columns, 3), optional
        RGB pictures of the mouth, steadied for position, scale, roll and light.
    roll : ndarray, shape (n,)
        Radians by which the head leans clockwise; width and height are measured along its axes.

    Examples
    --------
    >>> rs.LipTrack([0, 0.04, 0.08, 0.12], width=[50, 52, 51, np.nan], height=[20, 24, 22, np.nan])
    <LipTrack: 4 frames from 0.00 to 0.12 s, lips found in 75 %>
    """

    width: Array
    height: Array
    center: Array
    confidence: Array
    crops: Array | None
    roll: Array

    def __init__(
        self,
        times: ArrayLike,
        width: ArrayLike,
        height: ArrayLike,
        center: ArrayLike = np.nan,
        confidence: ArrayLike | None = None,
        crops: Array | None = None,
        *,
        roll: ArrayLike = 0,
    ) -> None:
        times = checked_times(times)
        width = per_frame("width", width, times.shape, gaps=True)
        height = per_frame("height", height, times.shape, gaps=True)
        if (width <= 0).any() or (height < 0).any():
            raise RadarSpeechError("Lip sizes must be positive; mark frames with no mouth with NaN.")
        center = per_frame("center", center, (len(times), 2), gaps=True)
        found = np.isfinite(width + height)
        confidence = per_frame("confidence", found if confidence is None else confidence, times.shape)
        if crops is not None:
            crops = as_array("crops", crops)
            if crops.ndim != 4 or len(crops) != len(times):
                raise RadarSpeechError(
                    f"crops has shape {crops.shape}; give ({len(times)}, rows, columns, 3)."
                )
            crops = owned(crops, crops.dtype)
        freeze(self, times=times, width=width, height=height, center=center)
        freeze(self, confidence=confidence, crops=crops, roll=per_frame("roll", roll, times.shape, gaps=True))

    def __repr__(self) -> str:
        crops = "" if self.crops is None else ", with crops"
        return self._described(f"lips found in {100 * self.found.mean():.0f} %{crops}")

    @property
    def layout(self) -> Layout:
        """For each field but the crops, its columns in a table."""
        return LIPS

    @property
    def found(self) -> Array:
        """True for each frame in which the lips were measured."""
        return np.isfinite(self.width + self.height)

    @property
    def gaps(self) -> Array:
        """Start and end in seconds of each stretch in which no lips were found; shape (stretches, 2)."""
        edges = np.flatnonzero(np.diff(~self.found, prepend=False, append=False))
        return np.append(self.times, self.duration)[edges].reshape(-1, 2)

    @property
    def duration(self) -> float:
        """Length of the video in seconds: the last frame lasts as long as a usual one."""
        return float(self.times[-1] + (np.median(np.diff(self.times)) if len(self.times) > 1 else 0))
