"""The two small files of numbers that ``benchmarks/lip_fitting`` makes.

They were fitted to drawn faces and to 20 people of the GRID corpus (Cooke, Barker, Cunningham and Shao
2006, CC BY 4.0), whose lips are model-labelled.
"""

from functools import cache
from pathlib import Path

import numpy as np

from radarspeech.signals.fields import Array

FOLDER = Path(__file__).parent


@cache
def fitted(name: str) -> dict[str, Array]:
    """Return the arrays of ``alignment.npz`` or ``segmentation.npz``."""
    with np.load(FOLDER / f"{name}.npz") as file:
        return {key: file[key].astype(np.float32) for key in file}
