"""The F0 track of a whole capture."""

from collections.abc import Iterable
from pathlib import Path

from radarspeech.errors import RadarSpeechError, require_file
from radarspeech.io.capture import Channels, open_capture
from radarspeech.radar.tracker import PitchMethod, PitchTracker
from radarspeech.signals import Array, Capture, PitchTrack

MIN_SECONDS = 0.05

_BLOCK = 1 << 18


def track_pitch(
    capture: Capture | str | Path,
    *,
    method: PitchMethod = "default",
    fmin: float | None = None,
    fmax: float | None = None,
    rate: float | None = None,
    channels: Channels = None,
) -> PitchTrack:
    """Track the F0, voicing and level of the voice in a radar capture.

    Parameters
    ----------
    capture : Capture, str or Path
        A file is read in blocks, so a long one takes little memory.
    method : {"default", "paper"}
        ``"paper"`` is the published tracker, which needs a clean signal.
    fmin, fmax : float
        The range of F0, in hertz, within 50 to 800.
    rate, channels : optional
        For a file, as in `read_capture`.

    Returns
    -------
    PitchTrack
        A frame every 10 ms from time 0. Its level is the RMS of the vibration in the capture's units.
    """

    def track(name: str, blocks: Iterable[Array], block_rate: float) -> PitchTrack:
        tracker = PitchTracker(block_rate, method=method, fmin=fmin, fmax=fmax)
        pieces, length = [], 0
        for block in blocks:
            pieces.append(tracker.feed(block))
            length += len(block)
        if length < MIN_SECONDS * block_rate:
            raise RadarSpeechError(
                f"{name} is too short, at {1000 * length / block_rate:.3g} ms; "
                f"F0 needs {1000 * MIN_SECONDS:g} ms or more."
            )
        return PitchTrack.join([piece for piece in (*pieces, tracker.flush()) if piece is not None])

    if isinstance(capture, Capture):
        starts = range(0, len(capture.samples), _BLOCK)
        return track(
            "The capture", (capture.samples[start : start + _BLOCK] for start in starts), capture.rate
        )
    if not isinstance(capture, str | Path):
        raise RadarSpeechError(
            f"Got {type(capture).__name__}; give a file's name, or Capture(samples, rate)."
        )
    with open_capture(require_file(capture), rate=rate, channels=channels) as source:
        return track(str(capture), map(source.wiring.radar, source.blocks), source.rate)
