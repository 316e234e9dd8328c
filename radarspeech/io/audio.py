"""Sound in and out, through FFmpeg."""

from pathlib import Path

import av
import numpy as np

from radarspeech.errors import RadarSpeechError, require_file
from radarspeech.io.output import atomic_path
from radarspeech.signals import Audio


def read_audio(path: str | Path) -> Audio:
    """Read a microphone recording, or the sound track of a video, mixed to one channel."""
    path = require_file(path)
    try:
        with av.open(str(path)) as container:
            planar = av.AudioResampler(format="fltp")
            frames = [out for frame in container.decode(audio=0) for out in planar.resample(frame)]
    except (av.FFmpegError, IndexError) as error:
        raise RadarSpeechError(f"{path} has no sound that can be read.") from error
    return Audio(np.hstack([frame.to_ndarray() for frame in frames]).mean(axis=0), frames[0].rate)


def write_audio(path: str | Path, audio: Audio) -> None:
    """Write a 16-bit WAV file."""
    pcm = np.round(np.clip(audio.samples, -1, 1) * 32767).astype(np.int16)
    with atomic_path(path) as scratch, av.open(str(scratch), "w", format="wav") as container:
        stream = container.add_stream("pcm_s16le", rate=round(audio.rate), layout="mono")
        frame = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
        frame.rate = round(audio.rate)
        container.mux(stream.encode(frame) + stream.encode())
