"""Trying other weights in the tracker."""

from pathlib import Path

from radarspeech.lips.alignment import ALIGNER
from radarspeech.lips.network import read_parameters
from radarspeech.lips.segmentation import SEGMENTER
from radarspeech.lips.visibility import VERIFIER


def use_weights(folder: Path) -> None:
    """Put the networks that a folder holds in place of the package's."""
    for network in ALIGNER, SEGMENTER, VERIFIER:
        if (path := folder / network.path.name).exists():
            network.parameters = read_parameters(path)
