"""Track the lips through a video file, or through frames as they come."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.io.video import read_frames
from radarspeech.lips.following import HeadFollower
from radarspeech.lips.geometry import Pose, Sighting
from radarspeech.lips.measuring import LipMeter, Lips
from radarspeech.lips.region import FixedRegion, Region
from radarspeech.lips.steadying import CROP_SHAPE
from radarspeech.signals import LipTrack, sealed
from radarspeech.signals.fields import Array

METHODS = ("default", "paper")

_LARGEST_BATCH = 1000  # frames
_SMOOTHING = 0.02  # seconds
_BLACK = np.zeros(CROP_SHAPE, np.uint8)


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
        ``"paper"`` thresholds R + B - 2G and nothing more. Both find the mouth in the same way.
    region : (left, top, width, height), optional
        A box around the mouth in pixels of the upright frame, for video that does not show the whole face.
    crops : bool
        Whether to keep a steady picture of the mouth for each frame, 48 by 40 pixels (5.8 kB).
    progress : callable, optional
        Called with the share of the file that is done, from 0 to 1.

    Returns
    -------
    LipTrack
        A row for each frame. One that is damaged, or shows no mouth, has NaN sizes and a black crop.

    Raises
    ------
    RadarSpeechError
        If the file cannot be read or no frame shows a mouth.

    Examples
    --------
    >>> lips = rs.track_lips("data_samples/test/take09.mp4")
    >>> bool(lips.found.all()), lips.crops.shape[1:]
    (True, (40, 48, 3))
    """
    if not (progress is None or callable(progress)):
        raise RadarSpeechError(f"progress is {progress!r}; give a function of the share that is done.")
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
        f"No face with a visible mouth was found in {video}. Film the whole face from the front with nothing "
        "over the mouth, or give a box around it with --region LEFT TOP WIDTH HEIGHT (region= in Python)."
    )


