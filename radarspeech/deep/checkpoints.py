"""Checkpoints: a folder with one file for each training run, named by all that decides the run's result.

A run therefore resumes only from its own file, and one folder serves many stages and folds.
"""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from radarspeech.deep.files import TensorFormat
from radarspeech.deep.weights import arrays_of
from radarspeech.signals import Array

CHECKPOINT_FILE = TensorFormat("checkpoint", 1)
NAME = "checkpoint-{}.safetensors"


class Checkpoint:
    """Saves and restores `state`, the live tensors of a run that has not yet taken a step."""

    def __init__(
        self, folder: str | Path, *, state: Mapping[str, Tensor], settings: object, data: Iterable[Array]
    ) -> None:
        digest = hashlib.sha256(repr(settings).encode())
        for array in (*arrays_of(state).values(), *data):
            digest.update(np.asarray(array).tobytes())
        self.path, self.state = Path(folder) / NAME.format(digest.hexdigest()[:16]), state

    def save(self) -> None:
        """Replace the file in one move, so that a kill leaves the last one whole."""
        CHECKPOINT_FILE.write(self.path, arrays_of(self.state))

    def restore(self) -> None:
        """Overwrite the state with the file's, if there is one."""
        if self.path.exists():
            for name, array in CHECKPOINT_FILE.read(self.path).items():
                self.state[name].copy_(torch.from_numpy(array))


def discard_checkpoints(folder: Path) -> None:
    """Delete the checkpoints in `folder`, and the folder too if it holds nothing else."""
    half_written = folder.glob(".*.part.safetensors")  # left by a kill during a save
    for path in [*folder.glob(NAME.format("*")), *half_written]:
        path.unlink()
    with suppress(OSError):
        folder.rmdir()
