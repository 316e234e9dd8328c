"""The files that the stages and the commands are timed on."""

from itertools import pairwise, product
from pathlib import Path

import numpy as np

import radarspeech as rs
from benchmarks.speed_cases import SIZES
from radarspeech.io.tables import write_table
from radarspeech.pipeline.synthetic import babble, write_synthetic_take


def write_inputs(folder: Path) -> None:
    """Write one take of the size that the folder is named for, with its tracks, tables and a model."""
    size, rng = SIZES[folder.name], np.random.default_rng(0)
    truth = babble(utterances=size.utterances, rng=rng)
    take = write_synthetic_take(folder, "a", truth=truth, offset=0.2, rng=rng)
    rs.save_model(folder / "speaker.model", rs.train([take], jobs=1))
    rs.write_track(folder / "pitch.csv", truth.pitch)
    rs.write_track(folder / "formants.csv", truth.formants)

    fifths = pairwise(np.linspace(0, truth.lips.duration, 6))
    rows = ([f"part{n}", "a.radar.wav", "a.mp4", *span] for n, span in enumerate(fifths))
    write_table(folder / "fifths.csv", ["take", "radar", "video", "start_s", "end_s"], rows)
    rows = (["a", start, start + 0.5, "xy"[start % 2]] for start in range(int(truth.lips.duration)))
    write_table(folder / "segments.csv", ["take", "start_s", "end_s", "label"], rows)
    rows = ([*names, rng.integers(1, 6)] for names in product(range(size.listeners), range(12), "abc"))
    write_table(folder / "ratings.csv", ["listener", "take", "condition", "score"], rows)
