"""Describing speech sounds so that like ones lie close together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarspeech.dsp.context import Context
from radarspeech.signals import Array
from radarspeech.vocoder.envelope import cepstral_basis


@dataclass(frozen=True)
class CepstralContext:
    """The first cepstral coefficients of an envelope, weighted by `lifter`, with their context."""

    lifter: Sequence[float]
    context: Context

    @property
    def size(self) -> int:
        return len(self.lifter) * len(self.context.lags)

    def __call__(self, envelope: Array, frames: slice = slice(None)) -> Array:
        basis = cepstral_basis(envelope.shape[1])[:, : len(self.lifter)] * self.lifter
        return self.context(envelope @ basis.astype(np.float32), frames)
