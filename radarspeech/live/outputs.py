"""Where live speech goes: an output device, or a file that grows."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io import kinds
from radarspeech.io.growing import growing_wav
from radarspeech.io.output import check_outputs, output_path, writing
from radarspeech.live.clocks import Pacer
from radarspeech.live.devices import Device, find_output, portaudio
from radarspeech.live.playout import Playout
from radarspeech.signals import Array
from radarspeech.vocoder.resonators import SPEECH_RATE

_BLOCK_S = 0.01
_LATENCY_S = 0.04  # the callback is Python, and may have to wait for the thread that computes
_LONGEST_DEVICE_BUFFER_S = 0.5
_PATIENCE_AT_THE_END_S = 2


class Delivery(NamedTuple):
    """Seconds until the speech just written comes out, and counts of all that has gone wrong so far."""

    delay: float = 0.0
    dry_spells: int = 0
    drops: int = 0


Write = Callable[[Array, float], Delivery]
"""Takes speech at 16 kHz, and the seconds by which its end is behind the radar."""


class Output(Protocol):
    """Checked when it is made, and open only while speech flows."""

    def open(self, *, latency: float) -> AbstractContextManager[Write]:
        """Get ready for speech that is at most `latency` seconds behind the radar."""


class Loudspeaker:
    """An output device, which may be a virtual microphone, by number or a part of its name."""

    def __init__(self, device: Device = None) -> None:
        self.device = find_output(device)
        self._settings = {
            "device": self.device.index,
            "channels": min(2, self.device.channels),  # some hosts play one channel on the left alone
            "samplerate": self.device.rate,  # many refuse every other
            "dtype": "float32",
        }
        with self._explained() as library:
            library.check_output_settings(**self._settings)

    def __str__(self) -> str:
        return str(self.device)

    @contextmanager
    def open(self, *, latency: float) -> Iterator[Write]:
        """Play what is written. Unless an error or Ctrl-C ends the block, the last of it is waited for."""
        playout = Playout(self.device.rate, latency=latency)
        pacer, underflows = Pacer(self.device.rate, lead=_LONGEST_DEVICE_BUFFER_S), 0

        def fill(samples: Array, count: int, times: Any, status: Any) -> None:
            nonlocal underflows
            pacer.wait(count)
            underflows += status.output_underflow
            samples[:] = playout.read(count, now=time.perf_counter()).clip(-1, 1)[:, None]

        def write(speech: Array, lag: float) -> Delivery:
            delay = playout.write(speech, lag=lag, now=time.perf_counter())
            return Delivery(delay + stream.latency, playout.dry_spells + underflows, playout.drops)

        with self._explained() as library:
            size = round(_BLOCK_S * self.device.rate)
            stream = library.OutputStream(blocksize=size, latency=_LATENCY_S, callback=fill, **self._settings)
            with stream:
                yield write
                playout.end()
                deadline = time.perf_counter() + playout.waiting + _PATIENCE_AT_THE_END_S
                while playout.waiting and time.perf_counter() < deadline:
                    time.sleep(_BLOCK_S)

    @contextmanager
    def _explained(self) -> Iterator[Any]:
        library = portaudio()
        try:
            yield library
        except library.PortAudioError as error:
            raise RadarSpeechError(
                f"Cannot play on {self.device} ({error}); check that it is plugged in and that no other "
                "program holds it, or choose another from 'radarspeech devices'."
            ) from error


class SpeechFile:
    """A WAV file that can be read while it grows. An earlier result is replaced when the speech begins."""

    def __init__(self, path: str | Path, *, overwrite: bool = False) -> None:
        self.path, self._overwrite = output_path(path), overwrite
        if self.path.suffix.lower() != ".wav":
            raise RadarSpeechError(f"{path}: sound is written as WAV; end the name in .wav.")
        check_outputs([(self.path, kinds.SOUND)], overwrite=overwrite)

    def __str__(self) -> str:
        return str(self.path)

    @contextmanager
    def open(self, *, latency: float) -> Iterator[Write]:
        """Append what is written, as 16-bit samples."""
        append: Callable[[Array], None] | None = None

        def write(speech: Array, lag: float) -> Delivery:
            nonlocal append
            if len(speech):
                with writing(self.path):
                    append = append or stack.enter_context(self._begin())
                    append(np.round(32767 * speech.clip(-1, 1)).astype(np.int16)[None])
            return Delivery()

        with ExitStack() as stack:
            yield write

    def _begin(self) -> AbstractContextManager[Callable[[Array], None]]:
        check_outputs([(self.path, kinds.SOUND)], overwrite=self._overwrite)
        self.path.unlink(missing_ok=True)
        return growing_wav(self.path, channels=1, rate=SPEECH_RATE, width=2, comment=kinds.SOUND.tag)
