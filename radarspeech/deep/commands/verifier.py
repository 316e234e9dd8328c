"""How like its label's training examples a command is. A softmax cannot tell, since it must choose a label.

The kernel, the weights and the product of the two measures were chosen on held-out words of GRID's
training takes, by the known words that are kept when nine in ten unknown ones are rejected.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve

from radarspeech.deep.commands.features import FRAMES_PER_STEP, Features
from radarspeech.regression.clustering import squared_distances
from radarspeech.signals import Array

STREAMS = ((True, True), (True, False), (False, True))
"""Whether a command has speech and motion. Each case is judged and calibrated apart."""

SPEECH_WEIGHT, WIDTH, PENALTY = 0.7, 2, 0.1
MOST_EXAMPLES = 6000


@dataclass(frozen=True, eq=False)
class Verifier:
    """A kernel ridge regression on the features, which falls to 0 far from the examples, and class means.

    Attributes
    ----------
    mean : ndarray, shape (frames, n)
        Of the speech and the motion side by side: what all commands have in common.
    speech, motion : ndarray, shape (examples, n)
        The templates of the training examples.
    coefficients : ndarray, shape (streams, examples, classes)
        Of the regression, for each of `STREAMS`.
    prototypes : ndarray, shape (streams, classes, n)
        The direction of each class's mean in the network's last layer.
    """

    mean: Array
    speech: Array
    motion: Array
    coefficients: Array
    prototypes: Array

    @classmethod
    def fit(cls, features: Features, embeddings: list[Array], member: Array) -> "Verifier":
        """Learn from examples, their embeddings for each of `STREAMS`, and their one-hot labels."""
        mean = np.hstack([features.speech.mean(axis=0), features.motion.mean(axis=0)])
        speech, motion = (part.astype(np.float16) for part in _templates(features, mean))
        coefficients = []
        for streams in STREAMS:
            x = _joined(speech, motion, streams)
            gram = _kernel(x, x)
            gram[np.diag_indices(len(x))] += PENALTY
            coefficients.append(solve(gram, member, assume_a="pos", overwrite_a=True))
        prototypes = [_unit(member.T @ _unit(rows)) for rows in embeddings]
        return cls(mean, speech, motion, np.stack(coefficients), np.stack(prototypes))

    def likeness(self, features: Features, embeddings: Array, classes: Array) -> Array:
        """Return how like its class each command is: about 1 for a usual example, and 0 at least."""
        likeness, cases = np.zeros(len(classes)), streams_of(features)
        speech, motion = _templates(features, self.mean)
        for case in np.unique(cases[cases >= 0]):
            own, streams = cases == case, STREAMS[case]
            kernel = _kernel(
                _joined(speech[own], motion[own], streams), _joined(self.speech, self.motion, streams)
            )
            fitted = np.vecdot(kernel, self.coefficients[case].T[classes[own]])
            cosine = np.vecdot(_unit(embeddings[own]), self.prototypes[case, classes[own]])
            likeness[own] = fitted.clip(min=0) * cosine.clip(min=0)
        return likeness


def streams_of(features: Features) -> Array:
    """Return each command's place in `STREAMS`, or -1 if it has no stream."""
    matches = ((features.durations > 0)[:, None] == STREAMS).all(axis=2)
    return np.where(matches.any(axis=1), matches.argmax(axis=1), -1)


def _templates(features: Features, mean: Array) -> list[Array]:
    """Return each stream as one unit vector, in which the ends count less, since they hold the margins."""
    count, frames, bands = features.speech.shape
    steps = frames // FRAMES_PER_STEP
    window = np.sin(np.pi * (np.arange(steps, dtype=np.float32)[:, None] + 0.5) / steps)
    centred = features.speech - mean[:, :bands], features.motion - mean[:, bands:]
    pooled = (x.reshape(count, steps, FRAMES_PER_STEP, x.shape[2]).mean(axis=2) for x in centred)
    return [_unit((x * window).reshape(count, steps * x.shape[2])) for x in pooled]


def _joined(speech: Array, motion: Array, streams: tuple[bool, bool]) -> Array:
    parts = [part for part, used in zip((SPEECH_WEIGHT * speech, motion), streams, strict=True) if used]
    return _unit(np.hstack(parts, dtype=np.float32))


def _kernel(x: Array, examples: Array) -> Array:
    return np.exp(-squared_distances(x, examples) / WIDTH)


def _unit(rows: Array) -> Array:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
