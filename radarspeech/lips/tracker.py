"""Track the lips through a video file, or through frames as they come."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.video import read_frames
from radarspeech.lips.following import HeadFollower, Sighting
from radarspeech.lips.region import FixedRegion, Region
from radarspeech.lips.segmentation import segment_lips
from radarspeech.lips.steadying import CROP, MOUTH, Anchor, Light, crops_of
from radarspeech.lips.threshold import threshold_lips
from radarspeech.signals import LipTrack
from radarspeech.signals.fields import Array

METHODS = ("default", "paper")

_BATCH = 100  # frames that are measured together


def track_lips(
    video: str | Path,
    *,
    method: str = "default",
    region: Region | None = None,
    crops: bool = True,
    progress: Callable[[float], None] | None = None,
) -> LipTrack:
    """Measure the outer lips in every frame of a video."""
    tracker = LipTracker(method=method, region=region, crops=crops)
    for frame in read_frames(video):
        tracker.add(frame.picture, time=frame.time)
        if progress:
            progress(frame.share)
    track = tracker.track()
    if not track.found.any():
        raise RadarSpeechError(f"No face was found in {video}; give the mouth's box with --region.")
    return track


class LipTracker:
    """Measure the lips in frames that are handed over one at a time."""

    def __init__(self, *, method: str = "default", region: Region | None = None, crops: bool = True) -> None:
        self._method, self._keep_crops = method, crops
        self._finder = HeadFollower() if region is None else FixedRegion(region)
        self._anchor, self._light = Anchor(), Light()
        self._times: list[float] = []
        self._waiting: dict[int, Sighting] = {}
        self._rows: list[tuple[list[int], Array, Array]] = []

    def add(self, picture: Array, *, time: float) -> bool:
        """Take the next frame, and return whether the mouth is in view."""
        sighting = self._finder.see(picture, time)
        if sighting:
            self._waiting[len(self._times)] = sighting
        self._times.append(time)
        if len(self._waiting) == _BATCH:
            self._measure()
        return sighting is not None

    def track(self) -> LipTrack:
        """Return the track of the frames so far."""
        self._measure()
        table = np.full((len(self._times), 5), np.nan)
        crops = np.zeros((len(table), *np.empty((1, MOUTH.rows, MOUTH.columns, 3))[CROP].shape[1:]), np.uint8)
        for frames, rows, pictures in self._rows:
            table[frames], crops[frames] = rows, pictures
        confidence = np.nan_to_num(table[:, 4])
        return LipTrack(self._times, table[:, 0], table[:, 1], table[:, 2:4], confidence, crops)

    def _measure(self) -> None:
        if not self._waiting:
            return
        sightings = list(self._waiting.values())
        poses = self._anchor.poses(sightings)
        patches = np.array(
            [seen.closeup.cut(MOUTH, pose) for seen, pose in zip(sightings, poses, strict=True)]
        )
        evened = self._light.even(patches)
        lips = (
            np.array([threshold_lips(p) for p in patches])
            if self._method == "paper"
            else segment_lips(evened)
        )
        origins, axes = np.array(poses).T
        centers = origins + axes * (lips[:, 2] + 1j * lips[:, 3])
        rows = np.column_stack([lips[:, :2] * np.abs(axes)[:, None], centers.real, centers.imag, lips[:, 4]])
        self._rows.append((list(self._waiting), rows, crops_of(evened)))
        self._waiting = {}
