"""What a command classifier has learned, and what that makes of a stack of features."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import torch

from radarspeech.deep.commands.features import FeatureMaker, Features
from radarspeech.deep.commands.network import WIDTH, FusionNetwork, Layout
from radarspeech.deep.commands.verifier import MOST_EXAMPLES, STREAMS, Verifier, streams_of
from radarspeech.deep.weights import Weights, with_weights
from radarspeech.signals import Array

COMMANDS_AT_ONCE = 256
SHARES = np.linspace(0, 1, 201)


@dataclass(frozen=True, eq=False)
class Learned:
    """All that `CommandClassifier.fit` and `calibrate` find.

    `unknown` has a row for each of `STREAMS`: the likeness below which lie `SHARES` of untrained speech.
    """

    labels: list[str]
    features: FeatureMaker
    layout: Layout
    weights: Weights
    verifier: Verifier | None = None
    unknown: Array | None = None

    @cached_property
    def network(self) -> FusionNetwork:
        return with_weights(partial(FusionNetwork, self.layout), weights=self.weights)

    def read(self, features: Features) -> tuple[Array, Array]:
        """Return the labels' probabilities and the embeddings, which are zero where there is no stream."""
        count, sensed = len(features.durations), np.flatnonzero(features.durations.any(axis=1))
        chances, embeddings = np.zeros((count, len(self.labels))), np.zeros((count, WIDTH), np.float32)
        for start in range(0, len(sensed), COMMANDS_AT_ONCE):
            rows = sensed[start : start + COMMANDS_AT_ONCE]
            with torch.inference_mode():
                embedded = self.network.embed(*map(torch.from_numpy, features.rows(rows)))
                chances[rows] = self.network.classifier(embedded).double().softmax(dim=1).numpy()
                embeddings[rows] = embedded.numpy()
        return chances, embeddings

    def with_verifier(self, features: Features, labels: Array) -> "Learned":
        """Add a verifier of the training examples. Of very many, it keeps a share of each label."""
        kept = np.argsort(labels, kind="stable")[:: -(-len(labels) // MOST_EXAMPLES)]
        features, member = features.rows(kept), (labels[kept, None] == self.labels).astype(np.float32)
        embeddings = [self.read(features.only(streams))[1] for streams in STREAMS]
        return replace(self, verifier=Verifier.fit(features, embeddings, member))

    def judge(self, features: Features) -> tuple[Array, Array]:
        """Return the labels' probabilities, and how like its likeliest label each command is."""
        assert self.verifier
        chances, embeddings = self.read(features)
        return chances, self.verifier.likeness(features, embeddings, chances.argmax(axis=1))

    def confidence(self, features: Features) -> tuple[Array, Array]:
        """Return the labels' probabilities, and the confidence in each command's likeliest label."""
        if self.unknown is None:
            chances = self.read(features)[0]
            return chances, chances.max(axis=1)
        chances, likeness = self.judge(features)
        return chances, (self.unknown[streams_of(features)] < likeness[:, None]).sum(axis=1) / len(SHARES)
