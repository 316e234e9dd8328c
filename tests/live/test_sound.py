import builtins
import re
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import radarspeech as rs
from radarspeech.live import clocks, devices, sound
from radarspeech.live.clocks import SampleClock
from radarspeech.live.devices import SoundInput, find_input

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
    with pytest.raises(rs.RadarSpeechError, match=rf"{problem}.*these: input 3 \(USB Audio, ALSA\), input 4"):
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
        clock.advance(10, now=50 + block / 100 + delay)
    assert clock.start == pytest.approx(50)


class Card:
    """Stands in for sounddevice and the clock. Like WDM-KS it has no blocking read.

    Each sample holds its own number, and as in PortAudio the callback's array is used again.
    """

    PortAudioError = OSError
    position, now = 0, 100

    def check_input_settings(self, **_): ...
    def sleep(self, seconds): ...

    def perf_counter(self):
        return self.now

    def InputStream(self, *, callback, **_):
        self.callback, self.array = callback, np.zeros((80, 1), np.int32)
        return nullcontext()

    def deliver(self, blocks, *, lost=0, queued=0):
        """Call back as time passes, after a stall in which samples were lost and more were queued."""
        self.position += lost
        self.now = 100 + (self.position + queued) / 8000
        for block in range(blocks):
            self.array[:, 0] = self.position + np.arange(80)
            self.position += 80
            self.now = max(self.now, 100 + self.position / 8000)
            self.callback(self.array, 80, None, SimpleNamespace(input_overflow=bool(lost and not block)))


@pytest.fixture
def stream(inputs, monkeypatch):
    card, clock = Card(), SampleClock(8000)
    monkeypatch.setattr(sound, "portaudio", lambda: card)
    monkeypatch.setattr(sound, "time", card)
    monkeypatch.setattr(clocks, "time", card)
    monkeypatch.setattr(sound, "PATIENCE", 0.01)
    with sound.SoundCard(0, channels=1, rate=8000).stream(clock, latency=0.1) as blocks:
        yield card, clock, lambda count: np.hstack(list(islice(blocks, count)))[0].tolist()


def test_samples_keep_their_places_after_an_overflow(stream):
    card, clock, read = stream
    card.deliver(50)
    card.deliver(50, lost=2000, queued=560)
    assert read(100) == [*range(4000), *[0] * 2000, *range(6000, 10_000)]
    assert clock.overflows == 1


def test_a_long_gap_comes_in_pieces(stream):
    card, _, read = stream
    card.deliver(50)
    card.deliver(20, lost=8000 * 3600)
    assert read(53) == [*range(4000), *[0] * 24_000]


def test_samples_keep_their_places_after_the_reader_fell_behind(stream):
    card, clock, read = stream
    card.deliver(250)
    assert read(200) == [*range(16_000)]
    card.deliver(20)
    assert read(20) == [*[0] * 4000, *range(20_000, 21_600)]
    assert clock.overflows == 1


def test_a_card_that_falls_silent_is_named(stream):
    card, _, read = stream
    card.deliver(3)
    with pytest.raises(rs.RadarSpeechError, match=r"Built-in.*check its cable"):
        read(4)


def test_a_name_means_the_input_on_the_default_host(monkeypatch):
    hosts = ["MME", "Windows DirectSound", "Windows WASAPI"]
    listed = [("Line (USB Audio)", 1), ("Line (USB Audio)", 0), ("Line (USB Audio)", 2), ("Loopback", 2)]
    library = SimpleNamespace(
        default=SimpleNamespace(device={"input": 1}, hostapi=0),
        query_hostapis=lambda host: {"name": hosts[host]},
        query_devices=lambda: [
            {"index": n, "name": name, "hostapi": host, "max_input_channels": 2, "default_samplerate": 48e3}
            for n, (name, host) in enumerate(listed)
        ],
    )
    monkeypatch.setattr(devices, "portaudio", lambda: library)
    assert [find_input(name, channels=2).host for name in ("USB", "loop", 0)] == [hosts[n] for n in (0, 2, 1)]


def test_no_coarse_clock_times_a_recording():
    """On Windows before Python 3.13, `time.monotonic` ticks every 15.6 ms."""
    sources = Path(sound.__file__).parent.glob("*.py")
    assert [path.name for path in sources if re.search(r"time\.(monotonic|time)\(", path.read_text())] == []


@pytest.mark.parametrize("rate", [0, 500, 1e6, np.nan])
def test_a_rate_out_of_range_is_refused(inputs, rate):
    with pytest.raises(rs.RadarSpeechError, match="give 2000 to 192000"):
        sound.SoundCard(3, channels=2, rate=rate)
