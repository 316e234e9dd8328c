"""Learning how a speaker's lips go with their voice."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from radarspeech.regression.kernels import Expansion
from radarspeech.regression.projection import principal_axes, spread
from radarspeech.regression.solving import Problem, one_blas_thread, split_groups
from radarspeech.signals import Array, Example
from radarspeech.speaker import tuning
from radarspeech.speaker.agreement import Match, calibrate
from radarspeech.speaker.appearance_fitting import fit_mouth
from radarspeech.speaker.synchrony import CuePredictor, Synchrony, timing_cues
from radarspeech.speaker.training_set import Utterance

_MOST_SAMPLES = 30_000
_LEAST_STEP = 2  # frames; neighbours are near copies

cues_of = partial(timing_cues, level_weight=tuning.CUE_LEVEL_WEIGHT, change_frames=tuning.CUE_CHANGE_FRAMES)


@dataclass(frozen=True, eq=False)
class SynchronyFit:
    """A synchrony, and for each training example its appearance and the cues that its lips predict.

    Each prediction was made without the frame's own group, so it is as good as that for a new take.
    """

    synchrony: Synchrony
    appearances: dict[Example, Array]
    held_out_cues: dict[Example, Array]
    matches: dict[Utterance, Match]

    def in_step(self, example: Example) -> Array:
        """Return the example's appearance, moved to match its voice."""
        return self.synchrony.compensate_lag(
            self.appearances[example], example.pitch, expected=self.held_out_cues[example]
        )


@one_blas_thread()
def fit_synchrony(
    utterances: list[Utterance], rng: np.random.Generator, *, live: bool = False
) -> SynchronyFit:
    """Learn the mouth's front end from `utterances`, and the cues from their takes, pauses included."""
    voice, detrending = (
        (tuning.LIVE_VOICE, tuning.LIVE_DETRENDING) if live else (tuning.VOICE, tuning.DETRENDING)
    )
    mouth, tracks = fit_mouth(utterances, rng, detrending)
    groups = _frame_groups(utterances)
    appearances = {example: mouth.detrending(tracks[example.lips], example.pitch.times) for example in groups}
    step = max(_LEAST_STEP, sum(example.usable.sum() for example in groups) // _MOST_SAMPLES + 1)
    samples = []
    for example, appearance in appearances.items():
        seen = np.interp(example.pitch.times, example.lips.times, example.lips.found) == 1
        kept, cues = (example.usable & seen)[::step], cues_of(voice.loudness(example.pitch))
        context = tuning.CUE_CONTEXT(appearance, step=step)
        samples.append((context[kept], cues[::step][kept], groups[example][::step][kept]))
    x, y, sample_groups = map(np.concatenate, zip(*samples, strict=True))

    projection = principal_axes(x, tuning.CUE_FEATURES)
    x, folds = projection(x), split_groups(sample_groups, tuning.FOLDS)
    centers = x[rng.choice(len(x), min(len(x) - 1, tuning.CUE_CENTERS), replace=False)].astype(np.float16)
    problem = Problem(x, y.astype(np.float32), centers, tuning.CUE_SIGMA * spread(x), folds)

    def predictor(alpha: Array, bias: Array) -> CuePredictor:
        lssvm = Expansion(centers, alpha, bias, np.full(len(bias), problem.sigma))
        return CuePredictor(tuning.CUE_CONTEXT, projection, lssvm, **cues_of.keywords)

    without = [predictor(*solution) for solution in problem.solve_without_each_fold(tuning.CUE_GAMMA)]
    fold_of = {group: n for n, rows in enumerate(folds) for group in np.unique(sample_groups[rows])}
    held_out = {}
    for example, appearance in appearances.items():
        own_folds = np.array([fold_of.get(group, 0) for group in range(groups[example].max() + 1)])[
            groups[example]
        ]
        held_out[example] = np.empty((len(appearance), y.shape[1]))
        for fold in np.unique(own_folds):
            held_out[example][own_folds == fold] = without[fold].expected(appearance)[own_folds == fold]
    synchrony = Synchrony(mouth, voice, predictor(*problem.solve(tuning.CUE_GAMMA)), tuning.MAX_LAG, None)
    observed = {example: synchrony.voice_cues(example.pitch) for example in groups}
    matches = {u: synchrony.match(observed[u.example], held_out[u.example], u.frames) for u in utterances}
    least = calibrate([match.agreement for match in matches.values()])
    return SynchronyFit(replace(synchrony, least_agreement=least), appearances, held_out, matches)


def _frame_groups(utterances: list[Utterance]) -> dict[Example, Array]:
    """Give each frame of each example the group of the utterance that it is in, or that it follows."""
    groups: dict[Example, Array] = {}
    for utterance in utterances:
        first = np.full(len(utterance.example.pitch.times), utterance.group)
        groups.setdefault(utterance.example, first)[utterance.frames.start :] = utterance.group
    return groups
