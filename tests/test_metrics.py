from dataclasses import astuple

import numpy as np
import pytest

import radarspeech as rs

TIMES = np.arange(8) / 100
REFERENCE = rs.PitchTrack(TIMES, [100] * 5 + [np.nan] * 3)


def test_each_figure_against_a_count_by_frame():
    errors = rs.compare_pitch(
        rs.PitchTrack(TIMES, [100, 98, 110, 200, np.nan, 150, np.nan, np.nan]), REFERENCE
    )
    assert astuple(errors) == pytest.approx(
        (28, 25, 25, 40, 50, 37.5, np.std(1200 * np.log2([1, 0.98, 1.1])))
    )
    assert (errors.gpe, errors.vde, errors.ffe) == (25, 25, 37.5)
    assert "frames wrong     50.00 %" in str(errors)


def test_a_track_may_be_a_file(tmp_path):
    rs.write_track(tmp_path / "a.csv", REFERENCE)
    assert rs.compare_pitch(tmp_path / "a.csv", str(tmp_path / "a.csv")).within_50_cents == 100


def test_the_estimate_is_read_at_the_times_of_the_reference():
    ramp = rs.PitchTrack([0, 1], [100, 200])
    assert rs.compare_pitch(ramp, ramp.at(TIMES)).relative_error == pytest.approx(0)


@pytest.mark.filterwarnings("error")
def test_with_no_voiced_frame_in_common_there_is_no_f0_error():
    errors = rs.compare_pitch(rs.PitchTrack(TIMES, np.nan), REFERENCE)
    assert np.isnan(errors.relative_error)
    assert errors.frames_wrong == 62.5
