"""One utterance as several sensors and a microphone recorded it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

from radarspeech.deep.series import Series
from radarspeech.signals import Audio

Streams = Mapping[str, Audio | Series]
"""Each sensor's reading by name: a waveform, or timed rows. All start at about the same time, 0."""

Span = tuple[float, float, str]


@dataclass(frozen=True, eq=False)
class Trial:
    """The streams of an utterance, the sound to be learned from them, and its labels if it has any.

    Attributes
    ----------
    streams : mapping of str to Audio or Series
    audio : Audio
    name, speaker : str
    content : str
        Which item of the corpus was said. Stage I and the probes learn to tell it.
    kind : str
        Such as "word" or "sentence"; results are given for each kind.
    text : str
        What Whisper should hear. A trial with none is not transcribed.
    words : sequence of (start, end, label)
        Takes the place of `content` in a corpus whose sentences do not repeat.
    """

    streams: Streams
    audio: Audio
    name: str = ""
    speaker: str = ""
    content: str = ""
    kind: str = ""
    text: str = ""
    words: Sequence[Span] = ()

    @property
    def spans(self) -> Sequence[Span]:
        """The labelled stretches: the words, or else the whole trial."""
        return self.words or ([(0, inf, self.content)] if self.content else [])
