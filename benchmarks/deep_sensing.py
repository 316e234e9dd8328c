"""The GRID takes as the deep benchmarks read them: the demodulated radar and the lips, sensed once."""

from pathlib import Path

import grid
from joblib import Memory

from radarspeech.deep.commands.recordings import Recording, sense_recording
from radarspeech.io.takes import Take

TEST_SHARE = 1 / 8


def recordings(part: str) -> dict[Take, Recording]:
    """Return the recording of each take of "train" or "test". Delete `grid.WORK` after changing a tracker."""
    sense = Memory(Path(grid.WORK) / "sensed", verbose=0).cache(sense_recording)
    return {take: sense(take, use_sound_track=False) for take in grid.takes(part)}


def split(*, validation: bool) -> tuple[dict[Take, Recording], dict[Take, Recording]]:
    """Return the training and the test takes. For choosing designs, test on some of the training takes."""
    training = recordings("train")
    if not validation:
        return training, recordings("test")
    pairs, cut = list(training.items()), round(TEST_SHARE * len(training))
    return dict(pairs[cut:]), dict(pairs[:cut])
