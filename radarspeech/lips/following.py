"""Find one person's head, stay on it, and find it again when it has been lost."""

from collections.abc import Iterable
from functools import partial
from itertools import cycle

import cv2
import numpy as np

from radarspeech.lips.alignment import A_FACE, FACE, SURELY_A_FACE, align, assess
from radarspeech.lips.geometry import Closeup, Pose, Sighting
from radarspeech.lips.identity import Snapshot
from radarspeech.lips.search import SEARCHES, Search, grid_poses, search_like
from radarspeech.lips.template import Template
from radarspeech.signals.fields import Array

# Correlations with the template.
_UNCHANGED = 0.8
_STILL_THERE = 0.6

# Log odds taken off what the grid offers: no cascade vouches for it, and it is the best of hundreds of tries.
_GRID_DOUBT = 2
_SNAPSHOT_INTERVAL = 0.5  # seconds


class HeadFollower:
    """Follows the largest face in the first frame that has one, and no other."""

    def __init__(self) -> None:
        self._template: Template | None = None
        self._pose = Pose(0, 1)
        self._sure = False
        self._snapshot: Snapshot | None = None
        self._last_seen = 0.0
        self._next_search: float | None = None
        self._searches = cycle(SEARCHES)

    def see(self, picture: Array, time: float) -> Sighting | None:
        """Return the head in the next frame, or None if it is not there."""
        sighting = self._follow(picture, self._template) if self._template else None
        # What was only likely to be a face may be a pattern on the wall, so the search goes on.
        if not (sighting and self._sure) and (searches := self._searches_due(time)):
            sighting = self._search(picture, searches, SURELY_A_FACE if sighting else A_FACE) or sighting
        if sighting:
            self._pose = sighting.pose
        if sighting and self._sure:
            self._last_seen = time
            if self._snapshot is None or time - self._snapshot.time >= _SNAPSHOT_INTERVAL:
                self._snapshot = Snapshot(picture, sighting, time=time)
        return sighting

    def review(self, sightings: list[Sighting]) -> tuple[Array, float]:
        """Return the step by which these poses are off on average, and the best log odds of a face."""
        steps, odds = assess([closeup.cut_grey(FACE, pose) for closeup, pose in sightings])
        return np.average(steps, axis=0, weights=odds.clip(0.01, SURELY_A_FACE)), float(odds.max())

    def _follow(self, picture: Array, template: Template) -> Sighting | None:
        closeup = Closeup(picture, self._pose)
        pose, match = template.follow(closeup, self._pose)
        if match < _UNCHANGED:
            after_jump = template.follow(closeup, template.jump(closeup, self._pose))
            pose, match = max((pose, match), after_jump, key=lambda result: result[1])
        if match >= _UNCHANGED:
            return Sighting(closeup, pose)

        # The head has turned or the light has changed, unless the face has gone.
        followed = Sighting(closeup, pose) if match >= _STILL_THERE else None
        odds, aligned = align(picture, pose if followed else self._pose)
        if odds < (A_FACE if followed else SURELY_A_FACE):
            return None
        # Keeping the followed pose where the two agree keeps the aligner's jitter out of the crops.
        if followed and np.linalg.norm(pose.change_to(aligned.pose).as_step()) < 0.1:
            return self._adopt(followed, odds)
        return self._adopt(aligned, odds)

    def _searches_due(self, time: float) -> Iterable[Search]:
        """Searching costs as much as following 100 frames, so it gets rarer the longer it has failed."""
        if self._next_search is None:
            self._next_search, self._last_seen = time + 0.1, time
            return SEARCHES
        if time < self._next_search:
            return ()
        self._next_search = time + min(max((time - self._last_seen) / 20, 0.1), 1)
        return partial(search_like, self._pose) if self._sure else SEARCHES[0], next(self._searches)

    def _search(self, picture: Array, searches: Iterable[Search], least_odds: float) -> Sighting | None:
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)

        def rank(face: tuple[float, Sighting]) -> tuple[float, float]:
            """Among sure faces size decides, and between those of about one size, nearness to the middle."""
            odds, (_, pose) = face
            off_center = abs(pose.origin.real / grey.shape[1] - 0.5)
            return min(odds, SURELY_A_FACE), abs(pose.axis) * (2 - off_center)

        faces: list[tuple[float, Sighting]] = []
        for search in searches:
            for pose in search(grey):
                odds, sighting = align(picture, pose)
                odds -= _GRID_DOUBT if search is grid_poses else 0
                if odds >= least_odds and self._may_be_speaker(sighting):
                    faces.append((odds, sighting))
            if any(odds >= SURELY_A_FACE for odds, _ in faces):
                break
        if not faces:
            return None
        odds, sighting = max(faces, key=rank)
        return self._adopt(sighting, odds)

    def _may_be_speaker(self, sighting: Sighting) -> bool:
        return self._snapshot is None or self._snapshot.may_be_speaker(sighting, last_pose=self._pose)

    def _adopt(self, sighting: Sighting, odds: float) -> Sighting:
        self._template = Template(*sighting)
        self._sure |= odds >= SURELY_A_FACE
        return sighting
