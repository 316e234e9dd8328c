"""Virtual hardware. Real PortAudio reads and writes files through ALSA's file plug-in, from their start at
each opening. It reads its configuration once, so whatever uses it runs in a process of its own."""

import ctypes.util
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import radarspeech as rs

RATE = 44_100  # what PortAudio takes for the default of such a device

needs_portaudio = pytest.mark.skipif(
    sys.platform != "linux" or not ctypes.util.find_library("portaudio"),
    reason="needs ALSA and PortAudio (apt install libportaudio2)",
)


def as_int32(*channels):
    return np.round(np.column_stack(channels).astype(float).clip(-1, 1) * (2**31 - 1)).astype(np.int32)


def radar_samples(path):
    capture = rs.read_capture(path)
    assert capture.rate == RATE
    return as_int32(capture.samples.real, capture.samples.imag)


def microphone_samples(path):
    return as_int32(rs.read_audio(path).resampled(RATE).samples)


def plug_in(folder: Path, **inputs):
    """Return an environment with an input for each array of frames. The output goes to ``played.raw``."""
    lines = []
    for name, frames in inputs.items():
        frames.tofile(folder / f"{name}.raw")
        sink = folder / "played.raw" if name == "default" else "/dev/null"
        lines.append(
            f'pcm.!{name} {{ type file; slave.pcm {{ type null }}; file "{sink}"; '
            f'infile "{folder / name}.raw"; format raw }}'
        )
    (folder / "alsa.conf").write_text("\n".join(lines) + "\n")
    return os.environ | {"ALSA_CONFIG_PATH": str(folder / "alsa.conf"), "COLUMNS": "120"}


def plug_in_take(folder: Path, take: rs.Take):
    """The radar on the default input, and the microphone on one called ``headset``."""
    return plug_in(folder, default=radar_samples(take.radar), headset=microphone_samples(take.microphone))


def start(*arguments, env):
    """Start the program, to be talked to."""
    command = [sys.executable, "-m", "radarspeech", *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # A shell has its background jobs ignore Ctrl-C, and their children would too.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, env=env, text=True, preexec_fn=heed_ctrl_c, **pipes)