class LipTracker:
    """Measure the lips in frames that are handed over one at a time, as from a camera.

    `add` keeps the results until `track` is called. `feed` returns them as they are finished and keeps
    nothing, so memory does not grow.

    Parameters
    ----------
    method : {"default", "paper"}
        ``"paper"`` thresholds R + B - 2G and nothing more.
    region : (left, top, width, height), optional
        A box around the mouth in pixels, for frames that do not show the whole face.
    crops : bool
        Whether to give a steady picture of the mouth for each frame, 48 by 40 pixels.
    batch : int
        Frames that are measured together, from 1 to 1,000. `feed` is at most this many frames late.

    Examples
    --------
    >>> from radarspeech.lips.drawing import draw_face
    >>> tracker = rs.LipTracker.live()
    >>> print(tracker.feed(draw_face(), time=0.0))
    None
    >>> tracker.feed(draw_face(), time=0.04).times
    array([0.])
    >>> tracker.flush().times
    array([0.04])
    """

    def __init__(
        self, *, method: str = "default", region: Region | None = None, crops: bool = True, batch: int = 100
    ) -> None:
        if not (isinstance(method, str) and method in METHODS):
            raise RadarSpeechError(f"There is no lip method {method!r}; choose {' or '.join(METHODS)}.")
        if not (isinstance(batch, int | np.integer) and 1 <= batch <= _LARGEST_BATCH):
            raise RadarSpeechError(f"batch is {batch!r}; give from 1 to {_LARGEST_BATCH} frames.")
        require_type("crops", crops, bool, np.bool_, int)
        self._method, self._keeps_crops, self._batch = method, crops, batch
        self._finder = HeadFollower() if region is None else FixedRegion(region)
        self._meter = LipMeter(self._finder, method=method, batch=int(batch))
        self._latest = -np.inf
        self._waiting: list[tuple[float, Sighting | None]] = []
        # The last frame that was given out, as the neighbour of the next; then those not yet given out.
        self._measured: list[tuple[float, Lips]] = [(-np.inf, Lips())]
        self._kept: list[LipTrack] = []

    @classmethod
    def live(
        cls, *, method: str = "default", region: Region | None = None, crops: bool = True
    ) -> "LipTracker":
        """Return a tracker whose `feed` is one frame late. The options are those of the class."""
        return cls(method=method, region=region, crops=crops, batch=1)

    def __repr__(self) -> str:
        return f"LipTracker(method={self._method!r}, crops={self._keeps_crops}, batch={self._batch})"

    def feed(self, picture: Array | None, *, time: float) -> LipTrack | None:
        """Take the next frame.

        Parameters
        ----------
        picture : ndarray of uint8, shape (rows, columns, 3), or None
            RGB and upright; None for a frame that was lost.
        time : float
            Seconds, later than the last frame's.

        Returns
        -------
        LipTrack or None
            The earlier frames that this one finishes, if any.
        """
        self._see(picture, time)
        return self._finish_batch()

    def flush(self) -> LipTrack | None:
        """Return the frames that `feed` still holds, if any."""
        return self._finish(held_back=0)

    def add(self, picture: Array | None, *, time: float) -> bool:
        """Take the next frame, and keep its result for `track`.

        Parameters
        ----------
        picture : ndarray of uint8, shape (rows, columns, 3), or None
            RGB and upright; None for a frame that was lost.
        time : float
            Seconds, later than the last frame's.

        Returns
        -------
        bool
            Whether a head is in view with the place of its mouth inside the picture. It may be covered.
        """
        in_view = self._see(picture, time)
        self._kept += filter(None, [self._finish_batch()])
        return in_view

    def track(self) -> LipTrack:
        """Return the track of the frames that were added so far."""
        self._kept += filter(None, [self.flush()])
        if not self._kept:
            raise RadarSpeechError("The tracker holds no frames; give it some with add().")
        self._kept = [LipTrack.join(self._kept)]
        return self._kept[0]

    def _see(self, picture: Array | None, time: float) -> bool:
        require_numbers(time=time)
        if not self._latest < time < np.inf:
            raise RadarSpeechError(f"A frame has the time {time}; each must be later than the one before.")
        sighting = None if picture is None else self._sighting(picture, time)
        self._waiting.append((time, sighting))
        self._latest = time
        return sighting is not None

    def _sighting(self, picture: Array, time: float) -> Sighting | None:
        require_type("A frame", picture, np.ndarray)
        if picture.ndim != 3 or picture.shape[2] != 3 or picture.dtype != np.uint8 or not picture.size:
            raise RadarSpeechError(
                f"A frame is {picture.dtype} of shape {picture.shape}; give RGB as uint8 (rows, columns, 3)."
            )
        sighting = self._finder.see(picture, time)
        return sighting if sighting and _mouth_is_inside(sighting.pose, *picture.shape[:2]) else None

    def _finish_batch(self) -> LipTrack | None:
        # The last frame's sizes lean on the next one's.
        return self._finish(held_back=1) if len(self._waiting) == self._batch else None

    def _finish(self, *, held_back: int) -> LipTrack | None:
        found = self._meter.measure({index: seen for index, (_, seen) in enumerate(self._waiting) if seen})
        self._measured += [(time, found.get(index, Lips())) for index, (time, _) in enumerate(self._waiting)]
        self._waiting = []
        end = len(self._measured) - held_back
        if end <= 1:
            return None
        times = np.array([time for time, _ in self._measured], float)
        *columns, crops = zip(*(lips for _, lips in self._measured), strict=True)
        width, height, center, roll, confidence, overlap = map(np.array, columns)
        sizes = _smoothed(np.column_stack([width, height]), times, weights=overlap**4)
        del self._measured[: end - 1]
        done = slice(1, end)
        return LipTrack(
            times[done],
            sizes[done, 0],
            sizes[done, 1],
            np.column_stack([center.real, center.imag])[done],
            confidence[done],
            sealed(np.array([_BLACK if crop is None else crop for crop in crops[done]]))
            if self._keeps_crops
            else None,
            roll=roll[done],
        )


def _mouth_is_inside(pose: Pose, rows: int, columns: int) -> bool:
    edges = pose.point(-0.45), pose.point(0.45), pose.point(0.2j)
    return all(0 <= edge.real < columns and 0 <= edge.imag < rows for edge in edges)


def _smoothed(sizes: Array, times: Array, *, weights: Array) -> Array:
    """Let each size lean on its neighbours in time, the more so the less its weight is than theirs."""
    nearness = np.exp(-0.5 * (np.diff(times) / _SMOOTHING) ** 2)[:, None]
    sums = weights[:, None] * np.column_stack([np.nan_to_num(sizes), np.ones(len(times))])
    earlier, later = nearness * sums[:-1], nearness * sums[1:]
    sums[1:] += earlier
    sums[:-1] += later
    return np.divide(sums[:, :2], sums[:, 2:], out=sizes, where=weights[:, None] > 0)
