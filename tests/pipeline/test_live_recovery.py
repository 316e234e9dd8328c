from itertools import pairwise

import numpy as np
import pytest

import radarspeech as rs
from radarspeech.io.video import read_frames
from radarspeech.pipeline.synthetic import babble, write_synthetic_take

RATE, LATENCY = 8000, 0.2


@pytest.fixture(scope="module")
def model(samples, tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "speaker.npz"
    rs.save_model(path, rs.train(samples / "train", latency=LATENCY, jobs=1))
    return rs.load_model(path)


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    rng = np.random.default_rng(21)
    truth, scene = babble(utterances=3, rng=rng), rs.RadarScene(rate=RATE)
    take = write_synthetic_take(tmp_path_factory.mktemp("take"), "a", truth=truth, scene=scene, rng=rng)
    pictures = [frame.picture for frame in read_frames(take.video)]
    return rs.read_capture(take.radar).samples, pictures, rs.read_audio(take.microphone)


def run(model, radar, pictures, *, block=320):
    """Return the speech, and the status after each block. A picture is left out if it is None."""
    live, speech, statuses, shown = rs.LiveRecovery(model, RATE), [], [], 0
    for start, stop in pairwise([*range(0, len(radar), block), len(radar)]):
        while shown < len(pictures) and shown / 25 < stop / RATE:
            if pictures[shown] is not None:
                speech.append(live.feed_frame(pictures[shown], shown / 25))
            shown += 1
        speech.append(live.feed_radar(radar[start:stop]))
        statuses.append(live.status)
        assert statuses[-1].delay == pytest.approx(stop / RATE - sum(map(len, speech)) / 16_000)
    return rs.Audio(np.concatenate([*speech, live.flush()]), 16_000), statuses


@pytest.fixture(scope="module")
def spoken(model, take):
    return run(model, *take[:2], block=77)


def test_speech_is_clear_on_the_radars_clock_and_never_later_than_the_latency(spoken, take):
    speech, statuses = spoken
    assert speech.duration == pytest.approx(len(take[0]) / RATE, abs=1e-4)
    assert rs.intelligibility(speech, take[2])[1] > 0.65
    assert max(status.delay for status in statuses) <= LATENCY
    assert not any(status.silenced for status in statuses if np.isfinite(status.f0))


def test_the_blocks_make_no_difference(spoken, model, take):
    np.testing.assert_allclose(run(model, *take[:2], block=5000)[0].samples, spoken[0].samples, atol=1e-8)


def test_it_carries_on_in_silence_while_the_camera_stalls(spoken, model, take):
    radar, pictures, _ = take
    speech, statuses = run(model, radar, [None if 70 <= n < 140 else p for n, p in enumerate(pictures)])
    assert spoken[0].samples[56_000:88_000].std() > 0.02
    assert not speech.samples[56_000:88_000].any()
    assert speech.samples[96_000:].std() == pytest.approx(spoken[0].samples[96_000:].std(), rel=0.2)
    assert "No mouth is seen." in {status.silenced for status in statuses}
    assert max(status.delay for status in statuses) <= LATENCY


def test_a_frozen_picture_stays_silent(spoken, model, take):
    speech, statuses = run(model, take[0][: 3 * RATE], take[1][:1] * 75)
    assert speech.samples.std() < 0.05 * spoken[0].samples.std()
    assert "The mouth is still." in {status.silenced for status in statuses}


def test_lips_of_other_speech_are_silenced_within_a_few_seconds(model, take):
    speech, statuses = run(model, take[0], take[1][30:] + take[1][:30])
    assert not speech.samples[3 * 16_000 :].any()
    assert "The lips do not go with the voice." in {status.silenced for status in statuses}


def test_a_late_camera_is_followed(spoken, model, take):
    radar, pictures, _ = take
    speech, _ = run(model, radar, pictures[:1] * 3 + pictures)
    later = [rs.Audio(one.samples[3 * 16_000 :], 16_000) for one in (speech, spoken[0])]
    assert rs.intelligibility(*later)[1] > 0.6


def test_the_same_model_recovers_files(model, samples):
    assert rs.evaluate(samples / "test", model, jobs=1).figures()["ESTOI re-aligned"] > 0.65


def test_a_model_for_files_and_an_impossible_latency_are_refused(sample_model, samples):
    with pytest.raises(rs.RadarSpeechError, match=r"--latency 0\.2"):
        rs.LiveRecovery(sample_model, RATE)
    with pytest.raises(rs.RadarSpeechError, match=r"give 0\.16 to 2 s"):
        rs.train(samples / "train", latency=0.05)
