import csv
import shutil

import numpy as np
import pytest
import soundfile

import radarspeech as rs


def test_the_demo_leaves_speech_and_a_figure(cli, tmp_path):
    cli("demo", cwd=tmp_path)
    recovered, original = (
        rs.read_audio(tmp_path / f"radarspeech-demo/{name}.wav") for name in ("recovered", "original")
    )
    assert rs.intelligibility(recovered, original)[1] > 0.7
    assert (tmp_path / "radarspeech-demo/recovery.png").read_bytes().startswith(b"\x89PNG")


def test_train_names_what_it_left_out_and_prints_its_figures(cli, samples, tmp_path):
    folder = shutil.copytree(samples / "train", tmp_path / "takes")
    (folder / "take03.mp4").write_text("not video")
    result = cli("train", folder, "-o", tmp_path / "model", "--cache", tmp_path / "cache", "-j", 1)
    assert "Left out take03" in result.stderr
    assert "Cross-validated" in result.stdout
    assert rs.load_model(tmp_path / "model").report.takes == len(list((tmp_path / "cache").iterdir())) == 7


def test_recover_carries_on_past_a_bad_take(cli, samples, sample_model, tmp_path):
    folder = shutil.copytree(samples / "test", tmp_path / "takes")
    (folder / "take09.radar.wav").write_text("not sound")
    result = cli("recover", folder, "--model", sample_model, "-o", tmp_path / "out", status=1)
    assert "take09.radar.wav" in result.stderr
    assert "confidence" in result.stdout
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["take10.wav"]


def test_one_take_is_recovered_and_its_tracks_speak_the_same(cli, samples, sample_model, tmp_path):
    take = rs.find_takes(samples / "test")[0]
    cli("recover", take.radar, take.video, "-m", sample_model, "--tracks", "-o", tmp_path)
    cli("synthesize", "take09.pitch.csv", "take09.formants.csv", "-o", "again.wav", cwd=tmp_path)
    first, again = (rs.read_audio(tmp_path / name).samples for name in ("take09.wav", "again.wav"))
    np.testing.assert_allclose(first, again, atol=1e-3)


def test_resynthesize_may_replace_its_own_result(cli, samples, tmp_path):
    original = samples / "test/take09.mic.wav"
    shutil.copy(original, tmp_path / "a.wav")
    for _ in range(2):
        cli("resynthesize", "a.wav", cwd=tmp_path)
    assert (
        rs.intelligibility(rs.read_audio(tmp_path / "resynthesized/a.wav"), rs.read_audio(original))[1] > 0.85
    )


@pytest.mark.parametrize(
    "command",
    [
        "resynthesize take09.wav -o .",
        "recover . -m MODEL -o .",
        "train . -o take09.radar.wav",
        "train . -o take09.wav",
        "evaluate . -m MODEL -o take10.mp4",
    ],
)
def test_no_command_writes_over_a_recording(cli, samples, sample_model, tmp_path, command):
    folder = shutil.copytree(samples / "test", tmp_path / "takes")
    soundfile.write(folder / "take09.wav", np.zeros(8000), 8000)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    arguments = [sample_model if word == "MODEL" else word for word in command.split()]
    assert "choose another output" in cli(*arguments, cwd=folder, status=1).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_evaluate_writes_a_row_for_each_take(cli, samples, sample_model, tmp_path):
    assert (
        "ESTOI"
        in cli("evaluate", samples / "test", "-m", sample_model, "-o", tmp_path / "a.csv", "-j", 1).stdout
    )
    with (tmp_path / "a.csv").open() as file:
        assert [float(row["ESTOI"]) > 0.7 for row in csv.DictReader(file)] == [True, True]


def test_the_papers_experiment_is_one_command_on_a_manifest(cli, samples, tmp_path):
    rows = [
        f"{take.radar},{take.video},{'boy' if n % 2 else 'hello'}"
        for n, take in enumerate(rs.find_takes(samples / "train"))
    ]
    (tmp_path / "takes.csv").write_text("\n".join(["radar,video,item", *rows]))
    printed = cli("paper-experiment", tmp_path / "takes.csv", "-j", 1).stdout
    assert all(word in printed for word in ("boy", "hello", "F0", "F4"))
