import numpy as np
import pytest

import radarspeech as rs
from radarspeech.radar.tracker import PitchTracker
from tests.radar.voices import sentence, simulated


def run(tracker, samples, size):
    parts = [tracker.feed(samples[start : start + size]) for start in range(0, len(samples), size)]
    return rs.PitchTrack.join([part for part in (*parts, tracker.flush()) if part])


def test_the_size_of_the_blocks_makes_no_difference():
    samples = simulated().capture.samples
    whole, pieces = (run(PitchTracker(8000, step=0.7, look_ahead=0.3), samples, size) for size in (10**6, 37))
    np.testing.assert_allclose(pieces.f0, whole.f0, rtol=1e-4)


def test_steps_leave_no_seams():
    capture = simulated(sentence(seconds=10), "hum").capture
    stepped = run(PitchTracker(8000, step=1), capture.samples, 4096)
    assert rs.compare_pitch(stepped, rs.track_pitch(capture)).frames_wrong < 0.5


@pytest.mark.parametrize("condition", ["jack", "hum"])
def test_live_frames_are_right_and_under_150_ms_late(condition):
    simulation = simulated(condition=condition, rate=44100)
    tracker, parts, size = PitchTracker.live(44100), [], 128
    for end in range(size, len(simulation.capture.samples), size):
        if part := tracker.feed(simulation.capture.samples[end - size : end]):
            assert end / 44100 - part.times[0] <= tracker.latency + size / 44100 < 0.15
            parts.append(part)
    assert rs.compare_pitch(rs.PitchTrack.join([*parts, tracker.flush()]), simulation.pitch).frames_wrong < 6


def test_the_caller_may_reuse_its_buffer():
    samples = simulated().capture.samples
    tracker, buffer = PitchTracker(8000), np.empty(1000, complex)
    for block in samples.reshape(-1, 1000):
        buffer[:] = block
        tracker.feed(buffer)
    np.testing.assert_allclose(tracker.flush().f0, rs.track_pitch(rs.Capture(samples, 8000)).f0, rtol=1e-4)


def test_nothing_in_gives_nothing_out():
    tracker = PitchTracker(8000)
    assert tracker.feed(np.zeros(0)) is None
    assert tracker.flush() is None


@pytest.mark.parametrize(
    ("block", "message"),
    [(np.ones((9, 2)), "1-D"), (np.full(999, np.nan), "NaN"), (np.ones(9, complex), "real and complex")],
)
def test_bad_blocks_are_named(block, message):
    tracker = PitchTracker(8000)
    tracker.feed(np.ones(9))
    with pytest.raises(rs.RadarSpeechError, match=message):
        tracker.feed(block)


def test_a_flushed_tracker_takes_no_more():
    tracker = PitchTracker(np.float32(8000))
    tracker.feed(np.ones(999))
    assert len(tracker.flush().times) == 13
    with pytest.raises(rs.RadarSpeechError, match="make a new one"):
        tracker.feed(np.ones(999))


@pytest.mark.parametrize("hum_db", [6, 20])
def test_live_input_stays_right_while_the_hum_is_foretold(hum_db):
    simulation = simulated(sentence(seconds=6), "hum", hum_db=hum_db, rate=4000)
    track = run(PitchTracker(4000, look_ahead=0.05, step=0.04), simulation.capture.samples, 160)
    assert rs.compare_pitch(track, simulation.pitch.at(simulation.pitch.times[120:])).frames_wrong < 4
    whole = rs.track_pitch(simulation.capture).level
    assert np.std((track.level - whole)[120:]) < 0.1 * whole.max()
