"""A take's two streams, how their clocks are lined up, and the commands that are cut from them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import Ridge

from radarspeech.deep.commands.features import Command
from radarspeech.deep.commands.segments import Segment, covered
from radarspeech.deep.series import Series, lip_motion
from radarspeech.dsp.context import Context
from radarspeech.dsp.level import windowed_rms
from radarspeech.errors import RadarSpeechError, warn
from radarspeech.io.audio import read_audio
from radarspeech.io.capture import read_capture
from radarspeech.io.takes import Take
from radarspeech.lips.tracker import track_lips
from radarspeech.pipeline.alignment import Alignment, align_cues
from radarspeech.radar.demodulation import demodulate
from radarspeech.regression.projection import Projection, principal_axes
from radarspeech.signals import FRAME_RATE, Array, Audio, frame_times
from radarspeech.speaker.synchrony import CuePredictor
from radarspeech.speaker.synchrony_fitting import cues_of

MARGIN = 0.15  # seconds kept on each side of a command, since the lips move before and after the voice
OVERRUN = 0.5  # seconds by which a segment may pass the end of its video
VOICE_RATE = 1000  # a sound track at this rate holds about what the throat does
ROUNDS = 2
AXES, CONTEXT, PENALTY = 20, Context.symmetric(4, 8, 13, 20, fade=40), 0.01  # of the linear `Timing`


@dataclass(frozen=True, eq=False)
class Recording:
    """The throat on the radar's clock and the lips on the video's. `clock` is None while it is unknown."""

    throat: Audio
    lips: Series | None
    duration: float
    clock: Alignment | None

    def command(self, segment: Segment) -> Command:
        """Cut out a segment. A stream that does not cover it is left out."""
        if segment.start >= self.duration or segment.end > self.duration + OVERRUN:
            raise RadarSpeechError(
                f"{segment} passes the video's end at {self.duration:.2f} s; give seconds."
            )
        return cut_command(segment, speech=self.throat, motion=self.lips, clock=self.clock or Alignment(0))


def cut_command(
    segment: Segment, *, speech: Audio | None, motion: Series | None, clock: Alignment
) -> Command:
    """Cut a segment and its margins from whole streams. `clock` relates the speech's time to the motion's."""
    start, end = segment.start - MARGIN, segment.end + MARGIN
    sound = moves = None
    if speech:
        first, last = np.round(clock.radar_time(np.array([start, end])) * speech.rate).astype(int)
        places = np.arange(first, last)
        recorded = (places >= 0) & (places < len(speech.samples))
        if recorded.mean() > 0.5:
            sound = Audio(speech.samples.take(places, mode="clip") * recorded, speech.rate)
    if motion and (seen := motion.between(start, end)) and np.ptp(seen.times) > (end - start) / 2:
        # Readings are added at the very ends, so that both streams span the same time.
        times = np.unique(np.r_[start, seen.times, end].round(3))
        moves = Series(times, motion.at(times))
    return Command(sound, moves)


def sense_recording(take: Take, *, use_sound_track: bool) -> Recording:
    """Demodulate the radar and track the lips. A video with no face in it gives a warning and no lips."""
    throat = demodulate(read_capture(take.radar, rate=take.rate, channels=take.channels))
    clock = None if take.offset is None else Alignment(take.offset)
    if clock is None and use_sound_track:
        with suppress(RadarSpeechError):  # a silent video is usual
            found = align_cues(_cues(throat), _cues(read_audio(take.video).resampled(VOICE_RATE)))
            clock = found if found.confidence else None
    try:
        track = track_lips(take.video, region=take.region)
        return Recording(throat, lip_motion(track), track.duration, clock)
    except RadarSpeechError as error:
        warn(f"{take}: only the radar is used. {error}")
        return Recording(throat, None, throat.duration - (clock.offset if clock else 0), clock)


@dataclass(frozen=True, eq=False)
class Timing:
    """A linear guess from the lips at the voice's level, which lines a silent video up with the radar."""

    axes: Projection
    cues: CuePredictor

    def placed(self, recording: Recording) -> Recording:
        """Return the recording with its clock found, unless that is known or there are no lips."""
        if recording.clock or not recording.lips:
            return recording
        observed = self.cues.observed(_loudness(recording.throat))
        return replace(recording, clock=align_cues(observed, self.cues.expected(_rows(recording, self.axes))))

    @classmethod
    def fit(cls, recordings: Sequence[Recording]) -> "Timing":
        """Learn from recordings that have lips and a clock."""
        axes = principal_axes(np.vstack([one.lips.values for one in recordings if one.lips]), AXES)
        inputs, targets = [], []
        for recording in recordings:
            assert recording.clock
            context, cues = CONTEXT(_rows(recording, axes)), _cues(recording.throat)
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
    rough = [_by_labels(one, [s for s in segments if s.take == name]) for name, one in seen.items()]
    timing = Timing.fit(rough)
    for _ in range(ROUNDS):
        timing = Timing.fit([timing.placed(recording) for recording in seen.values()])
    return timing


def voice_levels(voice: Audio) -> Array:
    """Return the RMS of a signal around each 10 ms."""
    return windowed_rms(voice.samples, voice.rate, frame_times(voice.duration), seconds=2 / FRAME_RATE)


def _loudness(voice: Audio) -> Array:
    levels = voice_levels(voice)
    return np.sqrt(np.maximum(levels - np.percentile(levels, 20), 0) / (levels.max() or 1))[:, None]


def _cues(voice: Audio) -> Array:
    return cues_of(_loudness(voice))


def _rows(recording: Recording, axes: Projection) -> Array:
    assert recording.lips
    return Series(recording.lips.times, axes(recording.lips.values)).at(frame_times(recording.duration))


def _by_labels(recording: Recording, segments: list[Segment]) -> Recording:
    spoken = covered(frame_times(recording.duration), segments=segments)
    return replace(recording, clock=align_cues(_cues(recording.throat)[:, :1], 1.0 * spoken[:, None]))
