"""A mixture of local LSSVMs: fixed in size, and trained in time that is linear in the frames.

The frames are clustered, and each cluster with its surroundings trains one expert. Regression alone would
answer a doubt between two sounds with their average, which is neither. So each expert also scores the classes
of sound that it has met, and moves its answer toward the likeliest ones.
"""

from dataclasses import dataclass, replace

import numpy as np

from radarspeech.regression.clustering import class_means, cluster, memberships, squared_distances
from radarspeech.regression.kernels import Expansion
from radarspeech.signals import Array

FRAMES_PER_EXPERT = 1200
MOST_EXPERTS = 96
EXPERTS_PER_FRAME = 3
CENTERS = 1300
SOUND_CLASSES = 120
FOLDS = 4
GAMMAS, SIGMAS = (0.3, 1.0, 3.0), (0.65, 0.9)
TUNING_EXPERTS = 2
SHARPNESS = 3
PULL = 0.7


@dataclass(frozen=True, eq=False)
class Expert:
    """An LSSVM whose outputs are the target and then a score for each class, whose means are `sounds`."""

    lssvm: Expansion
    sounds: Array

    def decide(self, outputs: Array) -> Array:
        """Turn the LSSVM's outputs into the expert's answer."""
        target, scores = np.hsplit(outputs, [self.sounds.shape[1]])
        belief = np.maximum(scores, 1e-4) ** SHARPNESS
        return target + PULL * (belief / belief.sum(axis=1, keepdims=True) - scores) @ self.sounds


@dataclass(frozen=True, eq=False)
class Mixture:
    """Experts, the centre of each one's cluster, and the settings that cross-validation chose."""

    experts: list[Expert]
    gates: Array
    gamma: float
    sigma: float

    def predict(self, x: Array) -> Array:
        """Map frames of shape (n, features) to targets."""
        y = np.zeros((len(x), self.experts[0].sounds.shape[1]), np.float32)
        for expert, (rows, shares) in zip(self.experts, _assign(x, self.gates), strict=True):
            if len(rows):
                y[rows] += shares * expert.decide(expert.lssvm.predict(x[rows]))
        return y


def fit_mixture(
    x: Array, y: Array, *, sounds: Array, groups: Array, rng: np.random.Generator
) -> tuple[Mixture, Array]:
    """Fit a mixture. Return it, and its prediction of each frame with that frame's group left out.

    The classes are clusters of `sounds`, which has a row for each frame, as `groups` has.
    """
    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    from radarspeech.regression.lssvm import LSSVMRegressorCV

    gates = cluster(x, min(MOST_EXPERTS, len(x) // FRAMES_PER_EXPERT + 1), rng)
    while min(sizes := [len(rows) for rows, _ in _assign(x, gates)]) < FOLDS and len(gates) > 1:
        gates = np.delete(gates, np.argmin(sizes), axis=0)
    assigned = _assign(x, gates)

    def fit_lssvm(
        rows: Array, targets: Array, gammas: tuple[float, ...], sigmas: tuple[float, ...]
    ) -> LSSVMRegressorCV:
        lssvm = LSSVMRegressorCV(
            gammas=gammas, sigmas=sigmas, folds=FOLDS, per_output=False, n_centers=CENTERS
        )
        return lssvm.fit(x[rows], targets, groups[rows] if np.ptp(groups[rows]) else None)

    def trial_errors(rows: Array) -> Array:
        return fit_lssvm(rows, y[rows], GAMMAS, SIGMAS).cv_errors_.mean(axis=2)

    def fit_expert(rows: Array, rng: np.random.Generator) -> tuple[Expert, Array]:
        member = memberships(
            sounds[rows], cluster(sounds[rows], min(SOUND_CLASSES, len(rows) // 20 + 1), rng)
        )
        lssvm = fit_lssvm(rows, np.hstack([y[rows], member]), (gamma,), (sigma,))
        expert = Expert(_halved(lssvm.expansion_), class_means(member, y[rows]))
        return expert, expert.decide(lssvm.cv_predictions_).astype(np.float32)

    # Matrices of this size keep a core busier on their own than shared between cores.
    with threadpool_limits(1), Parallel(-1, backend="threading") as parallel:
        largest = np.argsort(sizes)[-TUNING_EXPERTS:]
        errors = np.mean(parallel(delayed(trial_errors)(assigned[k][0]) for k in largest), axis=0)
        best_sigma, best_gamma = np.unravel_index(errors.argmin(), errors.shape)
        sigma, gamma = SIGMAS[best_sigma], GAMMAS[best_gamma]
        fitted = parallel(map(delayed(fit_expert), (rows for rows, _ in assigned), rng.spawn(len(gates))))

    held_out = np.zeros_like(y)
    for (rows, shares), (_, predictions) in zip(assigned, fitted, strict=True):
        held_out[rows] += shares * predictions
    return Mixture([expert for expert, _ in fitted], gates, gamma, sigma), held_out


def _halved(lssvm: Expansion) -> Expansion:
    """Experts are kept in half precision, which halves a model's file at no audible cost."""
    return replace(lssvm, centers=lssvm.centers.astype(np.float16), alpha=lssvm.alpha.astype(np.float16))


def _assign(x: Array, gates: Array) -> list[tuple[Array, Array]]:
    """For each expert, the frames that it answers and its share in each.

    A share falls to zero as another gate comes nearer, so the output never jumps between experts.
    """
    weights = np.ones((len(x), len(gates)), np.float32)
    if len(gates) > EXPERTS_PER_FRAME:
        distances = squared_distances(x, gates)
        first_left_out = np.partition(distances, EXPERTS_PER_FRAME, axis=1)[:, [EXPERTS_PER_FRAME]]
        weights = np.maximum(first_left_out - distances, 0)
        weights[np.arange(len(x)), distances.argmin(axis=1)] += 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    return [(np.flatnonzero(shares), shares[shares > 0, None]) for shares in weights.T]
