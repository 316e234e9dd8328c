"""Fit the lip tracker's two stacks of filters: ``python -m benchmarks.lip_fitting FACES``."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks.lip_fitting.alignment import fit_aligner
from benchmarks.lip_fitting.faces import NEVER_FITTED, drawn_portraits, person, portraits, read_labels
from benchmarks.lip_fitting.segmentation import fit_segmenter
from radarspeech.lips.alignment import ALIGNER
from radarspeech.lips.segmentation import SEGMENTER

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("faces", type=Path, help="folder of clips and their lips.csv")
parser.add_argument("--without", nargs="*", default=[], help="people to leave out")
parser.add_argument("--effort", type=float, default=1, help="share of the usual examples and steps")
parser.add_argument("--output", "-o", type=Path, default=ALIGNER.path.parent, help="by default the package")
options = parser.parse_args()

cv2.setNumThreads(1)
torch.set_num_threads(1)
torch.manual_seed(0)
rng = np.random.default_rng(0)

faces = drawn_portraits(100, rng=rng)
for clip, labels in read_labels(options.faces).items():
    if person(clip) not in [NEVER_FITTED, *options.without]:
        faces += portraits(clip, labels)

options.output.mkdir(parents=True, exist_ok=True)
for stack, fit in (ALIGNER, fit_aligner), (SEGMENTER, fit_segmenter):
    np.savez_compressed(options.output / stack.path.name, **fit(faces, effort=options.effort, rng=rng))
    print(f"wrote {options.output / stack.path.name}", flush=True)
