"""A take as training sees it."""

from dataclasses import dataclass

from radarspeech.signals.fields import Array
from radarspeech.signals.formants import FormantTrack
from radarspeech.signals.lips import LipTrack
from radarspeech.signals.pitch import PitchTrack


@dataclass(frozen=True, eq=False)
class Example:
    """What the sensors saw and what the microphone heard, all on the video's clock.

    Attributes
    ----------
    name : str
    pitch : PitchTrack
        From the radar, at 0, 0.01, 0.02 ... s. The fields below have a row for each of its frames.
    lips : LipTrack
        At the video's own frame times.
    envelope : ndarray, shape (frames, bands)
        The microphone's spectral envelope.
    formants : FormantTrack or None
        Praat's reading of the microphone; only the paper's method needs it.
    usable : ndarray of bool, shape (frames,)
        Where all three devices were recording, within the stretch that the take names.
    """

    name: str
    pitch: PitchTrack
    lips: LipTrack
    envelope: Array
    formants: FormantTrack | None
    usable: Array
