import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.lips_accuracy import track_pictures
from radarspeech.io.video import read_frames
from radarspeech.lips.tracker import LipTracker
from tests.lips.filming import speaking

PICTURES = speaking()[0]


def joined(parts, name):
    return np.concatenate([getattr(part, name) for part in parts if part])


@settings(max_examples=10, deadline=None)
@given(batch=st.integers(1, 9), lost=st.lists(st.booleans(), min_size=1, max_size=20))
def test_feed_gives_every_frame_once_within_a_batch_and_as_add_does(batch, lost):
    pictures = [None if gone else picture for gone, picture in zip(lost, PICTURES, strict=False)]
    tracker, parts = LipTracker(batch=batch), []
    for index, picture in enumerate(pictures):
        parts.append(tracker.feed(picture, time=index / 25))
        assert sum(len(part.times) for part in parts if part) >= index + 1 - batch
    parts.append(tracker.flush())
    assert tracker.flush() is None
    whole = track_pictures(pictures, batch=batch)
    for name in "times", "width", "center", "confidence", "crops":
        np.testing.assert_array_equal(joined(parts, name), getattr(whole, name))


def test_live_lips_are_nearly_those_of_the_file(recordings):
    pictures = [frame.picture for frame in read_frames(recordings / "faces/s1_lwae9s.mp4")]
    live, whole = track_pictures(pictures, batch=1), track_pictures(pictures)
    assert live.height == pytest.approx(whole.height, abs=1)
    assert np.abs(live.crops.astype(int) - whole.crops).mean() < 3


def test_a_live_tracker_does_not_grow():
    tracker, held = LipTracker.live(), []
    for index in range(151):
        if index == 25:
            tracemalloc.start()
        tracker.feed(PICTURES[index % 25], time=index / 25)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[150] - held[50] < 100_000  # a hundred crops are 576,000 bytes


def test_a_camera_may_fill_the_same_array_again():
    tracker, frame = LipTracker(), PICTURES[0].copy()
    for index, picture in enumerate(PICTURES[:8]):
        frame[:] = picture
        tracker.add(frame, time=index / 25)
    np.testing.assert_array_equal(tracker.track().crops, track_pictures(PICTURES[:8]).crops)
