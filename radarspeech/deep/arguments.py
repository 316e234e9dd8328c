"""Checks of the arguments that several public functions share, made before the long work starts."""

from os import PathLike
from pathlib import Path
from types import NoneType

import numpy as np
from numpy.typing import ArrayLike

from radarspeech.errors import RadarSpeechError, require_functions, require_list, require_type
from radarspeech.io.audio import read_audio
from radarspeech.progress import Progress
from radarspeech.signals import Array, Audio

Sound = Audio | str | Path


def as_audio(name: str, sound: Sound) -> Audio:
    """Return the argument called `name`, or read it if it is a file's name."""
    require_type(name, sound, Audio, str, PathLike)
    return sound if isinstance(sound, Audio) else read_audio(sound)


def as_sounds(name: str, sounds: object) -> list[Audio]:
    """Like `as_audio`, for a list."""
    return [as_audio(name, sound) for sound in require_list(name, sounds, Audio, str, PathLike)]


def as_reals(name: str, values: ArrayLike) -> Array:
    """Return the argument called `name` as an array of real numbers, in which None is NaN."""
    try:
        if not np.iscomplexobj(values):
            return np.asarray(values, float)
    except (TypeError, ValueError):
        pass
    raise RadarSpeechError(f"{name} is no array of real numbers; give rows of one length, with no text.")


def check_run(checkpoints: str | Path | None, progress: Progress) -> None:
    """Check the two options of every call that trains."""
    require_type("checkpoints", checkpoints, str, PathLike, NoneType)
    require_functions(progress=progress)
