"""The paper's three-part loss, on standardised spectrograms of shape (batch, frames, bands).

The paper gives the form of each term, and leaves the weighting, the gates and the directional penalty
undefined. No gradient flows through any of those three, or a large error could be lowered by growing.
"""

import torch
from torch import Tensor
from torch.nn import functional

WEIGHTS = 0.6, 0.3, 0.1
MID_RANGE = 0.5  # the error, in deviations, that counts most
HALF_OPEN = 0.05  # the mean squared change between frames at which a gate is half open
EPSILON = 1e-6


def hybrid_loss(guess: Tensor, truth: Tensor) -> Tensor:
    """Return 0.6 of the squared error, 0.3 of `mid_range_loss` and 0.1 of `jump_loss`."""
    terms = functional.mse_loss(guess, truth), mid_range_loss(guess, truth), jump_loss(guess, truth)
    return torch.stack([weight * term for weight, term in zip(WEIGHTS, terms, strict=True)]).sum()


def mid_range_loss(guess: Tensor, truth: Tensor) -> Tensor:
    """Return the mean of ``(e / (w(e) + epsilon))**2``, with ``w(e) = (e / m + m / e) / 2``.

    The paper wants middling errors to count most, and divides by `w`, so it is ``1 / w`` that peaks at `m`.
    """
    error = (guess - truth).abs()
    relative = error.detach() / MID_RANGE + EPSILON
    return (error / ((relative + 1 / relative) / 2 + EPSILON)).square().mean()


def jump_loss(guess: Tensor, truth: Tensor) -> Tensor:
    """Return the error in the change between frames, where the truth changes.

    It counts up to twice as much where both change, and in opposite directions.
    """
    guessed, true = guess.diff(dim=1), truth.diff(dim=1)
    mismatch, gate = (guessed - true).square().mean(dim=2), _gate(true)
    opposed = (1 - functional.cosine_similarity(guessed.detach(), true, dim=2)) / 2
    penalty = gate * _gate(guessed.detach()) * opposed
    return (mismatch * (1 + penalty) * gate).sum() / (gate.sum() + EPSILON)


def _gate(change: Tensor) -> Tensor:
    energy = change.square().mean(dim=2)
    return energy / (energy + HALF_OPEN)
