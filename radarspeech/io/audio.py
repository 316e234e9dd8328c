"""Sound in and out, through FFmpeg."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np

from radarspeech.errors import RadarSpeechError, require_file, require_type, warn
from radarspeech.io import kinds
from radarspeech.io.damage import Report, describe_gaps
from radarspeech.io.media import open_media
from radarspeech.io.output import atomic_path, output_path
from radarspeech.signals import Array, Audio, sealed
from radarspeech.signals.waveforms import check_rate

MAX_SAMPLES = 200_000_000
"""The most samples of a channel that are held in memory: over an hour at 48 kHz."""

BLOCK = 1 << 16
_MAX_LAG_S = 600
_LEAST_GAP_S = 0.01  # half a packet of Opus
_PACKETS_AHEAD = 8


@dataclass(frozen=True)
class Sound:
    """A file's channels as they are decoded.

    Attributes
    ----------
    rate : float
    blocks : iterator of ndarray, shape (channels, n)
    duration : float
        Seconds, as the header states them; 0 where it does not.
    lag : float
        Seconds from the first frame of the picture, if there is one, to the first sample.
    """

    rate: float
    blocks: Iterator[Array]
    duration: float
    lag: float = 0.0


@contextmanager
def open_sound(path: Path, *, report: Report, bridged: bool = False) -> Iterator[Sound]:
    """Decode the first sound track of a file, keeping its channels apart.

    A gap between packets keeps its length. It is silent or, if `bridged`, a straight line.
    """
    try:
        with _container(path) as file:
            if not file.streams.audio:
                raise RadarSpeechError(f"{path} has no sound track; name a file that has one.")
            picture_start = _picture_start(path) if file.streams.video else None
            frames = file.decode(audio=0)
            first = next(frames, None)
            if first is None:
                raise RadarSpeechError(f"{path} holds no samples; record it again.")
            check_rate(first.rate, name=str(path))
            lag = 0.0 if picture_start is None else (first.time or 0.0) - picture_start
            blocks = _blocks(path, first, frames, report, bridged)
            yield Sound(first.rate, blocks, (file.duration or 0) / av.time_base, lag)
    except av.FFmpegError as error:
        raise RadarSpeechError(
            f"{path} cannot be read as sound ({error.strerror}); save it as WAV or FLAC."
        ) from error


def read_audio(path: str | Path) -> Audio:
    """Read a microphone recording, or the sound track of a video, mixed to one channel.

    Channels in antiphase are inverted first, and lost packets leave silence of their length. I and Q must
    not be mixed: see `read_capture`.

    Parameters
    ----------
    path : str or Path
        Any common audio or video file.

    Returns
    -------
    Audio
        At the file's rate, with a full scale of 1. For a video, sample 0 is at the time of its first frame.

    Examples
    --------
    >>> rs.read_audio("data_samples/test/take09.mic.wav").rate == 16000
    True
    """
    path = require_file(path)
    with open_sound(path, report=lambda _, fault: warn(f"{path}: {fault}")) as sound:
        samples, covariance = _mix(sound, path)
    loudest = covariance.diagonal().argmax()
    opposed = covariance[loudest] < -0.5 * np.sqrt(covariance.diagonal() * covariance[loudest, loudest])
    if opposed.any():
        with open_sound(path, report=lambda *_: None) as sound:
            samples, _ = _mix(sound, path, inverted=opposed)
    lag = round(sound.lag * sound.rate)
    if not -len(samples) < lag <= _MAX_LAG_S * sound.rate:
        raise RadarSpeechError(
            f"{path}: the sound starts {sound.lag:.1f} s from the picture; export it again."
        )
    if not np.isfinite(samples).all():
        raise RadarSpeechError(f"{path} holds NaN or infinite samples; export it again.")
    return Audio(sealed(np.pad(samples, (lag, 0)) if lag > 0 else samples[-lag:]), sound.rate)


def gather(blocks: Iterable[Array], *, name: Path | str, rate: float, duration: float) -> Array:
    """Join blocks along their last axis, unless the stated duration or the blocks exceed `MAX_SAMPLES`."""
    kept, length = [], 0
    for block in blocks:
        kept.append(block)
        length += block.shape[-1]
        if max(length, duration * rate) > MAX_SAMPLES:
            raise RadarSpeechError(
                f"{name} is longer than the {MAX_SAMPLES / rate / 60:.0f} minutes that can be loaded at "
                f"{rate:g} Hz; split it, or lower its rate."
            )
    return np.concatenate(kept, axis=-1)


def write_audio(path: str | Path, audio: Audio, *, overwrite: bool = False) -> None:
    """Write a 16-bit WAV file. Sound beyond full scale is turned down to fit, with a warning.

    Parameters
    ----------
    path : str or Path
        Ends in ``.wav``.
    audio : Audio
        At a whole number of samples per second.
    overwrite : bool
        Replace a file even if it is no earlier result of the same kind.

    Examples
    --------
    >>> rs.write_audio("tone.wav", rs.Audio(0.5 * np.sin(np.arange(8000) / 5), 8000))
    """
    require_type("audio", audio, Audio)
    peak = float(np.abs(audio.samples).max())
    if peak > 1:
        warn(f"{path}: the sound peaks at {peak:.3g} times full scale, and was turned down to fit.")
    pcm = np.round(audio.samples / max(peak, 1) * 32767).astype(np.int16)
    write_wav(path, pcm[None], audio.rate, kind=kinds.SOUND, overwrite=overwrite)


def write_wav(
    path: str | Path,
    channels: Array,
    rate: float,
    *,
    kind: kinds.Kind = kinds.CAPTURE,
    overwrite: bool = False,
) -> None:
    """Write int16 or float32 samples of shape (1 or 2, n) as they are."""
    if output_path(path).suffix.lower() != ".wav":
        raise RadarSpeechError(f"{path}: sound is written as WAV; end the name in .wav.")
    if rate != round(rate):
        raise RadarSpeechError(f"{path}: WAV cannot hold a rate of {rate} Hz; resample to a whole number.")
    codec, planar = ("pcm_s16le", "s16p") if channels.dtype == np.int16 else ("pcm_f32le", "fltp")
    layout = "mono" if len(channels) == 1 else "stereo"
    encoded = BytesIO()  # PyAV prints a traceback when a file object fails, as it does on a full disk
    with av.open(encoded, "w", format="wav") as file:
        file.metadata["comment"] = kind.tag
        stream = file.add_stream(codec, rate=round(rate), layout=layout)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels), format=planar, layout=layout)
        frame.rate = round(rate)
        file.mux(stream.encode(frame) + stream.encode())
    with atomic_path(path, kind, overwrite=overwrite) as scratch:
        scratch.write_bytes(encoded.getbuffer())


def _container(path: Path) -> av.container.InputContainer:
    if path.suffix.lower() == ".wav":
        # Large packets read eight times faster, but FFmpeg tries every format on the first, at 30 ms a MB.
        packet = int(np.clip(path.stat().st_size // 64, BLOCK // 4, 4 * BLOCK))
        return open_media(path, max_size=str(packet), probesize=str(BLOCK // 4))
    return open_media(path)


def _picture_start(path: Path) -> float | None:
    """The time of the first frame that decodes, which is later than the stream's start in a cut file."""
    with _container(path) as file:
        stream = file.streams.video[0]
        if stream.disposition & av.stream.Disposition.attached_pic:
            return None
        return next((frame.time for frame in file.decode(stream)), None)


