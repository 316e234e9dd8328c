"""The values that pass between stages.

Each is frozen, checked once, and carries its own rate or times. Units are seconds, hertz and pixels.
NaN means unvoiced or not found. `dataclasses.replace` makes an edited copy. A value copies the
arrays that it is given, but for those that are `sealed`, which nobody can change.
"""

from radarspeech.signals.examples import Example
from radarspeech.signals.fields import FRAME_RATE, Array, frame_times, interpolate, sealed
from radarspeech.signals.formants import FormantTrack
from radarspeech.signals.lips import LipTrack
from radarspeech.signals.pitch import PitchTrack
from radarspeech.signals.voice import VoiceQuality
from radarspeech.signals.waveforms import Audio, Capture

__all__ = [
    "FRAME_RATE",
    "Array",
    "Audio",
    "Capture",
    "Example",
    "FormantTrack",
    "LipTrack",
    "PitchTrack",
    "VoiceQuality",
    "frame_times",
    "interpolate",
    "sealed",
]
