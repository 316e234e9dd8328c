"""Video in and out, through FFmpeg. A picture is an RGB array of uint8, shape (rows, columns, 3)."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from radarspeech.errors import RadarSpeechError, require_file, warn
from radarspeech.io import kinds
from radarspeech.io.media import open_media
from radarspeech.io.output import atomic_path
from radarspeech.signals import Audio
from radarspeech.signals.fields import Array

MAX_DURATION = 4 * 3600
"""Seconds."""
MAX_SIDE = 8192
"""Pixels."""

_LONGEST_TIE = 30  # frames held back while waiting for the clock to move on
_CONTAINERS = (".mp4", ".mov", ".mkv")
_TICK = Fraction(1, 90_000)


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
    next one. If the picture changes size on the way, as in browser recordings, it keeps its first size;
    one that changes shape is cut or bordered to that size, and never stretched.
    A file that is damaged or cut short gives the frames that can be read.
    """
    path = require_file(path)
    try:
        with open_media(path) as container:
            if not container.streams.video:
                raise RadarSpeechError(f"{path} holds no picture; give the camera's video file.")
            stream = container.streams.video[0]
            codec = stream.codec_context
            codec.thread_count = 1  # with threads on slices, H.264 does not report the frames that it patched
            _check_limits(path, (container.duration or 0) / av.time_base, codec.width, codec.height)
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
    overwrite: bool = False,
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
    overwrite : bool
        Replace a file even if it is no video that the package wrote.
    """
    if Path(path).suffix.lower() not in _CONTAINERS:
        raise RadarSpeechError(f"Cannot write a video as {path}; end the name with {', '.join(_CONTAINERS)}.")
    pictures = iter(pictures)
    first = next(pictures, None)
    if first is None:
        raise RadarSpeechError(f"There are no pictures to write to {path}; give at least one.")
    rows, columns = first.shape[0] // 2 * 2, first.shape[1] // 2 * 2
    clock = (index / rate for index in count()) if times is None else times
    with (
        atomic_path(path, kinds.VIDEO, overwrite=overwrite) as scratch,
        av.open(str(scratch.absolute()), "w") as container,
    ):
        container.metadata["comment"] = kinds.VIDEO.tag
        options = {"crf": str(quality), "preset": "veryfast"}
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt, codec.time_base = columns, rows, "yuv420p", _TICK
        if sound is not None:
            _add_sound(container, sound)
        for picture, time in zip(chain([first], pictures), clock, strict=times is not None):
            if picture.shape != first.shape:
                raise RadarSpeechError(f"The pictures for {path} differ in size; scale them all to one.")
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
    file_size, share, size = path.stat().st_size, 0.0, None

    def decoded() -> Iterator[av.VideoFrame]:
        nonlocal share
        packets = undecodable = 0
        for packet in container.demux(stream):
            packets += bool(packet.size)
            # Browser recordings state no duration, so progress is counted in bytes.
            share = max(share, (packet.pos or 0) / file_size)
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                undecodable += 1
        if undecodable:
            warn(f"{path} has {undecodable} frames that cannot be decoded; they were left out.")
        if 0 < packets < 0.9 * stream.frames:
            warn(f"{path} holds {packets} of the {stream.frames} frames that it lists; it may be cut short.")

    for time, frame in _timed(decoded(), step=1 / float(stream.guessed_rate or 25)):
        _check_limits(path, time, frame.width, frame.height)
        if size is None:
            size = round(frame.width * (stream.sample_aspect_ratio or 1)), frame.height
            upright, scaled_sizes = _display_transform(frame), {(frame.width, frame.height): size}
        if (stored := (frame.width, frame.height)) not in scaled_sizes:
            pixel_shape = float(stream.codec_context.sample_aspect_ratio or 1)
            scaled_sizes[stored] = _scaled_like(size, frame.width * pixel_shape, frame.height)
        # Threads double the cost of a small frame, and the other cores have takes of their own.
        picture = converter.reformat(frame, *scaled_sizes[stored], format="rgb24", threads=1).to_ndarray()
        yield Frame(time, upright(_centred(picture, *size)), frame.is_corrupt, share)
    if size is None:
        raise RadarSpeechError(f"{path} has no frame that can be read; copy it from the camera again.")


def _scaled_like(first: tuple[int, int], columns: float, rows: float) -> tuple[int, int]:
    """Return the size at which a later picture shows things as large as the first did.

    A camera that changes shape keeps its field of view along one side, so the scale lies between the one that
    fits the first size and the one that fills it. The nearest to 1 is right if either side keeps its pixels.
    """
    scale = sorted([first[0] / columns, first[1] / rows, 1])[1]
    return max(round(scale * columns), 1), max(round(scale * rows), 1)


def _centred(picture: Array, columns: int, rows: int) -> Array:
    """Return a picture cut, or bordered with black, to a size."""
    if picture.shape[:2] == (rows, columns):
        return picture
    left, top = (columns - picture.shape[1]) // 2, (rows - picture.shape[0]) // 2
    return cv2.warpAffine(picture, np.array([[1.0, 0, left], [0, 1, top]]), (columns, rows))


def _display_transform(frame: av.VideoFrame) -> Callable[[Array], Array]:
    """Return the quarter turns and the mirroring that the file asks of a player.

    The rotation angle alone would stand a mirrored selfie on its head. The matrix shows the pixel (x, y)
    at (ax + cy, bx + dy).
    """
    matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    sideways = abs(b) > abs(a)
    across, down = (c, b) if sideways else (a, d)

    def upright(picture: Array) -> Array:
        picture = cv2.transpose(picture) if sideways else picture
        picture = cv2.flip(picture, 1) if across < 0 else picture
        return cv2.flip(picture, 0) if down < 0 else picture

    return upright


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
