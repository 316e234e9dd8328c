"""Finding sound cards, and playing through one. PortAudio is loaded on first use."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.io.audio import read_audio
from radarspeech.signals import Audio

Device = int | str | None
"""A number or a part of a name from `sound_inputs` or `sound_outputs`; None is the system's default."""


@dataclass(frozen=True)
class SoundDevice:
    """A device as PortAudio reports it. `rate` is its default, in samples per second."""

    index: int
    name: str
    host: str
    channels: int
    rate: float
    is_default: bool
    on_default_host: bool = True


class SoundInput(SoundDevice):
    """A device that records."""

    @property
    def carries_iq(self) -> bool:
        """Whether it has two channels. A mono jack may claim two, which `diagnose` finds out."""
        return self.channels >= 2

    def __str__(self) -> str:
        return f"input {self.index} ({self.name}, {self.host})"


class SoundOutput(SoundDevice):
    """A device that plays: a loudspeaker, or the near end of a virtual microphone."""

    def __str__(self) -> str:
        return f"output {self.index} ({self.name}, {self.host})"


_Kind = TypeVar("_Kind", bound=SoundDevice)


def portaudio() -> Any:
    """Return the sounddevice module."""
    try:
        import sounddevice
    except OSError as error:
        raise RadarSpeechError(
            "Recording and playing need PortAudio; on Debian or Ubuntu, run 'apt install libportaudio2'."
        ) from error
    return sounddevice


def sound_inputs() -> list[SoundInput]:
    """List every device that can record. Windows lists each once for each of its host APIs.

    Returns
    -------
    list of SoundInput
        Each has its ``index``, ``name``, ``host``, number of ``channels``, and default ``rate`` in hertz.

    Examples
    --------
    This needs PortAudio.

    >>> [each.name for each in rs.sound_inputs() if each.carries_iq]  # doctest: +SKIP
    ['USB Audio']
    """
    return _listed(SoundInput, "input")


def sound_outputs() -> list[SoundOutput]:
    """List every device that can play."""
    return _listed(SoundOutput, "output")


def find_input(device: Device, *, channels: int) -> SoundInput:
    """Return the one input that `device` names, which must have at least so many channels."""
    inputs = sound_inputs()
    matches = _matches(device, inputs)
    if len(matches) == 1 and matches[0].channels >= channels:
        return matches[0]

    if len(matches) > 1:
        problem = f"{device!r} is in the names of {len(matches)} inputs"
    elif matches:
        problem = f"Sound {matches[0]} has {matches[0].channels} channel(s), and {channels} are needed"
    else:
        problem = "There is no default sound input" if device is None else f"There is no input {device!r}"
    if suitable := [str(each) for each in inputs if each.channels >= channels]:
        raise RadarSpeechError(f"{problem}; give the number of one of these: {', '.join(suitable)}.")
    one_channel = ", or use one radar channel with --channels i" if inputs else ""
    raise RadarSpeechError(f"{problem}; plug in a sound card with a stereo line input{one_channel}.")


def find_output(device: Device) -> SoundOutput:
    """Return the one output that `device` names."""
    outputs = sound_outputs()
    matches = _matches(device, outputs)
    if len(matches) == 1:
        return matches[0]

    if matches:
        problem = f"{device!r} is in the names of {len(matches)} outputs"
    else:
        problem = "There is no default sound output" if device is None else f"There is no output {device!r}"
    if outputs:
        raise RadarSpeechError(f"{problem}; give --to one of these: {', '.join(map(str, outputs))}.")
    raise RadarSpeechError(f"{problem}; plug in a loudspeaker, or write a file with -o.")


def play(audio: Audio | str | Path) -> None:
    """Play sound on the default output, and return when it has ended.

    Parameters
    ----------
    audio : Audio, str or Path
        The sound, or a file for `read_audio`. Full scale is 1.

    Examples
    --------
    This needs a loudspeaker.

    >>> rs.play("data_samples/test/take09.mic.wav")  # doctest: +SKIP
    """
    require_type("audio", audio, Audio, str, PathLike)
    audio = audio if isinstance(audio, Audio) else read_audio(audio)
    library = portaudio()
    try:
        # Many outputs refuse every rate but their own.
        audio = audio.resampled(library.query_devices(kind="output")["default_samplerate"])
        library.play(audio.samples, audio.rate, blocking=True)
    except library.PortAudioError as error:
        raise RadarSpeechError(
            f"Cannot play sound ({error}); choose an output in the system's sound settings."
        ) from error


def _listed(kind: type[_Kind], direction: str) -> list[_Kind]:
    library = portaudio()
    return [
        kind(
            device["index"],
            device["name"],
            library.query_hostapis(device["hostapi"])["name"],
            device[f"max_{direction}_channels"],
            device["default_samplerate"],
            device["index"] == library.default.device[direction],
            device["hostapi"] == library.default.hostapi,
        )
        for device in library.query_devices()
        if device[f"max_{direction}_channels"]
    ]


def _matches(device: Device, devices: list[_Kind]) -> list[_Kind]:
    if device is None:
        return [each for each in devices if each.is_default]
    wanted = str(device).casefold()
    if wanted.isdecimal():
        return [each for each in devices if each.index == int(wanted)]
    exact = [each for each in devices if each.name.casefold() == wanted]
    named = exact or [each for each in devices if wanted in each.name.casefold()]
    # Windows lists each device once for each host API.
    return [each for each in named if each.on_default_host] or named
