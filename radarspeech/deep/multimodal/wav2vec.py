"""Likeness of recovered and real speech in the embedding space of wav2vec 2.0."""

from collections.abc import Collection, Hashable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from transformers import Wav2Vec2FeatureExtractor, Wav2Vec2Model

from radarspeech.deep.arguments import as_audio, as_reals
from radarspeech.deep.hardware import best_device
from radarspeech.deep.multimodal.pretrained import PRETRAINED_RATE, load_pretrained
from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.signals import Array, Audio

WAV2VEC = "facebook/wav2vec2-base-960h"
SHORTEST = 400  # samples that the model's first frame needs


class Embedder:
    """A frozen wav2vec 2.0, which turns speech into a vector.

    Parameters
    ----------
    source : str or Path
        A name on huggingface.co, or a folder that holds the model as safetensors.

    Examples
    --------
    >>> from radarspeech import deep
    >>> vector = deep.Embedder().embed("data_samples/test/take09.mic.wav")  # doctest: +SKIP
    """

    def __init__(self, source: str | Path = WAV2VEC) -> None:
        self.model, self.extractor = load_pretrained(
            source, model=Wav2Vec2Model, processor=Wav2Vec2FeatureExtractor
        )

    def __repr__(self) -> str:
        return f"Embedder({self.model.name_or_path!r})"

    def embed(self, speech: Audio | str | Path) -> Array:
        """Return the mean over time of the last layer, at unit length, for a sound or its file."""
        samples, device = as_audio("speech", speech).resampled(PRETRAINED_RATE).samples, best_device()
        padded = np.pad(samples, (0, max(SHORTEST - len(samples), 0)))
        inputs = self.extractor(padded, sampling_rate=PRETRAINED_RATE, return_tensors="pt").input_values
        with torch.no_grad():
            return _unit(
                self.model.to(device)(inputs.to(device)).last_hidden_state[0].mean(dim=0).cpu().numpy()
            )


def centre_similarity(recovered: ArrayLike, *, original: ArrayLike, classes: Sequence[Hashable]) -> float:
    """Return the mean over the classes of the cosine between their two mean embeddings (the paper's Eq. 6).

    Parameters
    ----------
    recovered, original : array_like, shape (n, dimensions)
        The embeddings of the recovered and of the real speech, from `Embedder`.
    classes : sequence of n labels
        The class of each row, such as its content or its speaker.

    Returns
    -------
    float
        From -1 to 1.

    Examples
    --------
    >>> from radarspeech import deep
    >>> deep.centre_similarity([[1, 0], [1, 0]], original=[[1, 0], [0, 1]], classes=["go", "stop"])
    0.5
    """
    recovered, original = as_reals("recovered", recovered), as_reals("original", original)
    require_type("classes", classes, Collection)
    if not (recovered.ndim == 2 and recovered.shape == original.shape and len(classes) == len(original) > 0):
        raise RadarSpeechError(
            f"The embeddings have shapes {recovered.shape} and {original.shape}; "
            f"give each a row for each of the {len(classes)} labels in classes."
        )
    for label in classes:
        require_type("A class", label, Hashable)
    members = [[label == wanted for label in classes] for wanted in dict.fromkeys(classes)]
    ours, theirs = (_unit(np.array(members, float) @ _unit(rows)) for rows in (recovered, original))
    return float((ours * theirs).sum(axis=1).mean())


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
