import builtins
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import radarspeech as rs
from radarspeech.live import devices, sound
from radarspeech.live.devices import SoundInput, find_input
from radarspeech.live.sound import SampleClock

INPUTS = [
    SoundInput(0, "Built-in Microphone", "ALSA", 1, 48_000, True),
    SoundInput(3, "USB Audio", "ALSA", 2, 44_100, False),
    SoundInput(4, "USB Audio Pro", "ALSA", 4, 96_000, False),
]


@pytest.fixture
def inputs(monkeypatch):
    monkeypatch.setattr(devices, "sound_inputs", lambda: INPUTS)


@pytest.mark.parametrize(("device", "index"), [(3, 3), ("4", 4), ("usb audio", 3), ("pro", 4)])
def test_an_input_is_found_by_number_or_name(inputs, device, index):
    assert find_input(device, channels=2).index == index


@pytest.mark.parametrize(
    ("device", "problem"), [(None, "has 1 channel"), ("usb", "names of 2 inputs"), (9, "no input 9")]
)
def test_a_refusal_lists_the_inputs_that_would_do(inputs, device, problem):
    with pytest.raises(rs.RadarSpeechError, match=rf"{problem}.*these: input 3 \(USB Audio\), input 4"):
        find_input(device, channels=2)


def test_without_portaudio_the_message_names_the_package(monkeypatch):
    def fail(name, *arguments):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *arguments)

    real_import = builtins.__import__
    monkeypatch.setattr(builtins, "__import__", fail)
    with pytest.raises(rs.RadarSpeechError, match="libportaudio2"):
        devices.sound_inputs()


@given(st.lists(st.floats(0, 0.2), min_size=30, max_size=30), st.integers(0, 29))
def test_one_prompt_block_is_enough_to_know_the_start(delays, prompt):
    clock, delays[prompt] = SampleClock(1000), 0
    for block, delay in enumerate(delays, start=1):
        assert clock.advance(10, waiting=0, now=50 + block / 100 + delay, overflowed=False) == 0
    assert clock.start == pytest.approx(50)


class StallingCard:
    """Stands in for sounddevice and the clock, since a virtual device never overflows.

    Each sample holds its own number. After 0.5 s the reader is away while 0.25 s is lost and 0.03 s queues.
    """

    PortAudioError = OSError
    read_available = 0

    def __init__(self):
        self.position = 0

    def check_input_settings(self, **_): ...
    def sleep(self, seconds): ...
    def __exit__(self, *_): ...

    def InputStream(self, **_):
        return self

    def __enter__(self):
        return self

    def monotonic(self):
        return 100 + (self.position + self.read_available) / 8000

    def read(self, size):
        overflowed = self.position == 4000
        self.position += size + 2000 * overflowed
        self.read_available = 240 * overflowed
        return np.arange(self.position - size, self.position)[:, None], overflowed


def test_samples_keep_their_places_after_an_overflow(inputs, monkeypatch):
    card, clock = StallingCard(), SampleClock(8000)
    monkeypatch.setattr(sound, "portaudio", lambda: card)
    monkeypatch.setattr(sound, "time", card)
    (samples,) = np.hstack(
        list(islice(sound.SoundCard(0, channels=1, rate=8000).blocks(clock, buffer=1), 100))
    )
    assert samples.tolist() == [*range(4000), *[0] * 2000, *range(6000, 10_000)]
    assert clock.overflows == 1


@pytest.mark.parametrize("rate", [0, 500, 1e6, np.nan])
def test_a_rate_out_of_range_is_refused(inputs, rate):
    with pytest.raises(rs.RadarSpeechError, match="give 2000 to 192000"):
        sound.SoundCard(3, channels=2, rate=rate)
