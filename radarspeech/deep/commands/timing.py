"""Lining a silent video up with the radar, by the speaker model's predictor of timing cues."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import Ridge

from radarspeech.deep.commands.recordings import Recording, loudness, voice_cues
from radarspeech.deep.commands.segments import Segment, covered
from radarspeech.deep.series import Series
from radarspeech.dsp.context import Context
from radarspeech.errors import RadarSpeechError
from radarspeech.pipeline.alignment import Alignment, align_cues
from radarspeech.regression.projection import Projection, principal_axes
from radarspeech.signals import FRAME_RATE, Array, frame_times
from radarspeech.speaker.synchrony import CuePredictor
from radarspeech.speaker.synchrony_fitting import cues_of

ROUNDS = 2
DOUBTFUL, CLEAR = 0.05, 0.2  # confidences of an offset
SAME_OFFSET = 0.25  # seconds; a webcam's delay varies by nearly as much
AXES, CONTEXT, PENALTY = 20, Context.symmetric(4, 8, 13, 20, fade=40), 0.01


@dataclass(frozen=True, eq=False)
class Timing:
    """A linear guess from the lips at the voice's level, which lines a silent video up with the radar."""

    axes: Projection
    cues: CuePredictor

    def placed(self, recording: Recording) -> Recording:
        """Return the recording with its clock found, unless that is known or there are no lips."""
        if recording.clock or not recording.lips:
            return recording
        return replace(recording, clock=self._found(recording))

    def doubt(self, recording: Recording) -> str | None:
        """Say why the clock of a placed recording cannot be trusted, if so."""
        if not (recording.lips and (clock := recording.clock)):
            return None
        if clock.confidence is not None:
            return f"the {clock} is doubtful" if clock.confidence < DOUBTFUL else None
        found = self._found(recording)
        if abs(found.offset - clock.offset) > SAME_OFFSET and (found.confidence or 0) > CLEAR:
            return f"the lips fit the voice at {found}, not at {clock}"
        return None

    def _found(self, recording: Recording) -> Alignment:
        observed = self.cues.observed(loudness(recording.throat))
        return align_cues(observed, self.cues.expected(_rows(recording, self.axes)))

    @classmethod
    def fit(cls, recordings: Sequence[Recording]) -> "Timing":
        """Learn from recordings that have lips and a clock."""
        axes = principal_axes(np.vstack([one.lips.values for one in recordings if one.lips]), AXES)
        inputs, targets = [], []
        for recording in recordings:
            assert recording.clock
            context, cues = CONTEXT(_rows(recording, axes)), voice_cues(recording.throat)
            frames = np.round(recording.clock.radar_time(frame_times(recording.duration)) * FRAME_RATE)
            both = np.flatnonzero((frames >= 0) & (frames < len(cues)))[:: len(recordings) // 200 + 1]
            inputs.append(context[both])
            targets.append(cues[frames[both].astype(int)])
        x = np.vstack(inputs).astype(float)
        ridge = Ridge(PENALTY * len(x) * np.mean(x**2) + 1e-9).fit(x, np.vstack(targets))
        linear = Projection.affine(ridge.coef_.T, ridge.intercept_)
        return cls(axes, CuePredictor(CONTEXT, linear, None, **cues_of.keywords))


def fit_timing(recordings: dict[str, Recording], *, segments: Sequence[Segment]) -> Timing | None:
    """Learn the timing. If no clock is known, start by matching the voice with the labelled stretches."""
    seen = {name: recording for name, recording in recordings.items() if recording.lips}
    if not seen:
        return None
    if known := [recording for recording in seen.values() if recording.clock]:
        return Timing.fit(known)
    if not segments:
        raise RadarSpeechError(
            "No take has an offset or a sound track, so lips and radar cannot be lined up; give --offset."
        )
    rough = [_by_labels(one, [s for s in segments if s.take == name]) for name, one in seen.items()]
    timing = Timing.fit(rough)
    for _ in range(ROUNDS):
        timing = Timing.fit([timing.placed(recording) for recording in seen.values()])
    return timing


def _rows(recording: Recording, axes: Projection) -> Array:
    assert recording.lips
    return Series(recording.lips.times, axes(recording.lips.values)).at(frame_times(recording.duration))


def _by_labels(recording: Recording, segments: list[Segment]) -> Recording:
    spoken = covered(frame_times(recording.duration), segments=segments)
    return replace(recording, clock=align_cues(voice_cues(recording.throat)[:, :1], 1.0 * spoken[:, None]))
