"""Judging a take while the speaker is still there to say it again."""

import numpy as np

from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.io.audio import read_audio
from radarspeech.io.damage import Damage
from radarspeech.io.takes import Take
from radarspeech.lips.tracker import track_lips
from radarspeech.praat import praat_pitch
from radarspeech.radar.diagnosis import diagnose

_LEAST_MOUTH_SHARE = 0.9
_LEAST_VOICED_FRAMES = 10


def check_take(take: Take) -> dict[str, str]:
    """Return, by kind, a sentence with a remedy for each fault of a take.

    Parameters
    ----------
    take : Take
        From `Recorder.take` or `find_takes`.

    Returns
    -------
    dict of str to str
        The kinds are those of `Diagnosis.faults`, and ``mouth`` and ``microphone``.

    Examples
    --------
    >>> rs.check_take(rs.find_takes("data_samples/test")[0])
    {}
    """
    require_type("take", take, Take)
    faults = diagnose(take.radar, rate=take.rate, channels=take.channels).faults
    others = {"mouth": _mouth_fault(take), "microphone": _microphone_fault(take)}
    return faults | {kind: fault for kind, fault in others.items() if fault}


def _mouth_fault(take: Take) -> str | None:
    if not take.video:
        return None
    try:
        share = track_lips(take.video, region=take.region, crops=False).found.mean()
    except RadarSpeechError:
        share = 0
    if share < _LEAST_MOUTH_SHARE:
        return f"it was seen in only {share:.0%} of the frames; face the camera, in even light."
    return None


def _microphone_fault(take: Take) -> str | None:
    if not take.microphone:
        return None
    speech = read_audio(take.microphone)
    if not np.ptp(speech.samples) or praat_pitch(speech).voiced.sum() < _LEAST_VOICED_FRAMES:
        return "it heard no voice; check that it is the right input, and not muted."
    damage = Damage(speech.rate)
    damage.inspect([speech.samples.copy()])  # it bridges dropouts in place
    return damage.faults().get("clipping")
