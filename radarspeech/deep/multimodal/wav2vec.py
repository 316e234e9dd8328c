"""Likeness of recovered and real speech in the embedding space of wav2vec 2.0."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import Wav2Vec2FeatureExtractor, Wav2Vec2Model

from radarspeech.deep.hardware import best_device
from radarspeech.deep.multimodal.pretrained import PRETRAINED_RATE, load_pretrained
from radarspeech.signals import Array, Audio

WAV2VEC = "facebook/wav2vec2-base-960h"
SHORTEST = 400  # samples that the model's first frame needs


class Embedder:
    """A frozen wav2vec 2.0. `source` is a name on huggingface.co, or a folder."""

    def __init__(self, source: str | Path = WAV2VEC) -> None:
        self.model, self.extractor = load_pretrained(
            source, model=Wav2Vec2Model, processor=Wav2Vec2FeatureExtractor
        )

    def embed(self, speech: Audio) -> Array:
        """Return the mean over time of the last layer, at unit length."""
        samples, device = speech.resampled(PRETRAINED_RATE).samples, best_device()
        padded = np.pad(samples, (0, max(SHORTEST - len(samples), 0)))
        inputs = self.extractor(padded, sampling_rate=PRETRAINED_RATE, return_tensors="pt").input_values
        with torch.no_grad():
            return _unit(
                self.model.to(device)(inputs.to(device)).last_hidden_state[0].mean(dim=0).cpu().numpy()
            )


def centre_similarity(recovered: Array, *, original: Array, classes: Sequence[Hashable]) -> float:
    """Return the mean over the classes of the cosine between their two mean embeddings (the paper's Eq. 6).

    `recovered` and `original` have a row for each of `classes`.
    """
    members = [[label == wanted for label in classes] for wanted in dict.fromkeys(classes)]
    ours, theirs = (_unit(np.array(members, float) @ _unit(rows)) for rows in (recovered, original))
    return float((ours * theirs).sum(axis=1).mean())


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
