"""From a command's two streams to arrays of one size, whatever its length and the sensors' rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from radarspeech.deep.commands.kalman import kalman_filter
from radarspeech.deep.scaling import Scaler, standardised
from radarspeech.deep.series import Series
from radarspeech.deep.spectra import MelScale, mfcc
from radarspeech.errors import RadarSpeechError
from radarspeech.regression.projection import Projection, principal_axes
from radarspeech.signals import Array, Audio, interpolate

Spectrum = Literal["mel", "mfcc"]

BANDS, COEFFICIENTS = 32, 16
HIGHEST_RATE = 16_000
STEP = 0.05  # seconds of a usual command for each step of the network
FEWEST_STEPS, MOST_STEPS = 8, 48
FRAMES_PER_STEP = 4
MOTION_AXES = 64
LARGEST = 8  # deviations; a channel that hardly moved in training must not swamp the others


@dataclass(frozen=True, eq=False)
class Command:
    """What was sensed while one command was spoken. Either stream may be None.

    Attributes
    ----------
    speech : Audio, optional
        From a microphone, or the radar after `demodulate`.
    motion : Series, optional
        From `lip_motion`, or any other sensor, over the same stretch of time.

    Examples
    --------
    >>> from radarspeech import deep
    >>> throat = rs.demodulate(rs.read_capture("data_samples/test/take09.radar.wav"))
    >>> deep.Command(speech=throat)
    Command(... s of speech, no motion)
    """

    speech: Audio | None = None
    motion: Series | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.speech, Audio | None) or not isinstance(self.motion, Series | None):
            raise RadarSpeechError(
                "A Command takes speech=Audio(samples, rate) and motion=Series(times, values)."
            )

    def __repr__(self) -> str:
        speech = f"{self.speech.duration:.2f} s of speech" if self.speech else "no speech"
        return f"Command({speech}, {self.motion or 'no motion'})"


class Features(NamedTuple):
    """A command as the network reads it. A stream that is missing is zero, with a duration of zero."""

    speech: Array
    motion: Array
    durations: Array

    def rows(self, chosen: Array | slice) -> "Features":
        """Return some of a stack of commands."""
        return Features(*(part[chosen] for part in self))

    def only(self, streams: tuple[bool, bool]) -> "Features":
        """Return the features with the speech or the motion hidden, where `streams` is false."""
        return Features(self.speech * streams[0], self.motion * streams[1], self.durations * streams)


@dataclass(frozen=True, eq=False)
class FeatureMaker:
    """The settings and the training statistics of the features. Those of an unused stream are None."""

    steps: int
    spectrum: Spectrum
    speech_rate: float | None
    speech_scaler: Scaler | None
    motion_scaler: Scaler | None
    motion_axes: Projection | None

    @classmethod
    def fit(cls, commands: Sequence[Command], *, spectrum: Spectrum) -> "FeatureMaker":
        """Measure the statistics of the streams that `commands` have."""
        usual = np.median([_durations(command).max() for command in commands])
        steps = int(np.clip(round(usual / STEP), FEWEST_STEPS, MOST_STEPS))
        rate = speech_scaler = motion_scaler = axes = None
        if sounds := [command.speech for command in commands if command.speech]:
            rate = min(HIGHEST_RATE, *(sound.rate for sound in sounds))
            scale = _mel_scale(rate)
            speech_scaler = Scaler.fit([_spectrogram(s, scale, spectrum) for s in sounds], per_channel=True)
        if motions := [kalman_filter(command.motion).values for command in commands if command.motion]:
            _require_channels(motions, motions[0].shape[1])
            motion_scaler = Scaler.fit(motions, per_channel=True)
            axes = _evened_axes(motion_scaler(np.vstack(motions)))
        return cls(steps, spectrum, rate, speech_scaler, motion_scaler, axes)

    @property
    def sizes(self) -> tuple[int, int]:
        """The features in a frame of speech and of motion; 0 for a stream that is not used."""
        return (
            len(self.speech_scaler.mean) if self.speech_scaler else 0,
            self.motion_axes.axes.shape[1] if self.motion_axes else 0,
        )

    def __call__(self, command: Command) -> Features:
        frames = FRAMES_PER_STEP * self.steps
        speech, motion = (np.zeros((frames, size), np.float32) for size in self.sizes)
        if command.speech and self.speech_scaler:
            rows = self.speech_scaler(_spectrogram(command.speech, self._scale, self.spectrum))
            speech = _resized(np.arange(len(rows)), rows, frames)
        if command.motion and self.motion_scaler and self.motion_axes:
            _require_channels([command.motion.values], len(self.motion_scaler.mean))
            rows = self.motion_scaler(kalman_filter(command.motion).values).clip(-LARGEST, LARGEST)
            motion = _resized(command.motion.times, self.motion_axes(rows), frames)
        return Features(speech, motion, (_durations(command) * (np.array(self.sizes) > 0)).astype(np.float32))

    @cached_property
    def _scale(self) -> MelScale:
        assert self.speech_rate
        return _mel_scale(self.speech_rate)


def _mel_scale(rate: float) -> MelScale:
    return MelScale(rate, BANDS, window=0.032 if rate > 4000 else 0.048, hop=0.01, floor=1e-4)


def _spectrogram(speech: Audio, scale: MelScale, spectrum: Spectrum) -> Array:
    log_mel = scale.log_mel(Audio(standardised(speech.samples), speech.rate))
    return mfcc(log_mel, count=COEFFICIENTS) if spectrum == "mfcc" else log_mel


def _durations(command: Command) -> Array:
    speech, motion = command.speech, command.motion
    return np.array([speech.duration if speech else 0, np.ptp(motion.times) if motion else 0])


def _resized(times: Array, rows: Array, count: int) -> Array:
    """Return `count` rows, each the mean over an equal share of the time, so that nothing aliases."""
    points = -(-len(rows) // count)
    even = interpolate(np.linspace(times[0], times[-1], count * points), times, rows)
    return even.reshape(count, points, -1).mean(axis=1)


def _evened_axes(rows: Array) -> Projection:
    """Principal axes, scaled so that the strongest do not drown the rest and the weakest stay weak."""
    plain = principal_axes(rows, MOTION_AXES)
    deviations = plain(rows).std(axis=0)
    deviations = np.maximum(deviations, 0.03 * deviations.max() or 1)
    return Projection(plain.mean, plain.axes / np.sqrt(deviations * deviations.mean()))


def _require_channels(motions: list[Array], expected: int) -> None:
    for values in motions:
        if values.shape[1] != expected:
            raise RadarSpeechError(
                f"A command's motion has {values.shape[1]} channels where {expected} are expected; "
                "use the same sensor throughout."
            )
