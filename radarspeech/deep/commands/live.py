"""Recognising commands while they are being spoken."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from radarspeech.deep.commands.features import Command
from radarspeech.deep.commands.model import CommandModel, as_command_model
from radarspeech.deep.commands.recordings import MARGIN, cut_command, utterances_in
from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.pipeline.alignment import Alignment
from radarspeech.radar.carrier import SEARCH_S
from radarspeech.radar.decimation import BASEBAND_RATE, Decimator
from radarspeech.radar.demodulation import demodulate
from radarspeech.signals import FRAME_RATE, Array, Capture, LipTrack, PitchTrack
from radarspeech.signals.waveforms import check_rate
from radarspeech.speaker.tuning import VOICE

PAUSE = (2 * VOICE.utterances.margin + 1) / FRAME_RATE  # with no voice, which ends an utterance
LONGEST = VOICE.utterances.longest / FRAME_RATE
BEFORE, AFTER = 2.0, 0.4  # seconds around an utterance that show the hum and the mouth at rest
PATIENCE = 0.5  # seconds that an answer waits for a camera which is behind
KEPT = 2 * LONGEST + BEFORE


@dataclass(frozen=True)
class Recognition:
    """An utterance, and what it was taken for.

    Attributes
    ----------
    start, end : float
        Seconds on the radar's clock at which the voice starts and ends.
    label : str
        The command, or `NONE_OF_THESE`.
    confidence : float
        From 0 to 1, as `CommandClassifier.recognise` gives it.

    Examples
    --------
    >>> from radarspeech import deep
    >>> print(deep.Recognition(1.2, 1.65, "stop", 0.97))
    1.20-1.65 s  stop  (0.97)
    """

    start: float
    end: float
    label: str
    confidence: float

    def __post_init__(self) -> None:
        require_numbers(start=self.start, end=self.end, confidence=self.confidence)
        require_type("label", self.label, str)

    def __str__(self) -> str:
        return f"{self.start:.2f}-{self.end:.2f} s  {self.label}  ({self.confidence:.2f})"


class LiveCommands:
    """Takes the radar and the blocks of the two trackers as they come, and names each utterance.

    An answer comes when the F0 track has shown 0.6 s with no voice. If the lips are more than 0.5 s later
    than that, the radar answers alone. Memory does not grow with the length of the stream.

    Parameters
    ----------
    model : CommandModel, or str or Path
        From `train_commands`, or its file.
    rate : float
        Samples per second of the radar's blocks.

    Examples
    --------
    >>> from radarspeech import deep
    >>> known = [deep.Segment("take01", 0.4, 0.9, "go"), deep.Segment("take01", 1.0, 1.5, "stop")]
    >>> brief = deep.CommandClassifier(epochs=2)
    >>> model = deep.train_commands("data_samples/train", segments=known, classifier=brief)
    >>> capture = rs.read_capture("data_samples/test/take09.radar.wav")
    >>> live = deep.LiveCommands(model, capture.rate)
    >>> live.feed_radar(capture.samples) + live.feed_pitch(rs.track_pitch(capture)) + live.flush()
    [Recognition(start=0..., end=..., label='...', confidence=0...)...]
    """

    def __init__(self, model: CommandModel | str | Path, rate: float) -> None:
        self._model = as_command_model(model)
        require_numbers(rate=rate)
        check_rate(float(rate), name="The capture")
        self._decimator = Decimator(float(rate), carrier_search=SEARCH_S)
        self._baseband: Array = np.zeros(0, np.float32)
        self._dropped = 0  # samples before `_baseband`
        self._pitch: list[PitchTrack] = []  # since the last utterance
        self._lips: list[LipTrack] = []
        self._waiting: list[tuple[float, float]] = []
        self._now = self._voiced_at = -np.inf
        self._flushed = False

    def __repr__(self) -> str:
        return f"<LiveCommands: {len(self._model.classifier.classes_)} labels, {self._heard:.2f} s fed>"

    def feed_radar(self, block: Array) -> list[Recognition]:
        """Take I + jQ, or one channel, of shape (n,). Return the utterances that are finished, if any."""
        block = np.asarray(block)
        if block.ndim != 1 or block.dtype.kind not in "iufc":
            raise RadarSpeechError(
                f"A block is {block.dtype} of shape {block.shape}; give I + 1j * Q, in 1-D."
            )
        self._require_open()
        if len(block):
            old = max(len(self._baseband) - round(KEPT * BASEBAND_RATE), 0)
            self._baseband = np.concatenate([self._baseband[old:], self._decimator.feed(block)])
            self._dropped += old
        return self._answers()

    def feed_pitch(self, track: PitchTrack) -> list[Recognition]:
        """Take the next block of a `PitchTracker`. Return the utterances that are finished, if any."""
        require_type("track", track, PitchTrack)
        self._require_open()
        _require_later(track, than=self._now)
        self._now, self._voiced_at = track.times[-1], track.times[track.voiced].max(initial=self._voiced_at)
        if self._pitch or track.voiced.any():
            self._pitch.append(track)
            if self._now - self._voiced_at > PAUSE or self._now - self._pitch[0].times[0] > LONGEST:
                self._find_utterances()
        return self._answers()

    def feed_lips(self, track: LipTrack) -> list[Recognition]:
        """Take the next block of a `LipTracker`, on the radar's clock. Return what is finished, if any."""
        require_type("track", track, LipTrack)
        self._require_open()
        _require_later(track, than=self._seen)
        while self._lips and self._lips[0].times[-1] < track.times[0] - KEPT:
            del self._lips[0]
        self._lips.append(track)
        return self._answers()

    def flush(self) -> list[Recognition]:
        """Return the remaining utterances. Call it once, after the last block."""
        self._require_open()
        self._flushed = True
        self._baseband = np.concatenate([self._baseband, self._decimator.flush()])
        if self._pitch:
            self._find_utterances()
        return self._answers()

    @property
    def _heard(self) -> float:
        return (self._dropped + len(self._baseband)) / BASEBAND_RATE

    @property
    def _seen(self) -> float:
        return self._lips[-1].times[-1] if self._lips else -np.inf

    def _require_open(self) -> None:
        if self._flushed:
            raise RadarSpeechError("The stream has been flushed; make a new LiveCommands for more.")

    def _find_utterances(self) -> None:
        """Queue the utterances that are over, and keep the frames of one that goes on."""
        pitch, self._pitch = PitchTrack.join(self._pitch), []
        if not self._flushed and self._now - self._voiced_at <= PAUSE:
            voiced = pitch.times[pitch.voiced]
            last_start = voiced[np.diff(voiced, prepend=-np.inf) > PAUSE + 0.5 / FRAME_RATE][-1]
            if last_start > voiced[0]:  # else it is too long for a command, and is answered as it is
                self._pitch = [pitch.cut(last_start, keep_times=True)]
                pitch = pitch.frames(pitch.times < last_start)
        self._waiting += utterances_in(pitch)

    def _answers(self) -> list[Recognition]:
        answers = []
        while self._waiting and self._is_ready(self._waiting[0][1]):
            start, end = self._waiting.pop(0)
            (label,), (confidence,) = self._model.classifier.recognise([self._command(start, end)])
            answers.append(Recognition(start, end, str(label), float(confidence)))
        return answers

    def _is_ready(self, end: float) -> bool:
        has_lips = self._seen >= end + AFTER or self._now > end + PAUSE + PATIENCE
        return self._flushed or (has_lips and self._heard >= end + AFTER) or self._now > end + KEPT

    def _command(self, start: float, end: float) -> Command:
        first, last = (round(time * BASEBAND_RATE) for time in (start - BEFORE, end + AFTER))
        first, speech, motion = max(first, self._dropped), None, None
        baseband = self._baseband[first - self._dropped : max(last - self._dropped, 0)]
        if len(baseband) > MARGIN * BASEBAND_RATE:
            speech = demodulate(Capture(baseband, BASEBAND_RATE))
        if near := [one for one in self._lips if one.times[-1] >= start - BEFORE]:
            lips = LipTrack.join(near)
            if (shown := (lips.times >= start - BEFORE) & (lips.times <= end + AFTER))[lips.found].any():
                motion = self._model.motion(lips.frames(shown))
        return cut_command(start, end, speech=speech, motion=motion, clock=Alignment(-first / BASEBAND_RATE))


def _require_later(track: PitchTrack | LipTrack, *, than: float) -> None:
    if track.times[0] <= than:
        raise RadarSpeechError(
            f"A block starts at {track.times[0]:g} s, and the last ended at {than:g} s; feed them in order."
        )
