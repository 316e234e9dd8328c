"""Cutting a take into utterances, so that one long take is treated like many short ones."""

from dataclasses import dataclass

import numpy as np

from radarspeech.signals import Array, Example, PitchTrack
from radarspeech.vocoder.envelope import loudness

MARGIN = 30  # frames kept on each side of the voice, for the consonants that have none
PAUSE = 2 * MARGIN + 1
LONGEST = 1000
SHORTEST_VOICE = 6  # fewer voiced frames than this, on their own, are a twitch and no word
NOISE_FLOOR = np.log(10**-5.5)  # against the voice; below it, recordings differ only in their noise


def split_utterances(pitch: PitchTrack) -> list[slice]:
    """Return the frames of each utterance, in order and apart. The track has 100 frames a second."""
    voiced = np.flatnonzero(pitch.voiced)
    groups = np.split(voiced, 1 + np.flatnonzero(np.diff(voiced) > PAUSE))
    utterances = []
    for group in groups:
        if len(group) >= SHORTEST_VOICE:
            start, stop = max(group[0] - MARGIN, 0), min(group[-1] + MARGIN + 1, len(pitch.times))
            while stop - start > LONGEST:
                window = slice(start + LONGEST // 2, min(start + LONGEST, stop - LONGEST // 4))
                quiet = np.convolve(pitch.level[window], np.hanning(15), "valid")
                cut = window.start + 7 + int(quiet.argmin())
                utterances.append(slice(start, cut))
                start = cut
            utterances.append(slice(start, stop))
    return [frames for frames in utterances if pitch.voiced[frames].any()]


def voice_level(level: Array, voiced: Array) -> float:
    """Return the RMS of `level` over the voiced frames. Dividing by it takes out the gain of a device."""
    return float(np.sqrt(np.mean(level[voiced] ** 2))) or 1.0


@dataclass(frozen=True, eq=False)
class Utterance:
    """Some frames of a training example, and the number of the group with which they are cross-validated."""

    example: Example
    frames: slice
    group: int

    @property
    def envelope(self) -> Array:
        """The microphone's envelope, scaled to a voice of RMS 1."""
        envelope = self.example.envelope[self.frames]
        level = voice_level(loudness(envelope), self.example.pitch.voiced[self.frames])
        return np.logaddexp(envelope - 2 * np.log(level), NOISE_FLOOR).astype(np.float32)


def training_utterances(examples: list[Example], *, folds: int) -> list[Utterance]:
    """List what can be learned from, grouped by take, or by utterance if there are fewer takes than folds."""
    found = [(take, frames) for take, example in enumerate(examples) for frames in usable_frames(example)]
    by_take = len({take for take, _ in found}) >= folds
    return [
        Utterance(examples[take], frames, take if by_take else n) for n, (take, frames) in enumerate(found)
    ]


def usable_frames(example: Example) -> list[slice]:
    """Return the utterances of an example, cut down to where it is usable and the face is mostly seen."""
    seen = np.interp(example.pitch.times, example.lips.times, example.lips.found)
    usable = []
    for frames in split_utterances(example.pitch):
        inside = frames.start + np.flatnonzero(example.usable[frames])
        if example.pitch.voiced[inside].sum() >= SHORTEST_VOICE and seen[inside].mean() > 0.7:
            usable.append(slice(inside[0], inside[-1] + 1))
    return usable
