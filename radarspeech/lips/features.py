"""The paper's four kinetic features of the lips."""

from os import PathLike
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.signals import LipTrack
from radarspeech.signals.fields import Array

_REACH = 0.04  # seconds either side of a frame over which a rate is taken


def kinetic_features(track: LipTrack | str | Path) -> Array:
    """Return lip width and height as shares of the greatest width, and how fast each changes.

    Rates are taken over a fixed 80 ms and not from frame to frame, so they do not depend on the frame rate
    and do not leap where a browser stamps two frames a millisecond apart.

    Parameters
    ----------
    track : LipTrack, str or Path
        The lips in n frames, or a video to track them in.

    Returns
    -------
    ndarray, shape (n, 4)
        Width, height, rate of width and rate of height, the rates per second. NaN where no lips were found.

    Examples
    --------
    >>> lips = rs.LipTrack([0.0, 0.04, 0.08], width=[40, 40, 40], height=[10, 14, 18])
    >>> rs.kinetic_features(lips)[1].round(2).tolist()
    [1.0, 0.35, 0.0, 2.5]
    """
    require_type("track", track, LipTrack, str, PathLike)
    if not isinstance(track, LipTrack):
        from radarspeech.lips.tracker import track_lips  # which loads OpenCV and Numba

        track = track_lips(track, crops=False)
    if not track.found.any():
        raise RadarSpeechError("The lip track has no frame with a mouth, so it has no features.")
    times = track.times[track.found]
    sizes = np.array([track.width, track.height])[:, track.found] / track.width[track.found].max()
    before, after = np.maximum(times - _REACH, times[0]), np.minimum(times + _REACH, times[-1])
    changes = np.array([np.interp(after, times, size) - np.interp(before, times, size) for size in sizes])
    features = np.full((len(track.times), 4), np.nan)
    features[track.found] = np.vstack([sizes, changes / np.maximum(after - before, 1e-9)]).T
    return features
