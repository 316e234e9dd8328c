"""What the speaker model is told of the voice, and how it tells sounds apart. Frames are 10 ms."""

import numpy as np

from radarspeech.dsp.context import stack_context
from radarspeech.signals import Array, PitchTrack
from radarspeech.speaker.utterances import voice_level
from radarspeech.vocoder.envelope import ENVELOPE_HZ

CONTEXT = 92  # frames that `radar_context` reads on each side

# Cosines across the bands. Level and tilt would drown the rest, so they count less.
_SHAPES = np.cos(np.pi * np.outer(np.arange(len(ENVELOPE_HZ)) + 0.5, np.arange(24)) / len(ENVELOPE_HZ))
_SHAPES = (_SHAPES * np.r_[0.28, 0.7, np.ones(22)]).astype(np.float32)


def radar_cues(pitch: PitchTrack, frames: slice, *, around: slice | None = None) -> Array:
    """Return voicing, log level, level and intonation, relative to the utterance in `frames`.

    The result has a row for each frame of `around`, by default the utterance itself.
    """
    around = around or frames
    voiced = pitch.voiced[around]
    level = pitch.level[around] / voice_level(pitch.level[frames], pitch.voiced[frames])
    level = np.minimum(level, 4)  # a louder neighbour must not swamp the utterance
    octaves = np.log2(pitch.f0[around] / np.nanmedian(pitch.f0[frames]))
    intonation = np.where(voiced, np.clip(octaves, -0.5, 0.5), 0)
    return np.column_stack([0.3 * voiced, 0.43 * np.log(level + 0.05), 1.05 * level, 1.6 * intonation])


def radar_context(pitch: PitchTrack, frames: slice) -> Array:
    """Return the radar's cues for half a second around each frame of an utterance."""
    around = slice(max(frames.start - CONTEXT, 0), frames.stop + CONTEXT)
    within = slice(frames.start - around.start, frames.stop - around.start)
    lags = (1, 2, 3, 5, 7, 10, 13, 17, 22, 28, 36, CONTEXT // 2)
    return stack_context(radar_cues(pitch, frames, around=around), within, lags=lags, fade=40)


def mouth_context(look: Array, frames: slice) -> Array:
    """Return the look of the mouth for 0.3 s around each frame of an utterance."""
    return stack_context(look, frames, lags=(4, 8, 12, 17, 23, 30), fade=25)


def sound_context(envelope: Array, *, lags: tuple[int, ...] = (3, 7), fade: float = 20) -> Array:
    """Describe each frame of an envelope, with its neighbours, so that like sounds lie close together."""
    return stack_context(envelope @ _SHAPES, slice(0, len(envelope)), lags=lags, fade=fade)
