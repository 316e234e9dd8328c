"""The F0 track of a whole capture."""

from collections.abc import Iterable
from os import PathLike

from radarspeech.errors import RadarSpeechError, require_file
from radarspeech.io.capture import Channels, open_capture
from radarspeech.radar.inputs import CaptureLike, as_capture
from radarspeech.radar.tracker import PitchMethod, PitchTracker
from radarspeech.signals import Array, PitchTrack

MIN_SECONDS = 0.05

_BLOCK = 1 << 18


def track_pitch(
    capture: CaptureLike,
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
    capture : Capture, Audio, str or Path
        A file is read in blocks, so a long one takes little memory. `Audio` is a vibration, such as
        `demodulate` gives; the capture itself is better, since I and Q tell a voice from Doppler.
    method : {"default", "paper"}
        ``"paper"`` is the published tracker, which needs a clean signal.
    fmin, fmax : float, optional
        The range of F0 in hertz, to narrow it from 50 to 800.
    rate : float, optional
        Samples per second of a file that does not say, as in `read_capture`.
    channels : str or sequence of str, optional
        The role of each channel of a file, as in `read_capture`.

    Returns
    -------
    PitchTrack
        A frame every 10 ms from time 0. Its level is the RMS of the vibration in the capture's units.

    Examples
    --------
    >>> track = rs.track_pitch("data_samples/train/take01.radar.wav")
    >>> round(float(np.nanmedian(track.f0)), -1)
    130.0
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

    if isinstance(capture, str | PathLike):
        with open_capture(require_file(capture), rate=rate, channels=channels) as source:
            return track(str(capture), map(source.wiring.radar, source.blocks), source.rate)
    signal = as_capture(capture, rate=rate, channels=channels)
    starts = range(0, len(signal.samples), _BLOCK)
    return track("The capture", (signal.samples[start : start + _BLOCK] for start in starts), signal.rate)
