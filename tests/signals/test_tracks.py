import numpy as np
import pytest

import radarspeech as rs


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rs.PitchTrack([0, 0.01], [100, 0]), "NaN"),
        (lambda: rs.PitchTrack([0, 0], 100), "rise"),
        (lambda: rs.PitchTrack([0, 1], [1, 2, 3]), r"shape \(2,\)"),
        (lambda: rs.LipTrack([0, 1], -3, 2), "positive"),
        (lambda: rs.FormantTrack([0, 1], [500, np.nan]), "not finite"),
        (lambda: rs.FormantTrack([0, 1], [500], [0]), "ring for ever"),
        (lambda: rs.FormantTrack([0, 1], [500], voice=-20), "negative"),
        (lambda: rs.Alignment(0).apply(rs.PitchTrack([1.7e9], 100)), "from the recording's start"),
        (lambda: rs.Audio(np.zeros((100, 2)), 16000), "1-D"),
    ],
)
def test_malformed_values_are_refused(make, message):
    with pytest.raises(rs.RadarSpeechError, match=message):
        make()


def test_a_track_does_not_change_with_the_array_that_it_was_built_from():
    f0 = np.array([100.0, 110.0])
    track = rs.PitchTrack([0, 1], f0)
    f0[0] = 1
    assert track.f0[0] == 100
    with pytest.raises(ValueError, match="read-only"):
        track.f0[0] = 1


def test_pitch_is_unvoiced_beyond_its_ends_and_formants_hold():
    times = [-1, 0.5, 2]
    np.testing.assert_allclose(rs.PitchTrack([0, 1], [100, 200]).at(times).f0, [np.nan, 150, np.nan])
    np.testing.assert_allclose(
        rs.FormantTrack([0, 1], [[400], [600]]).at(times).frequencies.T, [[400, 500, 600]]
    )
