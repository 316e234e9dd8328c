"""The three sounds of a scored take, side by side: microphone, radar and recovered speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarspeech.evaluation.pages import spread
from radarspeech.evaluation.scores import TakeScore
from radarspeech.io.capture import examine_capture
from radarspeech.radar.demodulation import demodulate
from radarspeech.signals import Audio

LONGEST = 15
"""Seconds of a take that are played or drawn."""

_LEAD_IN = 1.0


@dataclass(frozen=True, eq=False)
class Excerpt:
    """From `start` to `end` seconds of the video: the ``microphone``, ``radar`` and ``recovered`` sounds."""

    start: float
    end: float
    sounds: dict[str, Audio]


def excerpt(score: TakeScore) -> Excerpt:
    """Cut the scored stretch out of each sound. Of a long one, keep 15 s from just before the first voice."""
    take, speech = score.take, score.recovery.speech
    start, end = max(take.start, 0), min(take.end, speech.duration)
    if (end - start) * speech.rate < 2:  # the manifest's stretch lies outside the video
        start, end = 0, speech.duration
    if end - start > LONGEST:
        first_voice = score.recovery.pitch.times[score.scored.argmax()]
        start = float(np.clip(first_voice - _LEAD_IN, start, end - LONGEST))
        end = start + LONGEST
    kept = slice(round(start * speech.rate), round(end * speech.rate))

    capture, _ = examine_capture(take.radar, rate=take.rate, channels=take.channels)
    vibration = demodulate(capture).resampled(speech.rate)
    radar_times = score.recovery.alignment.radar_time(speech.times[kept])
    samples = {
        "microphone": score.microphone.samples[kept],
        "radar": np.interp(radar_times, vibration.times, vibration.samples, left=0, right=0),
        "recovered": speech.samples[kept],
    }
    return Excerpt(start, end, {name: Audio(each, speech.rate) for name, each in samples.items()})


def spread_of(scores: Sequence[TakeScore], *, most: int) -> list[TakeScore]:
    """Return up to `most` takes, in their order, spread evenly from the worst ESTOI to the best."""
    return spread(scores, [score.estoi for score in scores], most=most)
