import wave

import numpy as np
import pytest

import radarspeech as rs
from radarspeech.live import devices
from radarspeech.live.devices import SoundOutput, find_output
from radarspeech.live.outputs import SpeechFile

SPEECH = 0.5 * np.sin(np.arange(1601) / 10)


def speak(file, *parts):
    with file.open(latency=0.2) as write:
        for part in parts:
            write(part, 0.2)


def test_the_file_can_be_read_while_it_grows(tmp_path):
    with SpeechFile(path := tmp_path / "new" / "said.wav").open(latency=0.2) as write:
        for count in (1, 2):
            write(SPEECH, 0.2)
            np.testing.assert_allclose(rs.read_audio(path).samples, np.tile(SPEECH, count), atol=1e-4)
            with wave.open(str(path)) as file:
                assert file.getparams()[:4] == (1, 2, 16_000, count * len(SPEECH))


def test_an_earlier_result_is_replaced_but_not_by_a_run_that_never_began(tmp_path):
    speak(SpeechFile(path := tmp_path / "said.wav"), SPEECH, SPEECH)
    speak(SpeechFile(path), np.zeros(0))
    assert len(rs.read_audio(path).samples) == 2 * len(SPEECH)
    speak(SpeechFile(path), SPEECH)
    assert len(rs.read_audio(path).samples) == len(SPEECH)


def test_another_file_is_kept_even_if_it_appears_during_the_warm_up(tmp_path):
    file = SpeechFile(path := tmp_path / "said.wav")
    path.write_text("mine")
    for attempt in (lambda: speak(file, SPEECH), lambda: SpeechFile(path)):
        with pytest.raises(rs.RadarSpeechError, match="--overwrite"):
            attempt()
    assert path.read_text() == "mine"
    speak(SpeechFile(path, overwrite=True), SPEECH)
    assert len(rs.read_audio(path).samples) == len(SPEECH)


def test_an_output_is_found_by_number_or_name(monkeypatch):
    names = ["Speakers", "CABLE Input", "CABLE-B Input"]
    outputs = [SoundOutput(n, name, "MME", 2, 48_000, not n) for n, name in enumerate(names)]
    monkeypatch.setattr(devices, "sound_outputs", lambda: outputs)
    assert [find_output(device).index for device in (None, "2", "cable in")] == [0, 2, 1]
    with pytest.raises(rs.RadarSpeechError, match=r"names of 2 outputs.*output 0 \(Speakers, MME\)"):
        find_output("cable")
    outputs.clear()
    with pytest.raises(rs.RadarSpeechError, match="write a file with -o"):
        find_output(None)
