"""What the lips say about the voice, which lets a silent video be lined up with the radar."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from radarspeech.dsp.smoothing import smooth
from radarspeech.regression.kernels import Expansion
from radarspeech.regression.projection import Projection, principal_axes
from radarspeech.signals import Array, LipTrack, PitchTrack, frame_times, interpolate
from radarspeech.speaker.appearance import MouthBasis
from radarspeech.speaker.features import mouth_context, radar_cues
from radarspeech.speaker.utterances import Utterance, split_utterances

FEATURES = 96
CENTERS = 2000
MOST_FRAMES = 60_000
FRAMES_AT_ONCE = 10_000
NUDGE = 8  # frames by which the lips may be moved


@dataclass(frozen=True, eq=False)
class Synchrony:
    """An LSSVM from the look of the mouth alone to `voice_cues`."""

    mouth: MouthBasis
    projection: Projection
    lssvm: Expansion

    def expected_cues(self, lips: LipTrack) -> Array:
        """Return the cues that the radar should show, 100 frames a second on the video's clock."""
        return self._expect(self.mouth.look(lips, frame_times(lips.duration)))

    def look_in_step(self, pitch: PitchTrack, lips: LipTrack) -> Array:
        """Return the look of the mouth at the times of `pitch`, moved in each utterance to match the voice.

        Even on one clock, a camera's frames are early or late by some tens of milliseconds.
        """
        look, utterances = self.mouth.look(lips, pitch.times), split_utterances(pitch)
        if not utterances:
            return look
        heard, expected = voice_cues(pitch), np.pad(self._expect(look), ((NUDGE, NUDGE), (0, 0)))

        def lateness(frames: slice) -> int:
            def match(lag: int) -> float:
                return float(np.vdot(heard[frames], expected[NUDGE + lag :][frames]))

            return max(sorted(range(-NUDGE, NUDGE + 1), key=abs), key=match)

        ends = np.ravel([(frames.start, frames.stop - 1) for frames in utterances])
        rows = np.arange(len(look))
        return interpolate(
            rows + np.interp(rows, ends, np.repeat(list(map(lateness, utterances)), 2)), rows, look
        )

    def _expect(self, look: Array) -> Array:
        starts = range(0, len(look), FRAMES_AT_ONCE)
        parts = (slice(start, min(start + FRAMES_AT_ONCE, len(look))) for start in starts)
        return np.vstack([self.lssvm.predict(self.projection(mouth_context(look, part))) for part in parts])

    @classmethod
    def fit(cls, utterances: list[Utterance], mouth: MouthBasis) -> "Synchrony":
        """Learn from the takes of `utterances`, pauses included."""
        from radarspeech.regression.lssvm import LSSVMRegressor

        examples = [example for example, _ in groupby(utterance.example for utterance in utterances)]
        step = sum(example.usable.sum() for example in examples) // MOST_FRAMES + 1
        inputs, cues = [], []
        for example in examples:
            times = example.pitch.times
            rows = np.flatnonzero(
                example.usable & (np.interp(times, example.lips.times, example.lips.found) == 1)
            )
            inputs.append(mouth_context(mouth.look(example.lips, times), slice(0, len(times)))[rows[::step]])
            cues.append(voice_cues(example.pitch)[rows[::step]])
        projection = principal_axes(x := np.vstack(inputs), FEATURES)
        lssvm = LSSVMRegressor(gamma=3, n_centers=CENTERS).fit(projection(x), np.vstack(cues))
        return cls(mouth, projection, lssvm.expansion_)


def voice_cues(pitch: PitchTrack) -> Array:
    """Return the `timing_cues` of the voice's level, which is zero in the pauses."""
    level = np.zeros((len(pitch.times), 1))
    for frames in split_utterances(pitch):
        level[frames] = np.sqrt(radar_cues(pitch, frames)[:, [2]])
    return timing_cues(level)


def timing_cues(level: Array) -> Array:
    """Set a level, shape (frames, 1), beside its quick changes, which fix the time."""
    return np.hstack([0.3 * level, level - smooth(level, 10)])
