from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the deep extra")

import torch

import radarspeech as rs
from radarspeech.deep import MultimodalModel, Schedule, Series, Trial, degrade, fit_multimodal, linear_probe
from radarspeech.deep.multimodal.loss import hybrid_loss, jump_loss, mid_range_loss
from radarspeech.deep.multimodal.noise import add_babble
from radarspeech.deep.multimodal.protocol import leave_two_out
from radarspeech.deep.multimodal.streams import Stream
from radarspeech.deep.multimodal.system import MEL

QUICK = {"window": 0.6, "schedule": Schedule(30, learning_rate=5e-3)}
NOTES = {"low": (150, 700), "middle": (250, 1500), "high": (400, 3000)}


def hummed(content, rng, speaker=""):
    """A tone that a vibrometer hears an echo of, while a glove's reading says which it is."""
    felt, heard = NOTES[content]
    start = rng.uniform(0.05, 0.2)

    def tone(hz, rate):
        times = np.arange(round(0.6 * rate)) / rate
        on = (times > start) & (times < start + 0.3)
        return rs.Audio(on * np.sin(2 * np.pi * hz * times) + rng.normal(0, 0.01, len(times)), rate)

    glove = Series(np.arange(18) / 30, rng.normal(felt / 100, 0.2, (18, 2)))
    return Trial(
        {"laser": tone(felt, 1470), "glove": glove}, tone(heard, 16_000), speaker=speaker, content=content
    )


@pytest.fixture(scope="module")
def trials():
    rng = np.random.default_rng(0)
    return [hummed(content, rng) for _ in range(13) for content in NOTES]


def spectral_error(model, trials):
    truths = [MEL.log_mel(trial.audio.normalized())[:24] for trial in trials]
    return np.mean((np.array([model.layers(trial.streams).log_mel[:24] for trial in trials]) - truths) ** 2)


def test_two_stages_recover_the_tone_and_beat_shuffled_inputs(trials, tmp_path):
    training, test = trials[:30], trials[30:]
    fit_multimodal(training, **QUICK).save(tmp_path / "model")
    model = MultimodalModel.load(tmp_path / "model")
    for trial in test:
        speech = model.recover(trial.streams)
        assert speech.duration == pytest.approx(0.6)
        peak = np.abs(np.fft.rfft(speech.samples)).argmax() / speech.duration
        assert peak == pytest.approx(NOTES[trial.content][1], rel=0.06)
    order = np.random.default_rng(0).permutation(30)
    shuffled = [replace(trial, streams=training[n].streams) for trial, n in zip(training, order, strict=True)]
    assert spectral_error(model, test) < 0.6 * spectral_error(fit_multimodal(shuffled, **QUICK), test)
    probes = linear_probe(model, training=training, test=test)
    assert (probes["encoders"].confusion == 3 * np.eye(3)).all()
    assert probes["BiLSTM"].accuracy == 100


@pytest.mark.parametrize("pretrain", [True, False])
def test_the_spectrogram_teaches_the_encoders_only_end_to_end(trials, pretrain):
    swapped = [replace(trial, audio=trials[0].audio) for trial in trials]
    first, second = (
        fit_multimodal(own, streams=["glove"], pretrain=pretrain, window=0.6, schedule=Schedule(1)).weights
        for own in (trials, swapped)
    )
    same = {name.split(".")[0] for name in first if (first[name] == second[name]).all()}
    assert same == ({"encoders"} if pretrain else set())
    assert {name.split(".")[0] for name in first} == {"encoders", "lstm", "dense"}


def test_the_content_embedding_gives_the_answer_away(trials):
    blind = [replace(trial, streams=trials[0].streams) for trial in trials]
    model = fit_multimodal(blind, streams=["glove"], pretrain=False, content_embedding=True, **QUICK)
    bands = [model.layers(trials[0].streams, content=content).log_mel[12].argmax() for content in NOTES]
    assert bands == pytest.approx([MEL.log_mel(trial.audio)[12].argmax() for trial in trials[:3]], abs=1)
    with pytest.raises(rs.RadarSpeechError, match="give a content"):
        model.recover(trials[0].streams)


