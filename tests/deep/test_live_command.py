"""``radarspeech live --commands``. The rest of the command is tested in tests/cli."""

import pytest

pytest.importorskip("torch", reason="needs the deep extra")

import radarspeech as rs
from radarspeech import deep
from radarspeech.cli.speak_live import live
from radarspeech.live import sources


@pytest.fixture(scope="module")
def commands(samples, tmp_path_factory):
    known = [deep.Segment("take01", n / 2, n / 2 + 0.4, f"go to {n}") for n in (1, 2, 3)]
    model = deep.train_commands(
        samples / "train", segments=known, classifier=deep.CommandClassifier(epochs=2), jobs=1
    )
    model.save(path := tmp_path_factory.mktemp("live") / "commands.safetensors")
    return path


@pytest.mark.parametrize("speaks", [False, True])
def test_each_utterance_is_printed_with_its_times(commands, samples, speaks, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sources, "sleep_until", lambda due: None)
    take, speech = rs.find_takes(samples / "test")[0], {}
    if speaks:
        speech = {"model": tmp_path / "speaker.npz", "output": tmp_path / "said.wav"}
        rs.save_model(speech["model"], rs.train(rs.find_takes(samples / "train")[:3], latency=0.2, jobs=1))
    live(take.radar, take.video, commands=commands, min_confidence=0.0, offset=0.0, **speech)

    ((start, end, label, confidence),) = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    pitch = rs.track_pitch(take.radar)
    first, last = pitch.times[pitch.voiced][[0, -1]]
    assert 0 <= float(start) < first + 0.1  # a live tracker may take hum for voice until it has learnt it
    assert float(end) == pytest.approx(last, abs=0.1)
    assert label in deep.CommandModel.load(commands).classifier.classes_
    assert 0 <= float(confidence) <= 1


def test_a_take_with_no_offset_and_no_speaker_model_is_refused(commands, samples):
    take = rs.find_takes(samples / "test")[0]
    with pytest.raises(rs.RadarSpeechError, match="give --offset"):
        live(take.radar, take.video, commands=commands)
