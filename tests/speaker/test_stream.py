import pickle
from dataclasses import fields
from itertools import pairwise

import numpy as np
import pytest

import radarspeech as rs
from radarspeech.pipeline.synthetic import babble, write_synthetic_take
from radarspeech.speaker.stream import FormantStream
from radarspeech.vocoder.synthesizer import Synthesizer


@pytest.fixture(scope="module")
def model(sample_model):
    return rs.load_model(sample_model)


@pytest.fixture(scope="module")
def whole(model, tmp_path_factory):
    rng = np.random.default_rng(11)
    truth, scene = babble(utterances=2, rng=rng), rs.RadarScene(rate=8000)
    take = write_synthetic_take(tmp_path_factory.mktemp("take"), "a", truth=truth, scene=scene, rng=rng)
    return rs.recover(take.radar, take.video, model, offset=0)


def blocks(recovery, edges, *, later=0.0):
    """Yield the lips and the radar between each two of `edges`, which are numbers of video frames."""
    for start, stop in pairwise(edges):
        lips = {field.name: getattr(recovery.lips, field.name)[start:stop] for field in fields(rs.LipTrack)}
        pitch = recovery.pitch.frames(slice(4 * start, 4 * stop))
        lips["times"] = lips["times"] + later
        yield rs.LipTrack(**lips), rs.PitchTrack(pitch.times + later, pitch.f0, pitch.level)


def streamed(model, recovery, size, **settings):
    stream, tracks, count = FormantStream(model.tract, **settings), [], len(recovery.lips.times)
    for lips, pitch in blocks(recovery, [*range(0, count, size), count]):
        stream.feed_lips(lips)
        tracks.append(stream.feed_pitch(pitch))
    return [track for track in (*tracks, stream.flush()) if track]


def difference(first, second):
    """The median, since rounding can tip the fit of a few frames to another minimum."""
    spoken = np.flatnonzero(first.voice)
    return np.median(np.abs(first.frequencies[spoken] / second.frequencies[spoken] - 1))


def test_a_long_look_ahead_gives_what_a_file_does(model, whole):
    tracks = streamed(model, whole, 10, look_ahead=4, step=0.5)
    assert len(tracks) > 2
    assert difference(rs.FormantTrack.join(tracks), whole.formants) < 0.01


def test_a_short_look_ahead_is_kept_and_still_speaks_clearly(model, whole):
    synthesizer, tracks = Synthesizer(), streamed(model, whole, 1, look_ahead=0.2, step=0.08)
    assert len(tracks[-1].times) <= 28
    speech = np.concatenate([synthesizer.feed(whole.pitch.at(track.times), track) for track in tracks])
    assert rs.intelligibility(rs.Audio(speech, 16_000), whole.speech)[1] > 0.75


def test_the_controls_do_not_depend_on_the_blocks(model, whole):
    small, large = (
        rs.FormantTrack.join(streamed(model, whole, size, look_ahead=0.3, step=0.4)) for size in (3, 47)
    )
    assert difference(small, large) < 1e-3


def test_memory_does_not_grow(model, whole):
    stream, sizes, count = FormantStream(model.tract, look_ahead=0.2, step=2), [], len(whole.lips.times)
    for repeat in range(12):
        [(lips, pitch)] = blocks(whole, [0, count], later=repeat * count / 25)
        stream.feed_lips(lips)
        stream.feed_pitch(pitch)
        sizes.append(len(pickle.dumps([part for name, part in vars(stream).items() if name != "_model"])))
    assert sizes[-1] < 1.2 * sizes[4]
