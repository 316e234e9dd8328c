"""One thread for each device, which copies what it gives to a file."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from radarspeech.errors import RadarSpeechError
from radarspeech.io.growing import growing_video, growing_wav
from radarspeech.live.camera import Camera
from radarspeech.live.clocks import SETTLING, SampleClock
from radarspeech.live.sound import PATIENCE, SoundCard

LONGEST_TAKE = 30 * 60
"""Seconds. At the highest rate, a WAV file holds little more."""

_LATENCY_S = 0.2
_MOST_PICTURES_WAITING = 60


class Writer(threading.Thread):
    """Runs ``copy(self)``, which reports its start time with `began` and returns once `ending` is set.

    Attributes
    ----------
    start_time : float
        When the file's first sample or frame was taken, on `time.perf_counter`.
    faults : list of str
    """

    def __init__(self, name: str, copy: Callable[["Writer"], None]) -> None:
        super().__init__(name=name, daemon=True)  # a device that hangs must not keep the program alive
        self.ending, self.start_time = threading.Event(), 0.0
        self.faults: list[str] = []
        self._copy, self._running = copy, threading.Event()
        self._error: Exception | None = None

    def run(self) -> None:
        try:
            self._copy(self)
        except Exception as error:
            self._error = error
        self._running.set()

    def began(self, start_time: float) -> None:
        """Say that data flows, and since when."""
        self.start_time = start_time
        self._running.set()

    def is_done(self, seconds: float) -> bool:
        """Whether to stop, with so many seconds written."""
        if seconds >= LONGEST_TAKE:
            self.faults.append(
                f"The {self.name} stopped at the limit of {LONGEST_TAKE // 60} minutes a take."
            )
        return self.ending.is_set() or seconds >= LONGEST_TAKE

    def wait_until_running(self) -> None:
        """Return once `start_time` is known."""
        self._check(self._running.wait(PATIENCE))

    def finish(self) -> None:
        """Wait for the file to be closed, and raise what went wrong in the thread."""
        self.ending.set()
        self.join(PATIENCE)
        self._check(not self.is_alive())

    def _check(self, answered: bool) -> None:
        if self._error:
            raise self._error
        if not answered:
            raise RadarSpeechError(f"The {self.name} has not answered for {PATIENCE} s; check its cable.")


@contextmanager
def sound_writer(name: str, card: SoundCard, files: dict[Path, list[int]]) -> Iterator[Writer]:
    """Open a card, and yield a writer, not yet started, that puts its listed channels in each file."""
    clock = SampleClock(card.rate)

    def copy(writer: Writer) -> None:
        with ExitStack() as stack:
            outputs = [
                (stack.enter_context(growing_wav(path, channels=len(channels), rate=card.rate)), channels)
                for path, channels in files.items()
            ]
            for block in blocks:
                for append, channels in outputs:
                    append(block[channels])
                if clock.length >= SETTLING * card.rate:
                    writer.began(clock.start)
                if writer.is_done(clock.length / card.rate):
                    break
        if clock.overflows:
            writer.faults.append(
                f"The {name} overflowed {clock.overflows} time(s), and zeros stand for what was lost; "
                "close other programs."
            )

    with card.stream(clock, latency=_LATENCY_S) as blocks:
        yield Writer(name, copy)


def video_writer(camera: Camera, path: Path) -> Writer:
    """Return a writer, not yet started, that films."""

    def copy(writer: Writer) -> None:
        waiting: deque[Future[None]] = deque()
        start, dropped = None, 0
        # Encoding has its own thread, so that a slow frame does not make the next one's time late.
        with growing_video(path) as append, ThreadPoolExecutor(1) as encoder:
            for taken, picture in camera.frames():
                start = taken if start is None else start
                writer.began(start)
                while waiting and waiting[0].done():
                    waiting.popleft().result()
                if len(waiting) < _MOST_PICTURES_WAITING:
                    waiting.append(encoder.submit(append, taken - start, picture))
                else:
                    dropped += 1
                if writer.is_done(taken - start):
                    break
            for picture_written in waiting:
                picture_written.result()
        if dropped:
            writer.faults.append(f"{dropped} frames came too fast to be saved; close other programs.")

    return Writer("camera", copy)
