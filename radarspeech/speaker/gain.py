"""How loud recovered speech is."""

import numpy as np

from radarspeech.dsp.smoothing import smooth
from radarspeech.signals import Array, PitchTrack
from radarspeech.speaker.voice import VoiceFrontEnd

SPEECH_LEVEL = 0.06  # RMS of a loud utterance, which leaves room for its peaks

_LOUD = 0.75  # a quantile of the voice's time, so that one shout or cough does not set the level of the rest
_LOUDEST = 1.5  # times that of a loud utterance
_FADE_FRAMES = 2.5


def speech_gain(pitch: PitchTrack, utterances: list[slice], voice: VoiceFrontEnd) -> Array:
    """Return the RMS that the voice is to have in each frame. It follows the radar, and is 0 in pauses."""
    gain = np.zeros(len(pitch.times))
    for utterance in utterances:
        gain[utterance] = voice.level(pitch, utterance)
    if not utterances:
        return gain
    loud = np.quantile(gain[(gain > 0) & pitch.voiced], _LOUD)
    fade = np.clip(2 * smooth((gain > 0).astype(float)[:, None], _FADE_FRAMES)[:, 0] - 1, 0, 1)
    return SPEECH_LEVEL * np.minimum(gain / loud, _LOUDEST) * fade
