"""Cutting a take into utterances, so that one long take is treated like many short ones."""

from dataclasses import dataclass

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.signals import PitchTrack

_QUIET_FRAMES = 15


@dataclass(frozen=True)
class Segmentation:
    """How a track with 100 frames a second is cut. All three are counts of frames.

    Attributes
    ----------
    margin : int
        Kept on each side of the voice, for the consonants that have none. A pause is twice as long.
    longest : int
        A longer utterance is cut at its quietest place.
    shortest_voice : int
        Fewer voiced frames than this, on their own, are a twitch and no word.
    """

    margin: int
    longest: int
    shortest_voice: int

    def __post_init__(self) -> None:
        if self.margin < 0 or self.longest < 8 * _QUIET_FRAMES or self.shortest_voice < 1:
            raise RadarSpeechError(f"{self} is impossible; give larger counts of frames.")

    def __call__(self, pitch: PitchTrack) -> list[slice]:
        """Return the frames of each utterance, in order and apart."""
        voiced = np.flatnonzero(pitch.voiced)
        utterances = []
        for run in np.split(voiced, 1 + np.flatnonzero(np.diff(voiced) > 2 * self.margin + 1)):
            if len(run) >= self.shortest_voice:
                start, stop = max(run[0] - self.margin, 0), min(run[-1] + self.margin + 1, len(pitch.times))
                while stop - start > self.longest:
                    first, last = (
                        start + self.longest // 2,
                        min(start + self.longest, stop - self.longest // 4),
                    )
                    quiet = np.convolve(pitch.level[first:last], np.hanning(_QUIET_FRAMES), "valid")
                    cut = first + _QUIET_FRAMES // 2 + int(quiet.argmin())
                    utterances.append(slice(start, cut))
                    start = cut
                utterances.append(slice(start, stop))
        return [frames for frames in utterances if np.isfinite(pitch.f0[frames]).any()]


def widened(frames: slice, by: int, *, within: slice) -> slice:
    """Return `frames` with as many as `by` more on each side, less those that are not `within`."""
    return slice(max(frames.start - by, within.start), min(frames.stop + by, within.stop))


def shifted(frames: slice, by: int) -> slice:
    """Return `frames`, counted from `by` frames earlier."""
    return slice(frames.start + by, frames.stop + by)
