"""A copy of a video with the measured lips drawn in, to see whether to trust them."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs
from radarspeech.io.video import read_frames, write_video
from radarspeech.signals import LipTrack
from radarspeech.signals.fields import Array

_SURE, _UNSURE, _MISSING = (0, 255, 80), (255, 200, 0), (255, 60, 60)
_SURE_FROM = 0.7


def write_overlay(
    path: str | Path,
    *,
    video: str | Path,
    track: LipTrack,
    progress: Callable[[float], None] | None = None,
    overwrite: bool = False,
) -> None:
    """Write `video` again as H.264 with the outline of `track` on the lips.

    The outline is green, or amber where the confidence is under 0.7; a frame with no lips says so. The crop
    that the speaker model sees is set in the top left corner, if the track has crops.
    """
    check_outputs([(path, kinds.VIDEO)], inputs=[video], overwrite=overwrite)

    def pictures() -> Iterator[Array]:
        drawn = 0
        for drawn, frame in enumerate(read_frames(video), start=1):
            if drawn > len(track.times):
                break
            yield _annotated(frame.picture, track, drawn - 1)
            if progress:
                progress(frame.share)
        if drawn != len(track.times):
            raise RadarSpeechError(
                f"The track does not have a row for each frame of {video}; track it again."
            )

    write_video(
        path,
        pictures(),
        times=track.times,
        rate=len(track.times) / (track.duration or 1),
        quality=20,
        overwrite=overwrite,
    )


def _annotated(picture: Array, track: LipTrack, index: int) -> Array:
    picture = picture.copy()
    zoom = max(1, round(min(picture.shape[:2]) / 360))
    if not np.isfinite([track.width[index], track.height[index], *track.center[index]]).all():
        font = cv2.FONT_HERSHEY_SIMPLEX
        cv2.putText(picture, "no lips", (8 * zoom, 24 * zoom), font, 0.7 * zoom, _MISSING, zoom, cv2.LINE_AA)
        return picture
    if track.crops is not None:
        inset = cv2.resize(track.crops[index], None, fx=2 * zoom, fy=2 * zoom, interpolation=cv2.INTER_CUBIC)
        picture[: inset.shape[0], : inset.shape[1]] = inset[: picture.shape[0], : picture.shape[1]]
    oval = (
        tuple(track.center[index]),
        (track.width[index], track.height[index]),
        np.degrees(track.roll[index]),
    )
    cv2.ellipse(picture, oval, _SURE if track.confidence[index] >= _SURE_FROM else _UNSURE, zoom, cv2.LINE_AA)
    return picture
