"""What a speaker model is told of the voice. Frames are 10 ms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarspeech.errors import require_shape
from radarspeech.signals import Array, PitchTrack
from radarspeech.speaker.utterances import Segmentation

FEATURES = ("voicing", "log level", "level", "intonation")


@dataclass(frozen=True)
class VoiceFrontEnd:
    """Describes the radar's track against the level and the median F0 of each utterance.

    Attributes
    ----------
    utterances : Segmentation
    level_floor, level_ceiling : float
        The first is added before the logarithm. The second keeps a louder neighbour from swamping the rest.
    octaves : float
        The farthest that intonation counts, up or down.
    weights : sequence of float
        For each of `FEATURES`.
    """

    utterances: Segmentation
    level_floor: float
    level_ceiling: float
    octaves: float
    weights: Sequence[float]

    def __post_init__(self) -> None:
        require_shape("The weights of the voice's features", np.array(self.weights), len(FEATURES))

    def features(self, pitch: PitchTrack, utterance: slice, frames: slice | None = None) -> Array:
        """Return `FEATURES` for each of `frames`, by default the utterance's own."""
        frames = frames or utterance
        level = np.minimum(pitch.level[frames] / utterance_level(pitch, utterance), self.level_ceiling)
        octaves = np.log2(pitch.f0[frames] / np.nanmedian(pitch.f0[utterance]))
        intonation = np.nan_to_num(np.clip(octaves, -self.octaves, self.octaves))
        columns = [np.isfinite(octaves), np.log(level + self.level_floor), level, intonation]
        return np.column_stack(columns) * self.weights

    def loudness(self, pitch: PitchTrack) -> Array:
        """Return the root of the level in each frame, which is zero in the pauses; shape (frames, 1)."""
        loudness = np.zeros((len(pitch.times), 1))
        for utterance in self.utterances(pitch):
            loudness[utterance, 0] = np.sqrt(self.features(pitch, utterance)[:, FEATURES.index("level")])
        return loudness


def utterance_level(pitch: PitchTrack, utterance: slice) -> float:
    """Return the `voice_level` of some frames of a track."""
    return voice_level(pitch.level[utterance], np.isfinite(pitch.f0[utterance]))


def voice_level(level: Array, voiced: Array) -> float:
    """Return the RMS of `level` over the voiced frames. Dividing by it takes out the gain of a device."""
    return float(np.sqrt(np.mean(level[voiced] ** 2))) or 1.0
