import numpy as np
import pytest
import soundfile

import radarspeech as rs
from radarspeech.io.output import atomic_path, refuse_overwriting, refuse_recordings


def test_a_failed_write_leaves_the_old_file_and_no_scrap(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(tmp_path / "a.csv") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "a.wav").touch()
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(rs.RadarSpeechError, match="is an input"):
        refuse_overwriting([tmp_path / "link/a.wav"], [tmp_path / "a.wav"])


def test_a_result_may_be_replaced_but_not_a_recording(tmp_path):
    rs.write_audio(tmp_path / "result.wav", rs.Audio(np.zeros(100), 8000))
    soundfile.write(tmp_path / "mine.wav", np.zeros(100), 8000)
    with pytest.raises(rs.RadarSpeechError, match=r"mine\.wav may be a recording"):
        refuse_recordings([tmp_path / "result.wav", tmp_path / "new.wav", tmp_path / "mine.wav"])
