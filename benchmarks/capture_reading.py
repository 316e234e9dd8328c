"""Print the figures of docs/captures.md: a million rows against numpy.loadtxt, and a radio's file at 2 MHz.

It writes up to 500 MB to a temporary folder. Linux.
"""

import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import radarspeech as rs

ROWS, RATE = 1_000_000, 8000
RADIO_RATE = 2_000_000


def seconds(call: Callable[[], object]) -> float:
    """The least processor time of a few calls."""
    return min(timeit.repeat(call, timer=time.process_time, number=1, repeat=5))


def time_text(path: Path) -> None:
    times = np.arange(ROWS + RATE) / RATE
    echo = 0.4 * np.exp(2j * np.sin(times))
    iq = np.c_[echo.real, echo.imag] + np.random.default_rng(0).normal(0, 1e-3, (len(times), 2))
    timed = np.c_[times, iq]
    files = {
        "I and Q": ("I,Q", "%.6f", iq[:ROWS]),
        "converter counts": ("I,Q", "%d", 2048 + 4000 * iq[:ROWS]),
        "time, I and Q": ("time_s,I,Q", "%.6f", timed[:ROWS]),
        "the same with a gap": ("time_s,I,Q", "%.6f", np.delete(timed, np.s_[RATE : 2 * RATE], axis=0)),
    }
    for name, (header, form, table) in files.items():
        np.savetxt(path, table, form, ",", header=header, comments="")
        with warnings.catch_warnings(action="ignore"):
            ours = seconds(partial(rs.read_capture, path, rate=RATE))
        peer = seconds(partial(np.loadtxt, path, delimiter=",", skiprows=1))
        print(f"{name:22}{ours:.2f} s, {ours / peer:.2f} times numpy.loadtxt")


def time_radio(path: Path, duration: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(10 * duration):
            times = start / 10 + np.arange(RADIO_RATE // 10) / RADIO_RATE
            phase = 2 * np.pi * (250e3 * times + 5 * times**2) + 0.01 * np.sin(
                800 * times + 20 * np.sin(5 * times)
            )
            noise = 0.01 * rng.standard_normal(2 * len(times), np.float32).view(np.complex64)
            (np.exp(1j * phase) + noise).astype(np.complex64).tofile(file)
    script = (
        f"import radarspeech as rs, time; track = rs.track_pitch({str(path)!r}, rate={RADIO_RATE});"
        "peak = int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 1024;"
        f"print(f'{duration} s at 2 MHz: {{time.process_time():.1f}} s, {{peak:.0f}} MB,', end=' ');"
        "print(f'{track.voiced.mean():.0%} voiced')"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        time_text(Path(folder, "rows.csv"))
        for duration in (5, 30):
            time_radio(Path(folder, "radio.cfile"), duration)
