"""Harm that a recording chain does to samples: clipping, and stretches with no signal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from radarspeech.signals import Array

_STILL_S = 0.002
_LONGEST_DROPOUT_S = 0.1

Report = Callable[[str, str], None]
"""Called with the kind of a fault, and a sentence that gives its remedy."""


def describe_gaps(starts: Array, lengths: Array) -> str:
    """The sentence for samples that the file's clock shows to be missing, from their times in seconds."""
    return (
        f"{len(starts)} gap(s) of {lengths.sum():.3g} s in all, the longest at "
        f"{starts[lengths.argmax()]:.2f} s, hold no samples; what follows keeps its true time. "
        "Record with a larger buffer or a faster link."
    )


@dataclass
class Damage:
    """A running count of the harm in the blocks of one radar signal."""

    rate: float
    length: int = 0
    clipped: float = 0.0
    dropouts: int = 0
    gates: int = 0
    _still: int = 0  # samples since the signal last moved

    def inspect(self, channels: Sequence[Array]) -> None:
        """Count the next block of I and Q, or of the one channel, each of shape (n,).

        Dropouts are bridged in place: a step to 0 is a click hundreds of times the size of the voice.
        """
        length = len(channels[0])
        self.clipped += length * max(_clipped_share(channel[::7]) for channel in channels)
        self._mend_gaps(channels)
        self.length += length

    @property
    def clipped_share(self) -> float:
        """The share of samples that sit at a rail, in the worse channel."""
        return self.clipped / max(self.length, 1)

    def faults(self) -> dict[str, str]:
        """For each kind of harm that was found, a sentence with its remedy."""
        found = {}
        if self.clipped_share > 1e-4:
            found["clipping"] = (
                f"{self.clipped_share:.2%} of the samples are clipped; turn the input gain down."
            )
        if self.dropouts:
            found["dropouts"] = f"{self.dropouts} dropout(s) were bridged; record with a larger buffer."
        if self.gates:
            found["gating"] = (
                f"the signal falls to digital silence {self.gates} time(s), as under a noise gate; "
                "turn the system's audio enhancements off."
            )
        return found

    def _mend_gaps(self, channels: Sequence[Array]) -> None:
        """Count runs of exact zeros with signal on both sides. A live input always has some noise."""
        shortest = max(int(_STILL_S * self.rate), 12)
        if not self._still and np.any([channel[::-shortest] for channel in channels], axis=0).all():
            return
        block = np.any(channels, axis=0)
        moving = np.flatnonzero(block)
        if not len(moving):
            self._still += len(block)
            return
        gaps = np.diff(moving, prepend=-1 - self._still) - 1
        if self._still == self.length:
            gaps[0] = 0  # silence before the signal begins is no fault
        seconds = gaps[gaps >= shortest] / self.rate
        self.dropouts += int((seconds <= _LONGEST_DROPOUT_S).sum())
        self.gates += int((seconds > _LONGEST_DROPOUT_S).sum())
        self._still = len(block) - 1 - int(moving[-1])
        for index in 1 + np.flatnonzero(
            (gaps[1:] >= shortest) & (gaps[1:] <= _LONGEST_DROPOUT_S * self.rate)
        ):
            before, after = moving[index - 1 : index + 1]
            for channel in channels:
                channel[before:after] = np.linspace(
                    channel[before], channel[after], after - before, endpoint=False
                )


def _clipped_share(channel: Array) -> float:
    """A rail, at whatever level, holds more samples than the band of values just inside it."""
    channel = np.ascontiguousarray(channel)
    low, high = channel.min(), channel.max()
    clipped = 0
    for rail in (low, high):
        count = np.count_nonzero(channel == rail)
        if count >= 5 and rail != 0:
            distances = np.abs(channel - rail)
            inside = np.count_nonzero(distances < 0.01 * (high - low)) - count
            # In a signal of few levels, the outermost is rarely hit for no better reason than that.
            step = distances[distances > 0].min(initial=np.inf)
            clipped += int(count) if count > inside and step < 0.02 * (high - low) else 0
    return clipped / len(channel)
