"""The paper's experiment: for each speaker, train on 60 % of the takes and score the rest by item."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.evaluation.scores import Evaluation, evaluate
from radarspeech.io.takes import Take
from radarspeech.pipeline.methods import Method
from radarspeech.pipeline.training import train
from radarspeech.progress import Progress
from radarspeech.signals import FRAME_RATE

TRAINING_SHARE = 0.6


def paper_experiment(
    takes: Sequence[Take],
    *,
    method: Method = "paper",
    cache: str | Path | None = None,
    jobs: int = -1,
    rng: np.random.Generator | None = None,
    progress: Progress = lambda share: None,
) -> Evaluation:
    """Train a model for each speaker and score it on that speaker's other takes.

    As in the paper, the video's sound lines the sensors up. `rng` draws the split; by default it is seeded.
    """
    rng = np.random.default_rng(0) if rng is None else rng
    speakers = sorted({take.speaker for take in takes})
    scores, left_out = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for done, speaker in enumerate(speakers):
            training, test = split_takes([take for take in takes if take.speaker == speaker], rng=rng)
            model = train(training, method=method, cache=cache or scratch, jobs=jobs)
            progress((done + TRAINING_SHARE) / len(speakers))
            evaluation = evaluate(test, model, offset_from_sound=True, cache=cache or scratch, jobs=jobs)
            scores += evaluation.scores
            left_out += model.report.left_out + evaluation.left_out
    return Evaluation(scores, left_out)


def split_takes(takes: Sequence[Take], *, rng: np.random.Generator) -> tuple[list[Take], list[Take]]:
    """Draw 60 % of each item's takes for training; the others are for testing."""
    by_item = defaultdict(list)
    for take in takes:
        by_item[take.item].append(take)
    training, test = [], []
    for own in by_item.values():
        shuffled = [own[index] for index in rng.permutation(len(own))]
        cut = round(TRAINING_SHARE * len(own))
        training += shuffled[:cut]
        test += shuffled[cut:]
    if not test:
        raise RadarSpeechError(
            "No item was said twice by one speaker, so none is left to test; record repeats."
        )
    return training, test


def figures_by_item(evaluation: Evaluation) -> dict[str, dict[str, float]]:
    """Return the paper's Tables 3 and 4: for each item, its takes, voiced duration and figures."""
    table = {}
    for item in sorted({score.take.item for score in evaluation.scores}):
        own = [score for score in evaluation.scores if score.take.item == item]
        duration = float(np.mean([score.scored.sum() for score in own])) / FRAME_RATE
        table[item] = {"takes": len(own), "voiced, s": duration} | evaluation.figures(own)
    return table
