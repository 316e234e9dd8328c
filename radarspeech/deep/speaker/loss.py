"""What the speaker network is trained to lower."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from radarspeech.vocoder.envelope import ENVELOPE_HZ

SEGMENT, SEGMENT_HOP = 38, 7  # frames; ESTOI compares stretches of 384 ms
LOUDEST = 12  # nepers above the voice's RMS, which no sound reaches; keeps a wild early guess finite

_EDGES = 150 * 2 ** ((np.arange(16) - 0.5) / 3)
_HZ = np.arange(_EDGES[0], _EDGES[-1])
_SHARES = np.array([np.interp(_HZ, ENVELOPE_HZ, band) for band in np.eye(len(ENVELOPE_HZ))])
THIRD_OCTAVES = np.add.reduceat(_SHARES, np.searchsorted(_HZ, _EDGES[:-1]), axis=1).astype(np.float32)
"""From power at `ENVELOPE_HZ` to power in ESTOI's 15 bands."""


def spectral_correlation(guess: Tensor, truth: Tensor) -> Tensor:
    """Return ESTOI (Jensen and Taal 2016) as two batches of envelopes give it, for each segment."""
    return (_patterns(guess) * _patterns(truth)).sum(dim=2).mean(dim=2)


def segment_weights(inside: Tensor) -> Tensor:
    """Return the share of each segment of `spectral_correlation` that is marked in `inside`."""
    return inside.unfold(1, SEGMENT, SEGMENT_HOP).mean(dim=2)


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    """Return the mean of `values`, each counted `weights` times."""
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)


def _patterns(envelope: Tensor) -> Tensor:
    """Band amplitudes of shape (batch, segments, bands, frames), normalised over time and then bands."""
    with torch.autocast(envelope.device.type, enabled=False):
        power = envelope.clamp(-3 * LOUDEST, LOUDEST).exp() @ envelope.new_tensor(THIRD_OCTAVES)
    patterns = power.sqrt().unfold(1, SEGMENT, SEGMENT_HOP)
    for axis in (3, 2):
        patterns = functional.normalize(patterns - patterns.mean(axis, keepdim=True), dim=axis, eps=1e-4)
    return patterns
