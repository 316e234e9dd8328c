"""Video in and out, through FFmpeg. A picture is an RGB array of uint8, shape (rows, columns, 3)."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from radarspeech.errors import RadarSpeechError, require_file, warn
from radarspeech.io.output import atomic_path
from radarspeech.signals import Audio
from radarspeech.signals.fields import Array

MAX_DURATION = 4 * 3600
"""Seconds."""
MAX_SIDE = 8192
"""Pixels."""

_LONGEST_TIE = 30  # frames held back while waiting for the clock to move on
_TICK = Fraction(1, 90_000)
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Frame(NamedTuple):
    """One frame of a video."""

    time: float
    """Seconds from the first frame."""
    picture: Array
    """Upright, with square pixels."""
    damaged: bool
    """Whether the decoder had to make up a part of the picture."""
    share: float
    """How much of the file has been read, from 0 to 1."""


def read_frames(path: str | Path) -> Iterator[Frame]:
    """Yield the frames of a video one at a time, as a player would show them.

    Times are the file's own and rise strictly: frames that share a timestamp are spread evenly up to the
    next one. If the picture changes size on the way, as in browser recordings, it keeps its first size.
    A file that is damaged or cut short gives the frames that can be read.
    """
    path = require_file(path)
    try:
        with av.open(str(path), metadata_errors="ignore") as container:
            if not container.streams.video:
                raise RadarSpeechError(f"{path} holds no picture; give the camera's video file.")
            stream = container.streams.video[0]
            _check_limits(path, (container.duration or 0) / av.time_base, stream.width, stream.height)
            yield from _upright_frames(path, container, stream)
    except av.FFmpegError as error:
        raise RadarSpeechError(
            f"{path} cannot be read as a video ({error.strerror}); copy it from the camera again."
        ) from error


def write_video(
    path: str | Path,
    pictures: Iterable[Array],
    *,
    rate: float = 25,
    times: Iterable[float] | None = None,
    sound: Audio | None = None,
    quality: int = 18,
) -> None:
    """Write pictures of one size as H.264, in the container that the extension names (.mp4, .mov, .mkv).

    Parameters
    ----------
    path : str or Path
    pictures : iterable of ndarray of uint8, shape (rows, columns, 3)
        RGB. An odd last row or column is dropped, as the codec demands.
    rate : float
        Frames per second.
    times : iterable of float, optional
        Seconds at which the pictures are shown, for a rate that varies.
    sound : Audio, optional
        A sound track that starts with the first picture.
    quality : int
        The encoder's constant rate factor: 0 is lossless, and each 6 more about halves the file.
    """
    pictures = iter(pictures)
    first = next(pictures, None)
    if first is None:
        raise RadarSpeechError(f"There are no pictures to write to {path}; give at least one.")
    rows, columns = first.shape[0] // 2 * 2, first.shape[1] // 2 * 2
    times = (index / rate for index in count()) if times is None else times
    with atomic_path(path) as scratch, av.open(str(scratch), "w") as container:
        options = {"crf": str(quality), "preset": "veryfast"}
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        stream.width, stream.height, stream.pix_fmt = columns, rows, "yuv420p"
        stream.codec_context.time_base = _TICK
        if sound is not None:
            _add_sound(container, sound)
        for time, picture in zip(times, chain([first], pictures), strict=False):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture[:rows, :columns]), format="rgb24")
            frame.pts, frame.time_base = round(time / _TICK), _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _add_sound(container: av.container.OutputContainer, sound: Audio) -> None:
    stream = container.add_stream("aac", rate=round(sound.rate), layout="mono")
    frame = av.AudioFrame.from_ndarray(sound.samples.astype(np.float32)[None], format="fltp", layout="mono")
    frame.rate, frame.pts = round(sound.rate), 0
    container.mux(stream.encode(frame) + stream.encode())


def _check_limits(path: Path, duration: float, columns: int, rows: int) -> None:
    if duration > MAX_DURATION:
        raise RadarSpeechError(f"{path} is longer than {MAX_DURATION // 3600} hours; cut it into parts.")
    if max(columns, rows) > MAX_SIDE:
        raise RadarSpeechError(f"{path} is {columns}x{rows} pixels; scale it to {MAX_SIDE} a side or less.")


def _upright_frames(
    path: Path, container: av.container.InputContainer, stream: av.VideoStream
) -> Iterator[Frame]:
    converter = VideoReformatter()  # kept, because setting one up costs more than a small frame does
    share, size = 0.0, None

    def decoded() -> Iterator[av.VideoFrame]:
        nonlocal share
        for packet in container.demux(stream):
            # Browser recordings state no duration, so progress is counted in bytes.
            share = max(share, (packet.pos or 0) / container.size)
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                warn(f"{path} has damaged frames, which were skipped.")

    for time, frame in _timed(decoded(), step=1 / float(stream.guessed_rate or 25)):
        _check_limits(path, time, frame.width, frame.height)
        if size is None:
            size = round(frame.width * (stream.sample_aspect_ratio or 1)), frame.height
            turn = _TURNS.get(round(frame.rotation / 90) % 4)
        picture = converter.reformat(frame, *size, format="rgb24").to_ndarray()
        yield Frame(time, picture if turn is None else cv2.rotate(picture, turn), frame.is_corrupt, share)
    if size is None:
        raise RadarSpeechError(f"{path} has no frame that can be read; copy it from the camera again.")


def _timed(frames: Iterator[av.VideoFrame], *, step: float) -> Iterator[tuple[float, av.VideoFrame]]:
    """Pair frames with strictly rising times from 0. `step` is the spacing to use until one has been seen."""
    tied: list[av.VideoFrame] = []
    start, since = None, 0.0
    for frame in frames:
        stamp = frame.time or 0.0
        start = stamp if start is None else start
        moved_on = stamp - start > since + 1e-6
        if moved_on or len(tied) == _LONGEST_TIE:
            step = (stamp - start - since) / len(tied) if moved_on else step
            yield from ((since + index * step, held) for index, held in enumerate(tied))
            since = stamp - start if moved_on else since + len(tied) * step
            tied = []
        tied.append(frame)
    yield from ((since + index * step, held) for index, held in enumerate(tied))
