"""Every command follows the output rule. The program runs in this process, which is quicker."""

import shutil

import pytest
import typer

import radarspeech as rs
from radarspeech.cli import app

TAKE = "takes/take09"
WRITES = {
    f"pitch {TAKE}.radar.wav -o out --vibration --pitch-tier --text-grid --plot --cycles": 6,
    f"lips {TAKE}.mp4 -o out --overlay --plot": 3,
    f"recover {TAKE}.radar.wav {TAKE}.mp4 -m model -o out --tracks --praat": 7,
    "evaluate one.csv -m model -o out/a.csv --listening-test out/a.html": 2,
    f"resynthesize {TAKE}.mic.wav -o out": 1,
    f"simulate {TAKE}.mic.wav -o out": 2,
    f"diagnose {TAKE}.radar.wav --plot out/a.svg": 1,
    "mos ratings.csv -o out/a.csv --plot out/a.pdf": 2,
}


def run(command):
    assert not app(command.split(), standalone_mode=False)


@pytest.mark.parametrize("command", WRITES, ids=lambda command: command.split()[0])
def test_a_users_file_stops_the_work_until_overwrite_is_given(
    samples, sample_model, tmp_path, monkeypatch, command
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(samples / "test", "takes")
    shutil.copy(sample_model, "model")
    (tmp_path / "one.csv").write_text(f"radar,video,microphone\n{TAKE}.radar.wav,{TAKE}.mp4,{TAKE}.mic.wav\n")
    (tmp_path / "ratings.csv").write_text("listener,take,condition,score\na,t,x,3\nb,t,x,4\n")
    run(command)
    written = [path.rename(tmp_path / path.name) for path in list((tmp_path / "out").iterdir())]
    assert len(written) == WRITES[command]

    for result in written:
        (mine := tmp_path / "out" / result.name).write_text("mine")
        with pytest.raises(rs.RadarSpeechError, match=f"{mine.name} exists"):
            run(command)
        assert [path.read_text() for path in mine.parent.iterdir()] == ["mine"]
        mine.unlink()

    for result in written:
        (tmp_path / "out" / result.name).write_text("mine")
    run(f"{command} --overwrite")
    assert all(path.stat().st_size > len("mine") for path in (tmp_path / "out").iterdir())
    run(command)


def test_every_command_that_writes_has_the_option():
    def lacking(command):
        if members := getattr(command, "commands", None):
            return {name for member in members.values() for name in lacking(member)}
        return set() if "overwrite" in [option.name for option in command.params] else {command.name}

    assert lacking(typer.main.get_command(app)) <= {"devices", "monitor", "record", "live"}
