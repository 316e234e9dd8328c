"""Any sensor's readings over time, and the lips as such readings."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from radarspeech.deep.arguments import as_reals
from radarspeech.dsp.edges import edge_strengths
from radarspeech.dsp.smoothing import local_mean
from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.lips.region import Region
from radarspeech.lips.tracker import track_lips
from radarspeech.signals import Array, LipTrack, interpolate
from radarspeech.signals.fields import checked_times, freeze
from radarspeech.speaker.appearance import outline

SLOW = 1.5  # seconds; what changes more slowly than this is the face and the light, and not speech
MIDDLE = np.s_[4:36, 6:42]  # of a crop of 48 by 40 pixels


@dataclass(frozen=True, eq=False, init=False)
class Series:
    """Timed readings, such as an IMU's, a controller's or a set of landmarks'.

    Attributes
    ----------
    times : ndarray, shape (n,)
        Seconds, rising. They need not be evenly spaced.
    values : ndarray, shape (n, channels)
        Any further axes are flattened. Rows with NaN are gaps, and are dropped.

    Examples
    --------
    >>> from radarspeech import deep
    >>> imu = deep.Series([0.0, 0.1, 0.2], [[0, 1], [np.nan, 1], [2, 1]])
    >>> imu
    Series(2 rows of 2 channels, from 0 to 0.2 s)
    >>> imu.at([0.1])
    array([[1., 1.]], dtype=float32)
    """

    times: Array
    values: Array

    def __init__(self, times: ArrayLike, values: ArrayLike) -> None:
        times, values = checked_times(as_reals("times", times)), np.atleast_1d(as_reals("values", values))
        if len(values) != len(times):
            raise RadarSpeechError(
                f"values has shape {values.shape}; give a row for each of {len(times)} times."
            )
        values = values.reshape(len(times), -1).astype(np.float32)
        known = np.isfinite(values).all(axis=1)
        if not known.any() or not values.size:
            raise RadarSpeechError("No row of values is all numbers; remove the channels that are empty.")
        freeze(self, times=times[known], values=values[known])

    def __repr__(self) -> str:
        rows, channels = self.values.shape
        return f"Series({rows} rows of {channels} channels, from {self.times[0]:g} to {self.times[-1]:g} s)"

    def at(self, times: ArrayLike) -> Array:
        """Interpolate the rows at `times`, in seconds, holding the first and the last."""
        return interpolate(as_reals("times", times), self.times, self.values)

    def between(self, start: float, end: float) -> "Series | None":
        """Return the readings from `start` to `end`, or None if there are fewer than two."""
        require_numbers(start=start, end=end)
        inside = (self.times >= start) & (self.times <= end)
        return Series(self.times[inside], self.values[inside]) if inside.sum() > 1 else None


def lip_motion(lips: LipTrack | str | Path, *, region: Region | None = None) -> Series:
    """Describe each frame with a mouth by its width and height and, if there are crops, by its appearance.

    That is the crop's colours and the strength of its edges, each on a coarse grid. Nothing is learned.

    Parameters
    ----------
    lips : LipTrack, or str or Path
        From `track_lips`, or a video for it to track.
    region : (left, top, width, height), optional
        As for `track_lips`; only with a video.

    Returns
    -------
    Series
        A row for each frame with a mouth, less its mean over about 1.5 s: 2 channels, or 386 with crops.

    Examples
    --------
    >>> from radarspeech import deep
    >>> deep.lip_motion("data_samples/test/take09.mp4")
    Series(... rows of 386 channels, from 0 to ... s)
    """
    require_type("lips", lips, LipTrack, str, PathLike)
    if not isinstance(lips, LipTrack):
        lips = track_lips(lips, region=region)
    elif region is not None:
        raise RadarSpeechError("The lips are already tracked; give the region with the video instead.")
    if not lips.found.any():
        raise RadarSpeechError("The lip track has no frame with a mouth; check the video, or give a region.")
    rows = outline(lips)
    if lips.crops is not None:
        rows = np.hstack([rows, [_appearance(lips.crops[n]) for n in np.flatnonzero(lips.found)]])
    frames = SLOW * len(lips.times) / (lips.duration or 1)
    return Series(lips.times[lips.found], rows - local_mean(rows, frames))


def _appearance(crop: Array) -> Array:
    """Coarser than the speaker model's descriptor, since nothing is learned that could project it."""
    colours = cv2.cvtColor(cv2.resize(crop, (48, 40))[MIDDLE], cv2.COLOR_RGB2YCrCb).astype(np.float32)
    edges = np.dstack(edge_strengths(colours[None, ..., 0].copy())[0])
    grids = ((colours[..., 0], (9, 16)), (colours[..., 1], (6, 8)), (edges, (6, 8)))
    return np.concatenate(
        [cv2.resize(layer, size, interpolation=cv2.INTER_AREA).ravel() for layer, size in grids]
    )
