"""A mouth in a box that the user gives, for video that does not show the whole face."""

from numbers import Real

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.lips.geometry import Closeup, Pose, Sighting
from radarspeech.lips.segmentation import Segmenter, fit_ovals
from radarspeech.lips.steadying import MOUTH, Light
from radarspeech.signals.fields import Array

Region = tuple[float, float, float, float]
"""Left, top, width and height, in pixels of the upright frame."""

_MOUTH_SHARE = 0.6  # of the width of the box
_VOUCHED = 5  # log odds; a little short of a clear face, since the best of several views is taken


class FixedRegion:
    """Stands in for a `HeadFollower`: the mouth is taken to stay in one box."""

    def __init__(self, region: Region) -> None:
        sides = list(region) if np.iterable(region) else []
        numeric = all(isinstance(side, Real) for side in sides)
        if not (numeric and len(sides) == 4 and np.isfinite(sides).all() and min(sides[2:]) >= 8):
            raise RadarSpeechError(
                f"The region {region} is no box; give left, top, width and height, the last two at least 8."
            )
        self._region = left, top, width, height = tuple(np.array(sides).tolist())
        self._pose = Pose(complex(left + (width - 1) / 2, top + (height - 1) / 2), _MOUTH_SHARE * width)

    def see(self, picture: Array, time: float) -> Sighting:
        """Return the box in the next frame."""
        left, top, width, height = self._region
        rows, columns = picture.shape[:2]
        if min(left, top) < 0 or left + width > columns or top + height > rows:
            raise RadarSpeechError(
                f"The region {self._region} reaches outside the picture, which is {columns}x{rows} pixels; "
                "give left, top, width and height of a box inside it."
            )
        return Sighting(Closeup(picture, self._pose), self._pose)

    def review(self, sightings: list[Sighting]) -> tuple[Array, float]:
        """Return the step that makes the usual mouth central and one unit wide, however loose the box is.

        With it come the log odds of a face, for which the box vouches unless those lips are wider than it:
        from afar a mask looks like a mouth.
        """

        def usual_lips(change: Pose) -> Array:
            patches = np.array([seen.closeup.cut(MOUTH, seen.pose.moved(change)) for seen in sightings])
            return np.median(fit_ovals(Segmenter().masks(Light().even(patches))), axis=0)

        change = max((Pose(0, scale) for scale in (0.5, 0.7, 1, 1.35)), key=lambda c: usual_lips(c)[4])
        for _ in range(2):
            width, _, x, y, overlap = usual_lips(change)
            if overlap > 0.5:
                change = change.moved(Pose(complex(x, y), width))
        return change.as_step(), _VOUCHED if abs(change.axis) * _MOUTH_SHARE < 1.1 else -np.inf
