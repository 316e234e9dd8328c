"""Reading a camera, through OpenCV. A video file can stand in for one."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2

from radarspeech.errors import RadarSpeechError, require_file
from radarspeech.live.clocks import sleep_until
from radarspeech.signals import Array

_HIGHEST_NUMBER = 9
_STALE_FRAMES = 5  # a driver queues up to four while nobody reads
_MOST_PICTURES_WAITING = 40
_RETRY_S = 2
_SLOWEST_START_S = 10


class Picture(NamedTuple):
    """A frame's time in seconds, and its pixels in RGB."""

    time: float
    rgb: Array


@dataclass(frozen=True)
class CameraInput:
    """A camera's number, and the pixels and frames per second that it gives by default."""

    index: int
    width: int
    height: int
    rate: float


class Camera:
    """An open camera, given by its number, or a video file that plays in real time each time it is read."""

    def __init__(self, source: int | str | Path = 0) -> None:
        self._file = None if str(source).isdecimal() else require_file(str(source)).absolute()
        self._name = str(source) if self._file else f"Camera {source}"
        with _quietly():
            self._capture = (
                cv2.VideoCapture(str(self._file)) if self._file else cv2.VideoCapture(int(str(source)))
            )
        if not self._capture.isOpened():
            raise RadarSpeechError(
                f"{self._name} cannot be opened; close other programs that use it, allow this one to use "
                "the camera, or choose another from 'radarspeech devices'."
            )

    def frames(self) -> Iterator[Picture]:
        """Yield the `time.perf_counter` of each frame from now on, and its picture in RGB."""
        if self._file:
            self._capture.open(str(self._file))
        for _ in range(0 if self._file else _STALE_FRAMES):
            self._capture.grab()
        start, count = time.perf_counter(), 0
        while self._capture.grab():
            taken = time.perf_counter()
            if self._file:
                taken = start + self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                sleep_until(taken)
            decoded, picture = self._capture.retrieve()
            if decoded:
                count += 1
                yield Picture(taken, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        if not (self._file and count):
            raise RadarSpeechError(f"{self._name} gives no more pictures; check its cable.")

    def describe(self, index: int) -> CameraInput:
        """Return the camera's settings."""
        width, height, rate = map(
            self._capture.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS)
        )
        return CameraInput(index, round(width), round(height), rate)

    def close(self) -> None:
        """Let go of the camera."""
        self._capture.release()


@contextmanager
def filming(source: int | str | Path) -> Iterator[deque[Picture]]:
    """Yield the newest pictures, to which a thread keeps adding, once the first has come.

    A camera that fails later is opened again every 2 s, so that one which is plugged back in carries on.
    """
    pictures: deque[Picture] = deque(maxlen=_MOST_PICTURES_WAITING)
    began, ending = threading.Event(), threading.Event()

    def film(camera: Camera) -> None:
        with closing(camera):
            for picture in camera.frames():
                pictures.append(picture)
                began.set()
                if ending.is_set():
                    return

    def keep_filming(camera: Camera | None) -> None:
        while True:
            with suppress(RadarSpeechError):
                return film(camera or Camera(source))
            camera = None
            if ending.wait(_RETRY_S):
                return

    # A daemon, since a camera that hangs must not keep the program alive. macOS asks for the user's leave
    # only if the main thread opens it.
    thread = threading.Thread(target=keep_filming, args=[Camera(source)], name="camera", daemon=True)
    thread.start()
    try:
        if not began.wait(_SLOWEST_START_S):
            raise RadarSpeechError(f"Camera {source} gives no pictures; check its cable, or choose another.")
        yield pictures
    finally:
        ending.set()
        thread.join(_RETRY_S)


def cameras() -> list[CameraInput]:
    """List the cameras, numbered 0 to 9, that can be opened now. Each is switched on for a moment.

    Returns
    -------
    list of CameraInput
        Each has its ``index``, its ``width`` and ``height`` in pixels, and its ``rate`` in frames per second.

    Examples
    --------
    >>> rs.cameras()  # doctest: +SKIP
    [CameraInput(index=0, width=640, height=480, rate=30.0)]
    """
    found = []
    for index in range(_HIGHEST_NUMBER + 1):
        with suppress(RadarSpeechError), closing(Camera(index)) as camera:
            found.append(camera.describe(index))
    return found


@contextmanager
def _quietly() -> Iterator[None]:
    """OpenCV prints a warning for each driver that it tries, and its versions share no call to stop that."""
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