def _mix(sound: Sound, path: Path, inverted: Array | None = None) -> tuple[Array, Array]:
    """The mean of the channels, and a multiple of their covariance."""
    products = []

    def mixed(block: Array) -> Array:
        if inverted is not None:
            block[inverted] *= -1
        with np.errstate(invalid="ignore"):
            swing = block[:, ::7] - block[:, ::7].mean(axis=1, keepdims=True, dtype=float)
            products.append(swing @ swing.T)
            return block.mean(axis=0)

    samples = gather(map(mixed, sound.blocks), name=path, rate=sound.rate, duration=sound.duration)
    return samples, np.sum(products, axis=0)


def bridge(before: Array, after: Array, length: int) -> Iterator[Array]:
    """Blocks of `length` samples in all, on a straight line between two samples of shape (channels, 1)."""
    for start in range(0, length, BLOCK):
        shares = np.arange(start + 1, min(start + BLOCK, length) + 1) / (length + 1)
        yield (before + (after - before) * shares).astype(np.float32)


def _blocks(
    path: Path, first: av.AudioFrame, frames: Iterator[av.AudioFrame], report: Report, bridged: bool
) -> Iterator[Array]:
    pending: list[Array] = []
    gaps, length, held = [], 0, 0
    last = np.zeros((first.layout.nb_channels, 1))
    for lost, samples in _after_gaps(_decoded(path, first, frames, report), first.rate):
        if lost > _MAX_LAG_S * first.rate:
            raise RadarSpeechError(
                f"{path}: the sound stops for {lost / first.rate:.0f} s; split the file there."
            )
        if lost:
            if pending:
                yield _full_scale(pending)
            pending, held = [], 0
            before, after = _full_scale([last[:, -1:]]), _full_scale([samples[:, :1]])
            yield from bridge(before * bridged, after * bridged, lost)
            gaps.append((length, lost))
        pending.append(last := samples)
        length, held = length + lost + samples.shape[1], held + samples.shape[1]
        if held >= BLOCK:
            yield _full_scale(pending)
            pending, held = [], 0
    if pending:
        yield _full_scale(pending)
    if gaps:
        report("gaps", describe_gaps(*np.transpose(gaps) / first.rate))


