import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radarspeech.errors import RadarSpeechError
from radarspeech.io.video import write_video
from radarspeech.lips.features import kinetic_features
from radarspeech.lips.tracker import track_lips
from radarspeech.plots.lips import lips_figure
from radarspeech.signals import LipTrack
from tests.lips.filming import speaking


@given(gaps=st.lists(st.floats(0.001, 0.2), min_size=2, max_size=30), zoom=st.floats(0.5, 8))
def test_rates_are_per_second_whatever_the_frame_times_and_the_distance(gaps, zoom):
    times = np.cumsum(gaps)
    features = kinetic_features(
        LipTrack(times, zoom * (50 - 2 * (times - times[0])), zoom * (10 + 5 * times))
    )
    assert features[0, 0] == 1
    assert features[:, 1] == pytest.approx(0.2 + 0.1 * times)
    assert features[:, 2:] == pytest.approx(np.tile([-0.04, 0.1], (len(times), 1)))


def test_only_missing_frames_have_no_features():
    features = kinetic_features(LipTrack(np.arange(4) / 25, [40, np.nan, 40, 40], 10))
    assert np.isnan(features).sum(axis=1).tolist() == [0, 4, 0, 0]


def test_a_single_frame_is_at_rest():
    assert kinetic_features(LipTrack([0], 40, 10)).tolist() == [[1, 0.25, 0, 0]]


def test_a_track_with_no_mouth_is_refused():
    with pytest.raises(RadarSpeechError, match="no frame with a mouth"):
        kinetic_features(LipTrack([0, 1], np.nan, np.nan))


def test_the_figure_shows_the_four_features_and_shades_the_gaps():
    track = LipTrack(np.arange(6) / 10, [40, 44, np.nan, np.nan, 38, 41], [10, 14, np.nan, np.nan, 20, 12])
    sizes, rates, _ = lips_figure(track).axes
    drawn = np.column_stack([line.get_ydata() for line in [*sizes.lines, *rates.lines]])
    np.testing.assert_array_equal(drawn, kinetic_features(track))
    (gap,) = sizes.collections[0].get_paths()
    assert gap.get_extents().intervalx == pytest.approx([0.2, 0.4])


def test_a_video_serves_in_place_of_its_track_and_nothing_else_does(tmp_path):
    write_video(tmp_path / "a.mp4", speaking(5)[0])
    expected = kinetic_features(track_lips(tmp_path / "a.mp4"))
    assert kinetic_features(tmp_path / "a.mp4") == pytest.approx(expected)
    with pytest.raises(RadarSpeechError, match="track is of type ndarray"):
        kinetic_features(expected)
