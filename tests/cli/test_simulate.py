import soundfile

import radarspeech as rs
from tests.radar.voices import microphone, sentence


def test_speech_becomes_a_capture_and_only_a_simulated_one_is_replaced(cli, tmp_path):
    soundfile.write(tmp_path / "a.mic.wav", microphone(sentence()), 8000)
    cli("simulate", "a.mic.wav", "--condition", "hum", cwd=tmp_path)
    track = rs.track_pitch(tmp_path / "a.radar.wav")
    assert rs.compare_pitch(track, rs.read_pitch(tmp_path / "a.truth.csv")).frames_wrong < 5

    cli("simulate", "a.mic.wav", cwd=tmp_path)
    rs.write_capture(tmp_path / "real.wav", rs.read_capture(tmp_path / "a.radar.wav"))
    (tmp_path / "real.wav").replace(tmp_path / "a.radar.wav")
    before = (tmp_path / "a.radar.wav").read_bytes()
    assert "exists" in cli("simulate", "a.mic.wav", cwd=tmp_path, status=1).stderr
    assert (tmp_path / "a.radar.wav").read_bytes() == before
