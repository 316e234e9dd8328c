"""From sightings of a head to its lips: whether they show, their size, how sure that is, and their crop."""

from copy import copy
from itertools import compress
from typing import NamedTuple

import numpy as np

from radarspeech.lips.confidence import confidence
from radarspeech.lips.following import HeadFollower
from radarspeech.lips.geometry import Pose, Sighting
from radarspeech.lips.region import FixedRegion
from radarspeech.lips.segmentation import Segmenter, fit_ovals
from radarspeech.lips.steadying import MOUTH, Drift, Light, crops_of
from radarspeech.lips.threshold import threshold_lips
from radarspeech.lips.visibility import A_MOUTH, mouth_odds
from radarspeech.signals.fields import Array

_SHORTEST_MEMORY = 20  # frames; a live tracker knows only the past, so it must follow it closely
_REVIEW_STRIDE = 6  # frames between those on which the aligner checks the followed pose
# The paper's rule is often wrong, and is there to be compared, so all that it finds is kept.
_LEAST_CONFIDENCE = {"default": 0.25, "paper": 0}


class Lips(NamedTuple):
    """The lips in one frame, in its pixels. The defaults stand for none."""

    width: float = np.nan
    height: float = np.nan
    center: complex = complex(np.nan, np.nan)
    roll: float = np.nan
    confidence: float = 0
    overlap: float = 0
    """Of the pixels taken for lips with the outline that was fitted to them."""
    crop: Array | None = None


class LipMeter:
    """Measures the batches of one clip, learning its light and the place of its mouth on the way."""

    def __init__(self, finder: HeadFollower | FixedRegion, *, method: str, batch: int) -> None:
        self._finder, self._method = finder, method
        memory = max(batch, _SHORTEST_MEMORY)
        self._offset, self._light, self._segmenter = Drift(memory), Light(memory), Segmenter()

    def measure(self, sightings: dict[int, Sighting]) -> dict[int, Lips]:
        """Return the lips of those sightings that show a mouth, under the same keys."""
        if not sightings:
            return {}
        offset = copy(self._offset)
        poses, patches, face_odds = self._cut(sightings, offset)
        odds = mouth_odds(patches, face_odds=face_odds)
        visible = odds >= A_MOUTH
        if not visible.any():
            return {}
        if not visible.all():  # a hand pulls on the aligner, and must not move the crops of the other frames
            sightings, offset = dict(compress(sightings.items(), visible)), copy(self._offset)
            poses, patches, _ = self._cut(sightings, offset)
        self._offset = offset
        measured = zip(sightings, self._lips(poses, patches, odds[visible]), strict=True)
        return {key: lips for key, lips in measured if lips.confidence > _LEAST_CONFIDENCE[self._method]}

    def _cut(self, batch: dict[int, Sighting], offset: Drift) -> tuple[list[Pose], Array, float]:
        """Return the corrected poses, their `MOUTH` patches, and the log odds of a face."""
        sightings = list(batch.values())
        # Followed poses are steady, but only as well placed as the one frame that they began with.
        step, face_odds = self._finder.review(sightings[::_REVIEW_STRIDE])
        steps = offset.update(step, len(sightings))
        poses = [seen.pose.moved(Pose.from_step(step)) for seen, step in zip(sightings, steps, strict=True)]
        patches = [seen.closeup.cut(MOUTH, pose) for seen, pose in zip(sightings, poses, strict=True)]
        return poses, np.array(patches), face_odds

    def _lips(self, poses: list[Pose], patches: Array, odds: Array) -> list[Lips]:
        evened = self._light.even(patches)
        if self._method == "paper":
            outlines = np.array([threshold_lips(patch) for patch in patches])
        else:
            outlines = fit_ovals(self._segmenter.masks(evened))
        width, height, x, y, overlap = outlines.T.astype(float)
        origins, axes = np.array(poses).T
        columns = width * abs(axes), height * abs(axes), origins + axes * (x + 1j * y), np.angle(axes)
        chance = confidence(odds, outlines, method=self._method)
        return list(map(Lips, *columns, chance, overlap, crops_of(evened)))
