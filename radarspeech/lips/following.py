"""Find one person's head, stay on it, and find it again when it has been lost."""

from collections.abc import Iterator
from itertools import cycle

import cv2
import numpy as np

from radarspeech.lips.alignment import align, face_likeness, misalignment
from radarspeech.lips.geometry import Closeup, Pose, Sighting
from radarspeech.lips.search import rough_poses
from radarspeech.lips.template import Template
from radarspeech.signals.fields import Array

# Correlations with the template.
_UNCHANGED = 0.85
_SAME_PERSON = 0.8
_STILL_THERE = 0.6
# Values of `face_likeness`.
_SURELY_A_FACE = 0.65
_A_FACE = 0.45

# The smallest and largest face as shares of the shorter side, and roll. The cheap and likely come first.
_SWEEPS = (
    (0.3, 1, 0),
    (0.16, 0.4, 0),
    (0.22, 1, 0.45),
    (0.22, 1, -0.45),
    (0.25, 1, 0.2),
    (0.25, 1, -0.2),
    (0.08, 0.16, 0),
)


class HeadFollower:
    """Follows the largest face in the first frame that has one, and no other."""

    def __init__(self) -> None:
        self._template: Template | None = None
        self._pose = Pose(0, 1)
        self._last_seen = self._last_search = -np.inf
        self._sweeps = cycle(_SWEEPS)

    def see(self, picture: Array, time: float) -> Sighting | None:
        """Return the head in the next frame, or None if it is not there."""
        sighting = self._follow(picture, self._template) if self._template else None
        # Searching costs as much as following 50 frames, so it is done less often the longer it has failed.
        if sighting is None and time - self._last_search >= np.clip((time - self._last_seen) / 20, 0.1, 1):
            sighting = self._search(picture, everywhere=self._last_search < 0)
            self._last_seen = min(time, self._last_seen) if self._last_search >= 0 else time
            self._last_search = time
        if sighting:
            self._pose, self._last_seen = sighting.pose, time
        return sighting

    def offset(self, sightings: list[Sighting]) -> Array:
        """Return the step by which the poses of these sightings are off, on average."""
        return np.mean([misalignment(*sighting) for sighting in sightings], axis=0)

    def _follow(self, picture: Array, template: Template) -> Sighting | None:
        closeup = Closeup(picture, self._pose)
        pose, match = template.follow(closeup, self._pose)
        if match < _UNCHANGED:
            after_jump = template.follow(closeup, template.jump(closeup, self._pose))
            pose, match = max((pose, match), after_jump, key=lambda result: result[1])
        if match >= _UNCHANGED:
            return Sighting(closeup, pose)

        # The head has turned or the light has changed, unless the face has gone.
        followed = match >= _STILL_THERE
        aligned = align(closeup, pose if followed else self._pose)
        if face_likeness(closeup, aligned) < (_A_FACE if followed else _SURELY_A_FACE):
            return Sighting(closeup, pose) if followed else None
        agree = followed and np.linalg.norm(pose.change_to(aligned).as_step()) < 0.1
        return self._adopt(Sighting(closeup, pose if agree else aligned))

    def _search(self, picture: Array, *, everywhere: bool) -> Sighting | None:
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        doubtful: list[tuple[float, Sighting]] = []
        for sweep in _SWEEPS if everywhere else (self._likeliest_sweep(grey), next(self._sweeps)):
            faces = [face for face in _faces(picture, grey, sweep) if self._may_be_speaker(face[1])]
            sure = [sighting for likeness, sighting in faces if likeness >= _SURELY_A_FACE]
            if sure:
                return self._adopt(max(sure, key=lambda sighting: _prominence(sighting.pose, grey)))
            doubtful += faces
        return self._adopt(max(doubtful, key=lambda face: face[0])[1]) if doubtful else None

    def _likeliest_sweep(self, grey: Array) -> tuple[float, float, float]:
        if self._template is None:
            return _SWEEPS[0]
        face = 3.4 * abs(self._pose.axis) / min(grey.shape)
        return 0.7 * face, 1.4 * face, float(np.angle(self._pose.axis))

    def _may_be_speaker(self, sighting: Sighting) -> bool:
        if self._template is None or abs(self._pose.change_to(sighting.pose).origin) < 2:
            return True
        return self._template.follow(*sighting)[1] >= _SAME_PERSON

    def _adopt(self, sighting: Sighting) -> Sighting:
        self._template = Template(*sighting)
        return sighting


def _faces(
    picture: Array, grey: Array, sweep: tuple[float, float, float]
) -> Iterator[tuple[float, Sighting]]:
    """Yield the likeness and the aligned sighting of each face that one sweep finds."""
    for pose in rough_poses(grey, smallest=sweep[0], largest=sweep[1], roll=sweep[2]):
        for _ in range(2):
            closeup = Closeup(picture, pose)
            pose = align(closeup, pose)
        likeness = face_likeness(closeup, pose)
        if likeness >= _A_FACE:
            yield likeness, Sighting(closeup, pose)


def _prominence(pose: Pose, grey: Array) -> float:
    """Size decides, and between faces of about one size, nearness to the middle."""
    return abs(pose.axis) * (1 - 0.5 * abs(pose.origin.real / grey.shape[1] - 0.5))
