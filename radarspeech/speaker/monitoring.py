"""Judging, while a person speaks, whether their lips bear the radar out. It goes by the last few seconds."""

import numpy as np

from radarspeech.dsp.lag import cross_correlation
from radarspeech.signals import FRAME_RATE, Array, PitchTrack
from radarspeech.speaker.agreement import LONGEST_GUESS, Match
from radarspeech.speaker.appearance import MouthTrack
from radarspeech.speaker.synchrony import Synchrony
from radarspeech.speaker.utterances import shifted, widened

# All in frames.
_MOMENT = 100  # over which the mouth must have moved
_STRETCH = 900  # over which it must go with the voice
_LEAST_VOICE = 100  # in a stretch that is judged
_UNSETTLED = 25  # at its end, whose cues lack their context
_REVIEW_EVERY = 50
_LATEST_CAMERA = 30
_SMALLEST_LAG = 4  # anything less is the scatter of single utterances

_STILL = 0.15  # of a voice's loudness; lips that predict less change than this are not speaking
_LENIENCE = 0.8  # of the limit for files, until it has been crossed: cut words and live trackers agree less


class AgreementMonitor:
    """Is called by a `FormantStream` for each step that has voice near it.

    Attributes
    ----------
    lag : int
        Frames by which the camera has been found to be late.
    silenced : str or None
        Why the last frames were silenced.
    """

    def __init__(self, synchrony: Synchrony) -> None:
        self._synchrony, self._reviewed_at, self._disagrees = synchrony, -np.inf, False
        self.lag = 0
        self.silenced: str | None = None

    def __call__(
        self, pitch: PitchTrack, mouth: MouthTrack, appearance: Array, wanted: slice
    ) -> tuple[Array, Array]:
        """Return the appearance less the camera's lag, and a gain from 0 to 1 for each `wanted` frame."""
        now, end = pitch.times[-1], len(appearance)
        if len(mouth.times) and now >= self._reviewed_at + _REVIEW_EVERY / FRAME_RATE:
            self._reviewed_at = now
            self._review(pitch, mouth, appearance)
        if self.lag:
            appearance = appearance.take(np.arange(end) + self.lag, axis=0, mode="clip")
        moment = slice(max(end - _MOMENT, 0), end)
        loudness = (
            self._synchrony.cues.expected(appearance, moment, step=3)[:, 0]
            / self._synchrony.cues.level_weight
        )

        was_audible, self.silenced = self.silenced is None, None
        if not len(mouth.times) or now - mouth.times[-1] > LONGEST_GUESS:
            self.silenced = "No mouth is seen."
        elif np.ptp(loudness) < _STILL:
            self.silenced = "The mouth is still."
        elif self._disagrees:
            self.silenced = "The lips do not go with the voice."
        return appearance, np.linspace(was_audible, self.silenced is None, wanted.stop - wanted.start + 1)[1:]

    def _review(self, pitch: PitchTrack, mouth: MouthTrack, appearance: Array) -> None:
        stretch = slice(max(len(appearance) - _STRETCH, 0), None)
        seen = self._synchrony.mouth.detrending.trust(mouth, pitch.times[stretch]) == 1
        judged = slice(0, max(len(seen) - _UNSETTLED, 0))
        if (pitch.voiced[stretch] & seen)[judged].sum() < _LEAST_VOICE:
            return
        observed = self._synchrony.voice_cues(pitch, since=stretch.start) * seen[:, None]
        expected = self._synchrony.cues.expected(appearance, stretch)
        products = cross_correlation(observed, expected, judged, reach=_LATEST_CAMERA)
        earliest = -self._synchrony.max_lag
        lag = earliest + int(products[_LATEST_CAMERA + earliest :].argmax())
        moved = expected.take(np.arange(len(expected)) + lag, axis=0, mode="clip")
        utterances = (
            widened(shifted(frames, -stretch.start), 0, within=judged)
            for frames in self._synchrony.voice.utterances(pitch)
        )
        matches = [
            self._synchrony.match(observed, moved, frames)
            for frames in utterances
            if frames.stop > frames.start
        ]
        limit = self._synchrony.limit * (1 if self._disagrees else _LENIENCE)
        self._disagrees = sum(matches, Match()).agreement < limit
        if not self._disagrees:
            self.lag = lag if abs(lag) >= _SMALLEST_LAG else 0
