import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import parselmouth
import pytest
import soundfile
from matplotlib.figure import Figure

import radarspeech as rs
from radarspeech.io import kinds, praat_files
from radarspeech.io.archives import Format
from radarspeech.io.audio import write_wav
from radarspeech.io.output import atomic_path, check_outputs
from radarspeech.io.tables import write_table
from radarspeech.io.takes import write_take_notes
from radarspeech.io.video import write_video
from radarspeech.plots.figures import save_figure

SOUND = rs.Audio(np.sin(np.arange(800.0)) / 2, 8000)
PITCH = rs.PitchTrack([0, 0.01, 0.02], [100, np.nan, 120])
FORMANTS = rs.FormantTrack([0, 0.01], [[500, 1500], [600, 1400]])
IQ = np.zeros((2, 80), np.float32)
WRITERS = {
    "sound.wav": partial(rs.write_audio, audio=SOUND),
    "capture.wav": partial(write_wav, channels=IQ, rate=8000),
    "simulated.wav": partial(write_wav, channels=IQ, rate=8000, kind=kinds.SIMULATED_CAPTURE),
    "pitch.csv": partial(rs.write_track, track=PITCH),
    "lips.csv": partial(rs.write_track, track=rs.LipTrack([0, 0.04], [40, 41], [20, 22])),
    "formants.csv": partial(rs.write_track, track=FORMANTS),
    "table.csv": partial(write_table, header=["a (b)", "c, d"], rows=[[1, 2]]),
    "a.PitchTier": partial(praat_files.write_pitch_tier, track=PITCH),
    "a.FormantGrid": partial(praat_files.write_formant_grid, track=FORMANTS),
    "a.TextGrid": partial(praat_files.write_text_grid, track=PITCH),
    "a.json": partial(write_take_notes, offset=0.5),
    "model.npz": partial(Format("speaker model", 1).write, content=[np.ones(3)]),
    "cache.npz": partial(Format("feature cache", 1).write, content=[np.ones(3)]),
    "a.html": partial(rs.write_listening_test, sounds={"a": {"b": SOUND}}),
    **{f"a.{end}": partial(save_figure, figure=Figure((1, 1))) for end in ("png", "svg", "pdf")},
    **{f"a.{end}": partial(write_video, pictures=np.zeros((2, 16, 16, 3), "u1")) for end in ("mp4", "mkv")},
}


def assert_refused(write, path):
    before = path.read_bytes()
    with pytest.raises(rs.RadarSpeechError, match=f"{re.escape(path.name)} exists.*--overwrite"):
        write(path)
    assert path.read_bytes() == before


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    for name, write in WRITERS.items():
        write(folder / name)
    return folder


@pytest.mark.parametrize("name", WRITERS)
def test_a_writer_replaces_its_own_kind_and_no_other_unless_told_to(results, tmp_path, name):
    write, path = WRITERS[name], tmp_path / name
    write(shutil.copy(results / name, path))
    for other, other_writer in WRITERS.items():
        if other != name and not (other_writer.func is write.func in (save_figure, write_video)):
            assert_refused(write, shutil.copy(results / other, path))
    path.write_text("my own notes")
    assert_refused(write, path)
    write(path, overwrite=True)
    assert path.read_bytes()[:4] == (results / name).read_bytes()[:4]


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("sound.wav", lambda path: soundfile.write(path, SOUND.samples, 8000)),
        ("simulated.wav", lambda path: soundfile.write(path, IQ.T, 8000, "FLOAT")),
        ("pitch.csv", lambda path: path.write_bytes(b"time_s,f0_hz\r\n0,100\r\n")),
        ("pitch.csv", lambda path: path.write_bytes(path.read_bytes().replace(b"\r\n", b",note\r\n"))),
        ("a.TextGrid", lambda path: path.write_text(path.read_text().replace('"U"', '"s"'))),
        ("a.TextGrid", lambda path: parselmouth.read(str(path)).save_as_short_text_file(str(path))),
        ("a.PitchTier", lambda path: parselmouth.read(str(path)).save_as_short_text_file(str(path))),
        ("a.png", lambda path: Figure((1, 1)).savefig(path)),
        ("a.pdf", lambda path: Figure((1, 1)).savefig(path)),
        ("model.npz", lambda path: np.savez(path, header=np.ones(3))),
    ],
)
def test_a_users_file_that_looks_like_a_result_is_kept(results, tmp_path, name, make):
    make(path := shutil.copy(results / name, tmp_path / name))
    assert_refused(WRITERS[name], path)


def test_results_of_the_first_release_are_known(results, tmp_path):
    assert kinds.SPEAKER_MODEL.matches(Path(__file__).parents[1] / "stored" / "format-1-paper.npz")
    assert kinds.SOUND.matches(shutil.copy(Path(__file__).parent / "first-release.wav", tmp_path / "a.wav"))
    (tmp_path / "a.html").write_text(re.sub('<meta name="generator".*', "", (results / "a.html").read_text()))
    assert kinds.LISTENING_TEST.matches(tmp_path / "a.html")
    assert not kinds.REPORT.matches(tmp_path / "a.html")


def test_the_microphone_of_a_take_is_a_recording_whoever_wrote_it(tmp_path):
    for _ in range(2):
        rs.write_audio(tmp_path / "a.mic.wav", SOUND)
    (tmp_path / "a.radar.npy").touch()
    assert_refused(WRITERS["sound.wav"], tmp_path / "a.mic.wav")


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    rs.write_audio(tmp_path / "a.wav", SOUND)
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(rs.RadarSpeechError, match="is an input"):
        check_outputs([(tmp_path / "link/a.wav", kinds.SOUND)], inputs=[tmp_path / "a.wav"], overwrite=True)


def test_what_is_no_file_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(rs.RadarSpeechError, match="name a file to write"):
            rs.write_track(path, PITCH, overwrite=True)


def test_a_failed_write_leaves_the_old_file_and_no_scrap(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(path, kinds.PITCH_TRACK, overwrite=True) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_gives_a_message_and_leaves_the_earlier_result(results, tmp_path):
    """A limit on the size of files stands in for the disk."""
    script = """if True:
        import resource, sys
        from tests.io.test_output import WRITERS, rs
        resource.setrlimit(resource.RLIMIT_FSIZE, (12, 12))
        for name, write in WRITERS.items():
            try:
                write(f"{sys.argv[1]}/{name}")
            except rs.RadarSpeechError as error:
                print(error)
    """
    folder = shutil.copytree(results, tmp_path / "full")
    command = [sys.executable, "-B", "-c", script, folder]
    result = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert result.stderr == ""
    assert result.stdout.count("Cannot write") == len(WRITERS)
    assert {p.name: p.read_bytes() for p in folder.iterdir()} == {
        p.name: p.read_bytes() for p in results.iterdir()
    }
