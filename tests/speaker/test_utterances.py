from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import radarspeech as rs
from radarspeech.speaker.utterances import Segmentation

LONGEST = 1000
split_utterances = Segmentation(margin=30, longest=LONGEST, shortest_voice=6)


def track(*runs):
    """Runs of frames that are silent and voiced in turn."""
    voiced = np.repeat(np.arange(len(runs)) % 2, runs)
    return rs.PitchTrack(np.arange(len(voiced)) / 100, np.where(voiced, 120, np.nan))


def test_a_pause_splits_but_a_consonant_does_not_and_a_twitch_is_ignored():
    assert split_utterances(track(100, 30, 15, 30, 100, 30, 100, 3, 100)) == [slice(70, 205), slice(245, 335)]


@given(st.lists(st.integers(6, 1500), min_size=2, max_size=9))
def test_utterances_hold_all_the_voice_once_and_are_never_too_long(runs):
    pitch = track(*runs)
    utterances = split_utterances(pitch)
    assert sum(pitch.voiced[frames].sum() for frames in utterances) == pitch.voiced.sum()
    assert all(first.stop <= second.start for first, second in pairwise(utterances))
    assert max(frames.stop - frames.start for frames in utterances) <= LONGEST
