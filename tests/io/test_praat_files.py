import numpy as np
import parselmouth
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from parselmouth.praat import call

import radarspeech as rs
from radarspeech.io.praat_files import write_formant_grid, write_pitch_tier, write_text_grid


@pytest.mark.parametrize("f0", [[np.nan, 110.5, np.nan, 220.25], [np.nan] * 4])
def test_praat_opens_a_pitch_tier(tmp_path, f0):
    track = rs.PitchTrack([0, 0.01, 0.02, 0.03], f0)
    write_pitch_tier(tmp_path / "a.PitchTier", track)
    tier = parselmouth.read(str(tmp_path / "a.PitchTier"))
    points = range(1, call(tier, "Get number of points") + 1)
    assert [call(tier, "Get time from index", point) for point in points] == track.times[
        track.voiced
    ].tolist()
    assert [call(tier, "Get value at index", point) for point in points] == track.f0[track.voiced].tolist()


def test_praat_reads_back_formants_and_bandwidths(tmp_path):
    rng, times = np.random.default_rng(0), np.arange(21) / 100
    track = rs.FormantTrack(
        times, rng.uniform(0, 99, (21, 3)) + np.array([500, 1500, 2500]), rng.uniform(50, 99, (21, 3))
    )
    write_formant_grid(tmp_path / "a.FormantGrid", track)
    formant = call(parselmouth.read(str(tmp_path / "a.FormantGrid")), "To Formant", 0.005, 0.1)
    expected = track.at(formant.xs())
    for k in range(3):
        assert [formant.get_value_at_time(k + 1, t) for t in formant.xs()] == pytest.approx(
            expected.frequencies[:, k]
        )
        assert [formant.get_bandwidth_at_time(k + 1, t) for t in formant.xs()] == pytest.approx(
            expected.bandwidths[:, k]
        )


@given(st.lists(st.booleans(), min_size=1, max_size=30))
@example([True])
def test_praat_finds_each_frame_in_an_interval_of_its_voicing(tmp_path_factory, voiced):
    path = tmp_path_factory.getbasetemp() / "a.TextGrid"
    track = rs.PitchTrack(np.arange(len(voiced)) / 100, np.where(voiced, 120, np.nan))
    write_text_grid(path, track)
    grid = parselmouth.read(str(path))
    intervals = [call(grid, "Get interval at time", 1, time) for time in track.times]
    assert [call(grid, "Get label of interval", 1, k) for k in intervals] == [
        "V" if v else "U" for v in voiced
    ]
    assert call(grid, "Get number of intervals", 1) == 1 + np.diff(voiced).sum()
    assert call(grid, "Get tier name", 1) == "voicing"
