"""How a live model's latency is shared between the stages."""

from typing import NamedTuple

from radarspeech.errors import RadarSpeechError, require_numbers
from radarspeech.signals import FRAME_RATE

STEP = 4
"""Frames that are spoken at a time."""
SHORTEST, LONGEST = 0.16, 2.0

_FIXED = 2  # frames: one for the decimator, and one that the synthesizer glides toward
_FOR_TRACKER = 6


class Budget(NamedTuple):
    """The frames of look-ahead that the F0 tracker has, and that the speaker model has after it."""

    tracker: int
    model: int

    @classmethod
    def of(cls, latency: float) -> "Budget":
        """Share out `latency` seconds. The model gets whole steps, since the tracker gives no less."""
        require_numbers(latency=latency)
        if not SHORTEST <= latency <= LONGEST:
            raise RadarSpeechError(
                f"The latency is {latency:g} s; give {SHORTEST} to {LONGEST:g} s, such as 0.2."
            )
        spare = int(latency * FRAME_RATE + 1e-6) - STEP - _FIXED
        model = (spare - _FOR_TRACKER) // STEP * STEP
        return cls(spare - model, model)

    @property
    def usual(self) -> int:
        """The look-ahead of the model for a frame in the middle of a step."""
        return self.model + STEP // 2
