"""The GRID takes as the deep benchmarks read them: the demodulated radar and the lips, sensed once."""

from pathlib import Path

import grid
from joblib import Memory

from radarspeech.deep.commands.recordings import Recording, Sensed, sense
from radarspeech.deep.series import lip_motion
from radarspeech.io.takes import Take

TEST_SHARE = 1 / 8


def sensed(take: Take) -> Sensed:
    """Return the streams of a take. Delete `grid.WORK` after changing a tracker."""
    return Memory(Path(grid.WORK) / "sensed", verbose=0).cache(sense)(take, use_sound_track=False)


def recordings(part: str) -> dict[Take, Recording]:
    """Return the recording of each take of "train" or "test"."""
    return {take: sensed(take).described(lip_motion) for take in grid.takes(part)}


def split(*, validation: bool) -> tuple[dict[Take, Recording], dict[Take, Recording]]:
    """Return the training and the test takes. For choosing designs, test on some of the training takes."""
    training = recordings("train")
    if not validation:
        return training, recordings("test")
    pairs, cut = list(training.items()), round(TEST_SHARE * len(training))
    return dict(pairs[cut:]), dict(pairs[:cut])
