import shutil
from dataclasses import replace

import numpy as np
import pystoi
import pytest

import radarspeech as rs
from radarspeech.evaluation.experiment import figures_by_item, published_errors, split_takes
from radarspeech.io.video import write_video
from radarspeech.pipeline.synthetic import write_synthetic_take


@pytest.fixture(scope="module")
def model(sample_model):
    return rs.load_model(sample_model)


def test_the_figures_agree_with_pystoi_and_beat_a_constant_guess(samples, model):
    evaluation = rs.evaluate(samples / "test", model, jobs=1)
    score, figures = evaluation.scores[0], evaluation.figures()
    microphone = rs.read_audio(score.take.microphone).samples
    by_hand = pystoi.stoi(microphone, score.recovery.speech.samples, 16_000, extended=True)
    assert score.estoi == pytest.approx(by_hand, abs=0.05)
    assert figures["F0 error, %"] < 1.5
    assert all(figures[f"F{k} error, %"] < figures[f"F{k} constant guess, %"] / 2 for k in (1, 2, 3))


def test_a_take_with_no_microphone_is_left_out(samples, model):
    first, second = rs.find_takes(samples / "test")
    with pytest.warns(rs.RadarSpeechWarning, match="take10: There is no microphone"):
        assert len(rs.evaluate([first, replace(second, microphone=None)], model, jobs=1).scores) == 1


def test_a_letter_is_too_short_for_stoi_but_not_for_formants(samples, model):
    take = replace(rs.find_takes(samples / "test")[0], start=0.6, end=0.9)
    figures = rs.evaluate([take], model).figures()
    assert np.isnan(figures["STOI"])
    assert figures["F2 error, %"] < 15


def test_each_item_is_split_60_to_40():
    takes = [rs.Take(f"{item}{n}", "r", "v", item=item) for item in "AB" for n in range(10)]
    training, test = split_takes(takes, rng=np.random.default_rng(0))
    assert sorted(take.item for take in test) == list("AAAABBBB")
    assert {*training, *test} == set(takes)
    assert len(training) == 12


def test_the_papers_experiment_keeps_speakers_and_items_apart(samples):
    takes = rs.find_takes(samples / "train")
    takes = [replace(take, speaker=f"N{n % 2}", item="AB"[n // 4]) for n, take in enumerate(takes)]
    table = figures_by_item(rs.paper_experiment(takes, jobs=1))
    assert {item: row["takes"] for item, row in table.items()} == {"A": 2, "B": 2}
    assert all(row["F0 error, %"] < 10 for row in table.values())


def test_the_sound_is_scored_as_delivered_with_the_realigned_figure_beside_it(model, tmp_path):
    take = write_synthetic_take(tmp_path, "a", scene=rs.RadarScene(rate=8000), rng=np.random.default_rng(1))
    late = replace(take, offset=0.06)
    [score] = rs.evaluate([late], model).scores
    delivered = rs.intelligibility(rs.recover_take(late, model).speech, take.microphone)[1]
    assert score.estoi == pytest.approx(delivered, abs=0.01)
    assert score.realigned_estoi > score.estoi + 0.2


def test_a_take_that_cannot_be_recovered_counts_as_silence(samples, model, tmp_path):
    first, second = rs.find_takes(samples / "test")
    write_video(tmp_path / "dark.mp4", np.zeros((50, 120, 160, 3), np.uint8))
    with pytest.warns(rs.RadarSpeechWarning, match="take10 counts as silence: No face"):
        evaluation = rs.evaluate([first, replace(second, video=tmp_path / "dark.mp4")], model, jobs=2)
    assert evaluation.figures()["ESTOI"] == pytest.approx(evaluation.scores[0].estoi / 2)
    assert [name for name, _ in evaluation.by_take()] == ["take09", "take10"]


def test_a_take_on_which_the_tracker_did_badly_still_counts(samples, model):
    take = rs.find_takes(samples / "test")[0]
    other_voice = replace(take, microphone=samples / "test/take10.mic.wav")
    with pytest.warns(rs.RadarSpeechWarning, match="take09: It is scored all the same"):
        assert rs.evaluate([other_voice], model).figures()["ESTOI"] < 0.3


def test_a_training_take_is_known_under_any_name(samples, model, tmp_path):
    take = rs.find_takes(samples / "train")[0]
    renamed = replace(take, name="new", radar=shutil.copy(take.radar, tmp_path / "new.radar.wav"))
    with pytest.warns(rs.RadarSpeechWarning, match="new: The model was trained on this take"):
        assert "was trained on 1 of them" in str(rs.evaluate([renamed], model))


def test_the_published_errors_are_those_of_the_items_in_common():
    shared, mean = published_errors(["A", "Hello!", "zebra"])
    assert list(shared) == ["A", "Hello!"]
    assert mean[0] == pytest.approx((3.42 + 9.58) / 2)
