"""Training batches of commands, with the random changes that keep a small set from being learned by heart."""

import numpy as np

from radarspeech.deep.commands.features import Features
from radarspeech.signals import Array

EDGE_JITTER = 0.06  # of a command's length, at each end
STREAM_DROPOUT = 0.12  # for each stream; this is what lets the network answer with one
LONGEST_MASK = 0.15  # of the frames, or of the features
MOTION_NOISE = 0.3
DECOYS = 0.25  # of a batch


def varied(features: Features, rng: np.random.Generator) -> Features:
    """Return a stack of features with the ends moved, parts hidden, and now and then a stream missing."""
    count, frames, _ = features.speech.shape
    first, last = rng.uniform(-EDGE_JITTER, EDGE_JITTER, (2, count))
    chosen = np.round(np.linspace(first, 1 + last, frames).T * (frames - 1)).astype(int).clip(0, frames - 1)
    speech, motion = (stream[np.arange(count)[:, None], chosen] for stream in features[:2])
    speech *= _mask(count, frames, rng)[:, :, None] * _mask(count, speech.shape[2], rng)[:, None]
    offsets = MOTION_NOISE * rng.standard_normal((count, 1, motion.shape[2]), np.float32)
    motion = (motion * rng.uniform(0.8, 1.2, (count, 1, 1)) + offsets) * _mask(count, frames, rng)[:, :, None]

    durations = features.durations * (1 + last - first)[:, None]
    dropped = rng.choice(3, (count, 1), p=[STREAM_DROPOUT, STREAM_DROPOUT, 1 - 2 * STREAM_DROPOUT])
    durations[(dropped == [0, 1]) & (durations > 0).all(axis=1, keepdims=True)] = 0
    speech, motion = (stream * (durations[:, n, None, None] > 0) for n, stream in enumerate((speech, motion)))
    return Features(*(part.astype(np.float32) for part in (speech, motion, durations)))


def with_decoys(features: Features, targets: Array, rng: np.random.Generator) -> list[Array]:
    """Blend or splice some commands with others, and make every label as likely for them.

    They stand in for speech that is no command. `targets` is one-hot, and comes first in the result.
    """
    targets, speech, motion = targets.copy(), features.speech.copy(), features.motion.copy()
    count, time = int(DECOYS * len(targets)), np.linspace(0, 1, speech.shape[1])[:, None]
    for one, other in enumerate(range(count, 2 * count)):
        if targets[one].argmax() != targets[other].argmax():
            share = (0.5, time > rng.uniform(0.4, 0.6), abs(time - 0.5) < 0.12)[rng.integers(3)]
            for stream, is_present in zip((speech, motion), features.durations[one] > 0, strict=True):
                stream[one] += is_present * share * (stream[other] - stream[one])
            targets[one] = 1 / targets.shape[1]
    return [targets, speech, motion, features.durations]


def _mask(count: int, size: int, rng: np.random.Generator) -> Array:
    start, length = rng.uniform(0, size, (count, 1)), rng.uniform(0, LONGEST_MASK * size, (count, 1))
    return (np.arange(size) < start) | (np.arange(size) >= start + length)
