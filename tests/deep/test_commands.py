from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the deep extra")

from sklearn.base import clone

import radarspeech as rs
from radarspeech.deep import NONE_OF_THESE, Command, CommandClassifier, Series, kalman_filter

LABELS = [f"{note} {way}" for note in ("high", "low") for way in ("left", "right")]


def spoken(label, rng):
    """The note is only in the sound and the way only in the motion, so neither stream is enough."""
    note, way = label.split()
    seconds = rng.uniform(0.3, 0.5)
    clock, times = np.arange(int(seconds * 2000)) / 2000, np.sort(rng.uniform(0, seconds, 30))
    sound = np.sin(2 * np.pi * {"high": 400, "low": 150}[note] * clock) + rng.normal(0, 0.3, len(clock))
    swing = {"left": -1, "right": 1}[way] * times[:, None] / seconds + rng.normal(0, 0.1, (30, 3))
    return Command(rs.Audio(sound, 2000), Series(times, swing))


def examples(seed):
    rng = np.random.default_rng(seed)
    return [spoken(label, rng) for label in LABELS * 10], LABELS * 10


@pytest.fixture(scope="module")
def classifier():
    return CommandClassifier(epochs=40).fit(*examples(0))


def test_fusion_tells_apart_what_neither_stream_can(classifier):
    assert classifier.score(*examples(1)) == 1
    assert classifier.classes_.tolist() == LABELS
    assert classifier.predict_proba(examples(1)[0]).sum(axis=1) == pytest.approx(np.ones(40))


@pytest.mark.parametrize("settings", [{"fusion": "early"}, {"spectrum": "mfcc"}])
def test_the_other_settings_learn_too(classifier, settings):
    assert clone(classifier).set_params(**settings).fit(*examples(0)).score(*examples(1)) > 0.9


@pytest.mark.parametrize(("missing", "known"), [("motion", 0), ("speech", 1)])
def test_one_stream_gives_the_half_of_the_answer_that_it_holds(classifier, missing, known):
    commands, labels = examples(1)
    answers = classifier.predict([replace(command, **{missing: None}) for command in commands])
    assert [answer.split()[known] for answer in answers] == [label.split()[known] for label in labels]


def test_doubt_and_nothing_are_none_of_these(classifier):
    strict = CommandClassifier.from_contents(classifier.contents()).set_params(min_confidence=0.8)
    whole = examples(1)[0][0]
    answers = strict.predict([whole, replace(whole, motion=None), Command()])
    assert answers.tolist() == [LABELS[0], NONE_OF_THESE, NONE_OF_THESE]


def test_a_saved_classifier_answers_the_same_alone_or_in_a_batch(classifier, tmp_path):
    classifier.save(tmp_path / "model")
    commands, loaded = examples(1)[0][:4], CommandClassifier.load(tmp_path / "model")
    alone = np.vstack([loaded.predict_proba([command]) for command in commands])
    assert alone == pytest.approx(classifier.predict_proba(commands), abs=1e-5)


def test_a_channel_that_was_idle_in_training_does_not_swamp_the_others():
    def with_idle_channel(seed, size):
        commands, labels = examples(seed)
        noise = size * np.random.default_rng(seed).normal(size=30)
        moves = [Series(one.motion.times, np.c_[one.motion.values, noise]) for one in commands]
        return [Command(motion=motion) for motion in moves], [label.split()[1] for label in labels]

    assert (
        CommandClassifier(epochs=15).fit(*with_idle_channel(0, 1e-14)).score(*with_idle_channel(1, 0.1)) == 1
    )


def test_bad_input_is_explained(classifier):
    commands, labels = examples(0)
    with pytest.raises(rs.RadarSpeechError, match="2 channels where 3"):
        classifier.predict([Command(motion=Series([0, 1], np.ones((2, 2))))])
    with pytest.raises(rs.RadarSpeechError, match="at least two labels"):
        CommandClassifier().fit(commands, ["go"] * 40)
    with pytest.raises(rs.RadarSpeechError, match="neither speech nor motion"):
        CommandClassifier().fit([Command(), *commands[1:]], labels)
    with pytest.raises(rs.RadarSpeechError, match="call fit first"):
        CommandClassifier().predict(commands)
    with pytest.raises(rs.RadarSpeechError, match="speech=Audio"):
        Command(np.zeros(100))
    for setting in CommandClassifier().get_params():
        with pytest.raises(rs.RadarSpeechError):
            CommandClassifier(**{setting: "text"}).fit(commands, labels)
    with pytest.raises(rs.RadarSpeechError, match="give a list"):
        classifier.predict(commands[0])
    with pytest.raises(rs.RadarSpeechError, match="call fit first"):
        CommandClassifier().save("never.safetensors")


def test_the_kalman_filter_follows_a_steady_speed_across_gaps_and_lowers_noise():
    rng = np.random.default_rng(0)
    times = np.sort(rng.uniform(0, 4, 2000))
    ramp = np.where((times > 2) & (times < 2.3), np.nan, 3 * times)
    filtered = kalman_filter(Series(times, np.c_[ramp, rng.normal(size=2000)]))
    assert filtered.values[20:, 0] == pytest.approx(3 * filtered.times[20:], abs=1e-3)
    assert filtered.values[:, 1].std() < 0.45


def test_the_kalman_filter_settles_to_the_solution_of_the_riccati_equation():
    from scipy.linalg import solve_discrete_are

    step, kick = 0.01, np.r_[np.zeros(200), 1]
    wander = (2 * np.pi * 10) ** 4 * step * np.array([[step**3 / 3, step**2 / 2], [step**2 / 2, step]])
    prior = solve_discrete_are(np.array([[1, 0], [step, 1]]), np.array([[1], [0]]), wander, 1)[0, 0]
    assert kalman_filter(Series(step * np.arange(201), kick)).values[-1, 0] == pytest.approx(
        prior / (prior + 1)
    )