def _decoded(
    path: Path, first: av.AudioFrame, frames: Iterator[av.AudioFrame], report: Report
) -> Iterator[tuple[float, Array]]:
    """Each frame's samples, with the seconds by which its time is later than all the samples before it."""
    length, late = 0, 0.0
    try:
        for frame in chain([first], frames):
            if (frame.rate, frame.layout.nb_channels) != (first.rate, first.layout.nb_channels):
                raise RadarSpeechError(f"{path} changes its rate or channels part way; save it as one WAV.")
            if frame.time is not None and first.time is not None:
                late = frame.time - first.time - length / first.rate
            yield late, _samples(frame)
            length += frame.samples
    except av.InvalidDataError:
        report(
            "cut short",
            f"it is damaged or cut short after {length / first.rate:.2f} s; only that much was read.",
        )


def _after_gaps(frames: Iterator[tuple[float, Array]], rate: float) -> Iterator[tuple[int, Array]]:
    """The samples lost before each frame. Lateness that the next few frames make up is only jitter."""
    ahead, filled = deque(islice(frames, _PACKETS_AHEAD)), 0
    while ahead:
        lost = 0
        if ahead[0][0] - filled / rate > _LEAST_GAP_S and len(ahead) > 1:
            lost = round(min(late for late, _ in ahead) * rate) - filled
            lost *= lost > _LEAST_GAP_S * rate
        filled += lost
        yield lost, ahead.popleft()[1]
        ahead.extend(islice(frames, 1))


def _samples(frame: av.AudioFrame) -> Array:
    samples = frame.to_ndarray()
    return samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T


def _full_scale(pieces: list[Array]) -> Array:
    block = np.empty((len(pieces[0]), sum(piece.shape[1] for piece in pieces)), np.float32)
    np.concatenate(pieces, axis=1, out=block)
    if pieces[0].dtype.kind in "iu":
        half = 2.0 ** (8 * pieces[0].itemsize - 1)
        if pieces[0].dtype.kind == "u":
            block -= half
        block /= half
    return block
