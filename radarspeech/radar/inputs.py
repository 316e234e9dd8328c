"""What the functions of this package take as a capture: the value, a vibration, or a file's name."""

from os import PathLike
from pathlib import Path

from radarspeech.errors import RadarSpeechError
from radarspeech.io.capture import Channels, read_capture
from radarspeech.signals import Audio, Capture

CaptureLike = Capture | Audio | str | Path


def as_capture(capture: CaptureLike, *, rate: float | None, channels: Channels) -> Capture:
    """Read a file, or pass a signal on. `Audio` is one channel."""
    if isinstance(capture, str | PathLike):
        return read_capture(capture, rate=rate, channels=channels)
    if not isinstance(capture, Capture | Audio):
        raise RadarSpeechError(
            f"Got {type(capture).__name__}; give a file's name, or Capture(samples, rate)."
        )
    if rate is not None or channels is not None:
        raise RadarSpeechError("rate and channels are for a file; a signal has its own, so leave them out.")
    return capture if isinstance(capture, Capture) else Capture(capture.samples, capture.rate)
