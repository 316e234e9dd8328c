import csv
import re

import numpy as np
import pytest

import radarspeech as rs
from tests.live import desk

pytestmark = desk.needs_portaudio


@pytest.fixture
def take(samples):
    return rs.find_takes(samples / "test")[0]


@pytest.fixture
def env(take, tmp_path):
    return desk.plug_in_take(tmp_path, take)


def test_devices_lists_the_inputs(cli, env):
    listed = cli("devices", env=env).stdout
    assert re.search(r"default \(default\) +ALSA +\d+ +44100 +yes", listed)
    assert "headset" in listed
    assert "Sound outputs" in listed
    assert "amera" in listed


def test_monitor_writes_rows_that_agree_with_the_file(cli, env, take):
    rows = list(csv.DictReader(cli("monitor", "--seconds", 2, env=env).stdout.splitlines()))
    live = rs.PitchTrack(*([float(row[name] or "nan") for row in rows] for name in ("time_s", "f0_hz")))
    assert len(rows) == 50
    assert rs.compare_pitch(rs.track_pitch(take.radar), live).within_50_cents > 85


def test_monitor_draws_meters_and_faults_on_a_terminal(cli, take, tmp_path):
    mono = desk.radar_samples(take.radar)[:, [0, 0]]
    env = desk.plug_in(tmp_path, default=mono) | {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "60"}
    shown = cli("monitor", "--seconds", 1.3, env=env).stdout
    assert re.search(r"F0 +1\d\d Hz\nVoice +-\d+ dB  #+\.+", shown)
    assert "stereo line input." in " ".join(shown.split())


def test_an_unknown_device_gets_the_list(cli, env):
    assert "(headset, ALSA)" in cli("monitor", "--device", "nothing", env=env, status=1).stderr


def test_recover_plays_what_it_wrote(cli, env, take, sample_model, tmp_path):
    cli("recover", take.radar, take.video, "-m", sample_model, "-o", tmp_path, "--play", env=env)
    speech = rs.read_audio(tmp_path / f"{take.name}.wav").resampled(desk.RATE).samples
    played = np.fromfile(tmp_path / "played.raw", np.float32)
    lead = np.abs(played).argmax() - np.abs(speech).argmax()
    np.testing.assert_allclose(played[lead : lead + len(speech)], speech, atol=1e-6)
