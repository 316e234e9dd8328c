import re

import numpy as np
import parselmouth
import pytest
import soundfile

import radarspeech as rs
from tests.radar.voices import columns, microphone, sentence, simulated


@pytest.fixture
def take(tmp_path):
    soundfile.write(tmp_path / "a.radar.wav", columns(simulated(sentence(seconds=8)).capture), 8000)
    return tmp_path / "a.radar.wav"


def figure(name, result):
    return float(re.search(rf"{name} +([-+\d.]+)", result.stdout)[1])


def test_every_output_against_a_microphone_that_starts_later(cli, take, tmp_path):
    soundfile.write(tmp_path / "mic.flac", microphone(sentence(seconds=8))[round(3.2 * 8000) :], 8000)
    extras = ("--plot", "--pitch-tier", "--vibration")
    result = cli("pitch", take, "--reference", tmp_path / "mic.flac", "-o", tmp_path / "out", *extras)
    assert not result.stderr
    assert figure("offset", result) == pytest.approx(3.2, abs=0.01)
    assert figure("relative error", result) < 1
    voice = sentence(seconds=8)
    assert rs.compare_pitch(rs.read_pitch(tmp_path / "out/a.radar.csv"), voice).frames_wrong < 3
    assert parselmouth.read(str(tmp_path / "out/a.radar.PitchTier")).class_name == "PitchTier"
    vibration = rs.read_audio(tmp_path / "out/a.radar.vibration.wav")
    assert rs.compare_pitch(rs.praat_pitch(vibration), voice).within_50_cents > 95
    assert (tmp_path / "out/a.radar.pitch.png").read_bytes().startswith(b"\x89PNG")


def test_the_reference_may_be_a_video(cli, recordings, tmp_path):
    video = recordings / "grid/test/bbal7s.mp4"
    sound = rs.read_audio(video)
    late = rs.Audio(np.pad(sound.samples, (2 * sound.rate, 0)), sound.rate)
    soundfile.write(tmp_path / "a.wav", columns(rs.simulate(late, rng=0).capture), 44100)
    result = cli("pitch", tmp_path / "a.wav", "--reference", video, "-o", tmp_path)
    assert figure("offset", result) == pytest.approx(2, abs=0.01)


def test_the_reference_may_be_a_channel_of_the_capture(cli, tmp_path):
    np.save(tmp_path / "a.npy", np.c_[columns(simulated().capture), microphone(sentence())])
    options = ("--rate", 8000, "--channels", "i,q,mic", "--method", "paper")
    assert figure("relative error", cli("pitch", "a.npy", "--reference", "a.npy", *options, cwd=tmp_path)) < 3


def test_a_reference_of_other_speech_is_named(cli, take, tmp_path):
    rs.write_track(tmp_path / "other.csv", sentence(f0=170, seconds=8))
    assert "does not match" in cli("pitch", take, "--reference", "other.csv", cwd=tmp_path).stderr


def test_praat_runs_on_the_radar_with_the_settings_given(cli, take, tmp_path):
    usual, deaf = (
        cli("pitch", take, flag, "--voicing-threshold", value, "-o", tmp_path)
        for flag, value in (("--praat-on-radar", 0.45), ("--praat", 2))
    )
    assert figure("voicing errors", usual) < 8 < 50 < figure("voicing errors", deaf)


def test_one_bad_file_does_not_stop_the_others(cli, take, tmp_path):
    (tmp_path / "text.wav").write_text("not audio")
    result = cli(
        "pitch", tmp_path / "text.wav", tmp_path / "absent.wav", take, "-o", tmp_path / "out", status=1
    )
    assert "text.wav" in result.stderr
    assert "absent.wav" in result.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.radar.csv"]


@pytest.mark.parametrize("source", ["a.radar.csv", "a.radar.wav"])
def test_a_capture_saved_as_csv_is_never_written_over(cli, take, tmp_path, source):
    (tmp_path / "a.radar.csv").write_text("I,Q\n1,2\n")
    assert "a.radar.csv" in cli("pitch", source, cwd=tmp_path, status=1).stderr
    assert (tmp_path / "a.radar.csv").read_text() == "I,Q\n1,2\n"
