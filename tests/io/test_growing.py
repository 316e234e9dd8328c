import shutil

import numpy as np
import pytest
import soundfile

from radarspeech.io.growing import growing_video, growing_wav
from radarspeech.io.video import read_frames


def test_a_wav_file_is_whole_after_every_block(tmp_path):
    samples = np.random.default_rng(0).integers(-(2**31), 2**31, (2, 300), dtype=np.int32)
    with growing_wav(tmp_path / "a.wav", channels=2, rate=8000) as append:
        for end in (100, 200, 300):
            append(samples[:, end - 100 : end])
            assert np.array_equal(soundfile.read(tmp_path / "a.wav", dtype="int32")[0].T, samples[:, :end])


def test_a_video_keeps_uneven_times_and_can_be_read_while_it_grows(tmp_path):
    times = np.cumsum([0, *np.random.default_rng(0).uniform(0.02, 0.08, 29)])
    with growing_video(tmp_path / "a.mp4") as append:
        for count, time in enumerate(times):
            append(time, np.full((49, 65, 3), 8 * count, np.uint8))
        shutil.copy(tmp_path / "a.mp4", tmp_path / "unfinished.mp4")
    frames = list(read_frames(tmp_path / "a.mp4"))
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-4)
    assert [frame.picture.mean() for frame in frames] == pytest.approx(8 * np.arange(30), abs=3)
    assert list(read_frames(tmp_path / "unfinished.mp4"))[-1].time > times[-1] - 0.3


def test_neither_replaces_a_file(tmp_path):
    (path := tmp_path / "a").write_text("mine")
    for writer in (growing_wav(path, channels=1, rate=8000), growing_video(path)):
        with pytest.raises(FileExistsError), writer:
            pass
    assert path.read_text() == "mine"
