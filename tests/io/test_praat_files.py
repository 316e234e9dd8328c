import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

import radarspeech as rs
from radarspeech.io.praat_files import write_pitch_tier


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
