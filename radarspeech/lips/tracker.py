"""Track the lips through a video file, or through frames as they come."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.video import read_frames
from radarspeech.lips.following import HeadFollower
from radarspeech.lips.geometry import Pose, Sighting
from radarspeech.lips.region import FixedRegion, Region
from radarspeech.lips.segmentation import Segmenter, fit_ovals, shows_mouth
from radarspeech.lips.steadying import CROP_SHAPE, MOUTH, Drift, Light, crops_of
from radarspeech.lips.threshold import threshold_lips
from radarspeech.signals import LipTrack
from radarspeech.signals.fields import Array

METHODS = ("default", "paper")

_BATCH = 100  # frames that are measured together
_SMOOTHING = 0.02  # seconds


def track_lips(
    video: str | Path,
    *,
    method: str = "default",
    region: Region | None = None,
    crops: bool = True,
    progress: Callable[[float], None] | None = None,
) -> LipTrack:
    """Measure the outer lips in every frame of a video.

    Parameters
    ----------
    video : str or Path
        Any file that FFmpeg reads. It is streamed, so only the result takes memory.
    method : {"default", "paper"}
        ``"paper"`` thresholds R + B - 2G and nothing more. Both find the head in the same way.
    region : (left, top, width, height), optional
        A box around the mouth in pixels of the upright frame, for video that does not show the whole face.
    crops : bool
        Whether to keep a steady picture of the mouth for each frame, 48 by 40 pixels (5.8 kB).
    progress : callable, optional
        Called with the share of the file that is done.

    Returns
    -------
    LipTrack
        A row for each frame. One that is damaged, or shows no mouth, has NaN sizes and a black crop.

    Raises
    ------
    RadarSpeechError
        If the file cannot be read or no frame shows a mouth.
    """
    tracker = LipTracker(method=method, region=region, crops=crops)
    for frame in read_frames(video):
        tracker.add(None if frame.damaged else frame.picture, time=frame.time)
        if progress:
            progress(frame.share)
    track = tracker.track()
    if track.found.any():
        return track
    if region is not None:
        raise RadarSpeechError(f"No mouth was found in the region {region} of {video}; check the box.")
    raise RadarSpeechError(
        f"No face with a visible mouth was found in {video}. Film the whole face from the front, or give a "
        "box around the mouth with --region LEFT TOP WIDTH HEIGHT (region= in Python)."
    )


class LipTracker:
    """Measure the lips in frames that are handed over one at a time, as from a camera.

    The options are those of `track_lips`.
    """

    def __init__(self, *, method: str = "default", region: Region | None = None, crops: bool = True) -> None:
        if method not in METHODS:
            raise RadarSpeechError(f"There is no lip method {method!r}; choose {' or '.join(METHODS)}.")
        self._method = method
        self._finder = HeadFollower() if region is None else FixedRegion(region)
        self._offset, self._light, self._segmenter = Drift(), Light(), Segmenter()
        self._times: list[float] = []
        self._waiting: dict[int, Sighting] = {}
        # One entry for each batch: the frames that showed a mouth, their measurements, their crops.
        self._frames: list[Array] = []
        self._rows: list[Array] = []
        self._crops: list[Array] | None = [] if crops else None

    def add(self, picture: Array | None, *, time: float) -> bool:
        """Take the next frame, and return whether a face is in view with its mouth inside the picture.

        Parameters
        ----------
        picture : ndarray of uint8, shape (rows, columns, 3), or None
            RGB and upright; None for a frame that was lost.
        time : float
            Seconds, later than the last frame's.
        """
        if not np.isfinite(time) or (self._times and time <= self._times[-1]):
            raise RadarSpeechError(f"A frame has the time {time}; each must be later than the one before.")
        sighting = None if picture is None else self._sighting(picture, time)
        if sighting:
            self._waiting[len(self._times)] = sighting
        self._times.append(time)
        if len(self._waiting) == _BATCH:
            self._measure_waiting()
        return sighting is not None

    def track(self) -> LipTrack:
        """Return the track of the frames so far."""
        if self._waiting:
            self._measure_waiting()
        times = np.array(self._times)
        table = _smoothed(self._per_frame(self._rows, np.array([np.nan] * 4 + [0, np.nan])), times)
        crops = None if self._crops is None else self._per_frame(self._crops, np.zeros(CROP_SHAPE, np.uint8))
        return LipTrack(times, table[:, 0], table[:, 1], table[:, 2:4], table[:, 4], crops, roll=table[:, 5])

    def _sighting(self, picture: Array, time: float) -> Sighting | None:
        if picture.ndim != 3 or picture.shape[2] != 3 or picture.dtype != np.uint8 or not picture.size:
            raise RadarSpeechError(
                f"A frame is {picture.dtype} of shape {picture.shape}; give RGB as uint8 (rows, columns, 3)."
            )
        sighting = self._finder.see(picture, time)
        return sighting if sighting and _mouth_is_inside(sighting.pose, *picture.shape[:2]) else None

    def _measure_waiting(self) -> None:
        frames, sightings = np.array(list(self._waiting)), list(self._waiting.values())
        self._waiting = {}

        # Followed poses are steady, but only as well placed as the one frame that they began with.
        offsets = self._offset.update(self._finder.offset(sightings[::6]), len(sightings))
        poses = [seen.pose.moved(Pose.from_step(step)) for seen, step in zip(sightings, offsets, strict=True)]
        patches = np.array(
            [seen.closeup.cut(MOUTH, pose) for seen, pose in zip(sightings, poses, strict=True)]
        )
        evened = self._light.even(patches)

        if self._method == "paper":
            lips = np.array([threshold_lips(patch) for patch in patches])
            found = lips[:, 4] > 0
        else:
            lips = fit_ovals(self._segmenter.masks(evened))
            found = shows_mouth(lips[:, 4])
        self._frames.append(frames[found])
        self._rows.append(_in_pixels(lips, poses)[found])
        if self._crops is not None:
            self._crops.append(crops_of(evened)[found])

    def _per_frame(self, batches: list[Array], missing: Array) -> Array:
        values = np.full((len(self._times), *missing.shape), missing)
        for frames, batch in zip(self._frames, batches, strict=True):
            values[frames] = batch
        return values


def _mouth_is_inside(pose: Pose, rows: int, columns: int) -> bool:
    edges = (pose.point(place) for place in (-0.45, 0.45, 0.2j))
    return all(0 <= edge.real < columns and 0 <= edge.imag < rows for edge in edges)


def _in_pixels(lips: Array, poses: list[Pose]) -> Array:
    """Return width, height, x, y, confidence and roll from lips that were measured in mouth widths."""
    origins, axes = np.array(poses).T
    centers = origins + axes * (lips[:, 2] + 1j * lips[:, 3])
    sizes = lips[:, :2] * np.abs(axes)[:, None]
    return np.column_stack([sizes, centers.real, centers.imag, lips[:, 4], np.angle(axes)])


def _smoothed(table: Array, times: Array) -> Array:
    """Let each size lean on its neighbours in time, the more so the less sure it is than they are."""
    sizes, trust = np.nan_to_num(table[:, :2]), table[:, 4:5] ** 4
    nearness = np.exp(-0.5 * (np.diff(times) / _SMOOTHING) ** 2)[:, None]
    sums = trust * np.column_stack([sizes, np.ones(len(times))])
    earlier, later = nearness * sums[:-1], nearness * sums[1:]
    sums[1:] += earlier
    sums[:-1] += later
    np.divide(sums[:, :2], sums[:, 2:], out=table[:, :2], where=trust > 0)
    return table
