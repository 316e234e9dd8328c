"""Sound and video files that can be read at every moment of their writing. Neither replaces a file."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from os import SEEK_END
from pathlib import Path

import av
import numpy as np

from radarspeech.signals import Array

_TICK = Fraction(1, 90_000)
# An ordinary MP4 file keeps its index at the end, so one that is cut short is lost. Fragments have their own.
_FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "200000", "flush_packets": "1"}
_NO_DELAY = {"crf": "18", "preset": "superfast", "tune": "zerolatency"}


@contextmanager
def growing_wav(
    path: Path, *, channels: int, rate: int, width: int = 4, comment: str = ""
) -> Iterator[Callable[[Array], None]]:
    """Yield a function that appends integers of `width` bytes, shape (channels, n), to a new WAV file.

    The header is written here because `wave` has no comments, and FFmpeg states the length only at the end.
    """
    frame = channels * width
    chunks = _chunk(b"fmt ", struct.pack("<HHIIHH", 1, channels, rate, rate * frame, frame, 8 * width))
    if comment:
        chunks += _chunk(b"LIST", b"INFO" + _chunk(b"ICMT", comment.encode() + b"\0"))
    size = 0

    def append(block: Array) -> None:
        nonlocal size
        file.seek(0, SEEK_END)
        size += file.write(block.T.astype(f"<i{width}").tobytes())
        file.seek(0)
        file.write(b"RIFF" + _length(12 + len(chunks) + size) + b"WAVE" + chunks + b"data" + _length(size))
        file.flush()

    with path.open("xb") as file:
        append(np.empty((channels, 0)))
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


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + _length(len(body)) + body + bytes(len(body) % 2)


def _length(size: int) -> bytes:
    """Past 4 GiB the field is left at its highest, which readers take for "to the end of the file"."""
    return min(size, 2**32 - 1).to_bytes(4, "little")
