"""Sound and video files that can be read at every moment of their writing. Neither replaces a file."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from radarspeech.signals import Array

_TICK = Fraction(1, 90_000)
# An ordinary MP4 file keeps its index at the end, so one that is cut short is lost. Fragments have their own.
_FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "200000", "flush_packets": "1"}
_NO_DELAY = {"crf": "18", "preset": "superfast", "tune": "zerolatency"}


@contextmanager
def growing_wav(path: Path, *, channels: int, rate: int) -> Iterator[Callable[[Array], None]]:
    """Yield a function that appends int32 samples of shape (channels, n) to a new WAV file."""
    with path.open("xb") as handle, wave.open(handle, "wb") as file:
        file.setparams((channels, 4, rate, 0, "NONE", ""))

        def append(block: Array) -> None:
            file.writeframes(block.T.tobytes())  # which also mends the length in the header
            handle.flush()

        yield append


@contextmanager
def growing_video(path: Path) -> Iterator[Callable[[float, Array], None]]:
    """Yield a function that appends an RGB picture, shown at so many seconds, to a new MP4 file."""
    with path.open("xb", buffering=0) as handle, av.open(handle, "w", "mp4", _FRAGMENTS) as file:
        stream = file.add_stream("libx264", 30, _NO_DELAY)
        codec = stream.codec_context
        codec.time_base = _TICK
        last = -1

        def append(time: float, picture: Array) -> None:
            nonlocal last
            if last < 0:  # the codec wants even sizes
                codec.height, codec.width = (size // 2 * 2 for size in picture.shape[:2])
            even = np.ascontiguousarray(picture[: codec.height, : codec.width])
            frame = av.VideoFrame.from_ndarray(even, format="rgb24")
            last = max(round(time / _TICK), last + 1)
            frame.pts, frame.time_base = last, _TICK
            file.mux(stream.encode(frame))

        try:
            yield append
        finally:
            if last >= 0:
                file.mux(stream.encode())
