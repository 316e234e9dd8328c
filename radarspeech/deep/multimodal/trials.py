"""One utterance as several sensors and a microphone recorded it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

from radarspeech.deep.series import Series
from radarspeech.errors import RadarSpeechError, require_list, require_numbers, require_type
from radarspeech.signals import Audio
from radarspeech.signals.fields import freeze

Streams = Mapping[str, Audio | Series]
"""Each sensor's reading by name: a waveform, or timed rows. All start at about the same time, 0."""

Span = tuple[float, float, str]


@dataclass(frozen=True, eq=False)
class Trial:
    """The streams of an utterance, the sound to be learned from them, and its labels if it has any.

    Attributes
    ----------
    streams : mapping of str to Audio or Series
        Each sensor's reading, under any name. All start at about the same time, 0.
    audio : Audio
        The microphone's sound.
    name, speaker : str
        For the reports. `run_protocol` splits the trials by speaker.
    content : str
        Which item of the corpus was said. Stage I and the probes learn to tell it.
    kind : str
        Such as "word" or "sentence"; results are given for each kind.
    text : str
        What Whisper should hear. A trial with none is not transcribed.
    words : sequence of (start, end, label)
        Takes the place of `content` in a corpus whose sentences do not repeat. Times are seconds.

    Examples
    --------
    >>> from radarspeech import deep
    >>> throat = rs.demodulate(rs.read_capture("data_samples/train/take01.radar.wav"))
    >>> deep.Trial({"radar": throat}, rs.read_audio("data_samples/train/take01.mic.wav"), name="take01")
    Trial('take01', ... s, streams: radar)
    """

    streams: Streams
    audio: Audio
    name: str = ""
    speaker: str = ""
    content: str = ""
    kind: str = ""
    text: str = ""
    words: Sequence[Span] = ()

    def __post_init__(self) -> None:
        check_streams(self.streams)
        require_type("audio", self.audio, Audio)
        for name in ("name", "speaker", "content", "kind", "text"):
            require_type(name, getattr(self, name), str)
        words = tuple(map(_span, require_list("words", self.words, tuple, list)))
        freeze(self, streams=dict(self.streams), words=words)

    def __repr__(self) -> str:
        return f"Trial({self.name!r}, {self.audio.duration:.2f} s, streams: {', '.join(self.streams)})"

    @property
    def spans(self) -> Sequence[Span]:
        """The labelled stretches: the words, or else the whole trial."""
        return self.words or ([(0, inf, self.content)] if self.content else [])


def check_streams(streams: Streams) -> None:
    """Raise unless `streams` holds readings by name."""
    require_type("streams", streams, Mapping)
    for name, reading in streams.items():
        require_type("A stream's name", name, str)
        require_type(f"The stream {name!r}", reading, Audio, Series)


def _span(word: Sequence) -> Span:
    if len(word) != 3:
        raise RadarSpeechError(f"A word has {len(word)} items; give its start, end and label.")
    start, end, label = word
    require_numbers(start=start, end=end)
    require_type("A word's label", label, str)
    return start, end, label