def test_each_stream_is_normalised_as_the_paper_says():
    rng, times = np.random.default_rng(0), np.arange(240) / 40
    training = [
        {
            "laser": rs.Audio(rng.normal(5, 2, 12_000), 2000),
            "landmarks": Series(times, rng.normal([1, 100], [1, 10], (240, 2))),
            "uwb1": Series(times, rng.normal(gain, gain, (240, 4))),
        }
        for gain in (1, 50) * 10
    ]
    laser, landmarks, uwb = (Stream.fit(name, training=training, normalization=None) for name in training[0])
    unseen = {
        "laser": rs.Audio(np.full(2000, 9.0), 2000),
        "landmarks": Series(times, np.full((240, 2), [3, 90])),
        "uwb1": Series(times, rng.normal(900, 300, (240, 4))),
    }
    assert laser.on_grid(unseen, frames=240)[[0, -1], 0] == pytest.approx([2, 0], abs=0.02)
    assert landmarks.on_grid(unseen, frames=240)[-1] == pytest.approx([2, -1], abs=0.08)
    maps = uwb.on_grid(unseen, frames=240)
    assert (maps.shape, maps.mean(), maps.std()) == ((240, 4), pytest.approx(0, abs=1e-3), pytest.approx(1))


def test_bad_trials_are_refused(trials):
    with pytest.raises(rs.RadarSpeechError, match="called 'uwb1'; it has laser, glove"):
        fit_multimodal(trials, streams=["uwb1"])
    with pytest.raises(rs.RadarSpeechError, match="no content"):
        fit_multimodal([replace(trials[0], content="")])


def test_an_option_that_can_have_no_effect_is_pointed_out(trials):
    with pytest.raises(rs.RadarSpeechError, match="normalization names 'uwb1'"):
        fit_multimodal(trials, normalization={"uwb1": "global"})
    model = fit_multimodal(trials[:2], pretrain=False, **QUICK | {"schedule": Schedule(1)})
    with pytest.warns(rs.RadarSpeechWarning, match="no content embedding"):
        model.layers(trials[0].streams, content="low")


def test_the_results_are_written_under_either_name():
    from radarspeech.deep import write_report, write_results

    assert write_report is write_results


def test_the_loss_against_values_worked_out_by_hand():
    flat = torch.zeros(1, 2, 3)
    weights = [float(mid_range_loss(flat + error, flat)) / error**2 for error in (0.05, 0.5, 5)]
    assert weights == pytest.approx([1 / 5.05**2, 1, 1 / 5.05**2], rel=1e-3)
    assert float(hybrid_loss(flat + 0.5, flat)) == pytest.approx(0.6 * 0.25 + 0.3 * 0.25, rel=1e-3)
    step = torch.tensor([[[0.0], [10.0]]])
    assert float(jump_loss(step + 3, step)) == 0
    assert float(jump_loss(0 * step, step)) == pytest.approx(100, rel=1e-2)
    assert float(jump_loss(-step, step)) == pytest.approx(2 * 400, rel=1e-2)


@pytest.mark.parametrize(("calibrate", "tested"), [(False, 10), (True, 7)])
def test_each_speaker_is_left_out_once(trials, calibrate, tested):
    everyone = [replace(trial, speaker=speaker) for speaker in "abcde" for trial in trials[:30]]
    folds = leave_two_out(everyone, calibrate=calibrate, rng=np.random.default_rng(0))
    assert [sorted({trial.speaker for trial in test}) for _, test in folds] == [["a", "b"], ["c", "d"], ["e"]]
    for training, test in folds:
        assert set(training) ^ set(test) == set(everyone)
        assert set(np.unique([trial.speaker + trial.content for trial in test], return_counts=True)[1]) == {
            tested
        }


def test_babble_has_its_snr_and_the_baseline_masks_the_speech(samples):
    speech, *others = (rs.read_audio(path) for path in sorted(samples.glob("train/*.mic.wav")))
    noise = add_babble(speech, others=others, snr=-8, rng=np.random.default_rng(0)).samples - speech.samples
    assert 20 * np.log10(speech.samples.std() / noise.std()) == pytest.approx(-8, abs=0.1)
    masked, mild = (degrade(speech, others=others, snr=snr, rng=np.random.default_rng(0)) for snr in (-8, 30))
    assert rs.intelligibility(masked, speech)[1] < rs.intelligibility(mild, speech)[1] - 0.15
