"""Tell a speaker who has come back from someone else in the room."""

import numpy as np

from radarspeech.lips.alignment import SURELY_A_FACE, align, contrast
from radarspeech.lips.geometry import Pose, Sighting, Window
from radarspeech.signals.fields import Array

_HEAD = Window(40, 40, density=11, center=-1j)
_ALIKE = 0.65  # a correlation that one person keeps within a clip, and two people seldom reach
_NEAR = 2  # mouth widths


class Snapshot:
    """The scene at a time when the speaker was in it."""

    def __init__(self, picture: Array, sighting: Sighting, *, time: float) -> None:
        self.time = time
        self._picture = picture.copy()  # a camera may fill the same array again
        self._sighting = sighting

    def may_be_speaker(self, face: Sighting, *, last_pose: Pose) -> bool:
        """A face is the speaker's if it is where theirs was last, or if it is new and looks like theirs."""
        if _near(face.pose, last_pose):
            return True
        odds, earlier = align(self._picture, face.pose)
        if odds >= SURELY_A_FACE and not _near(earlier.pose, self._sighting.pose):
            return False
        looks = [contrast(closeup.cut_grey(_HEAD, pose)).ravel() for closeup, pose in (face, self._sighting)]
        return bool(np.corrcoef(looks)[0, 1] >= _ALIKE)


def _near(pose: Pose, other: Pose) -> bool:
    return abs(other.change_to(pose).origin) < _NEAR
