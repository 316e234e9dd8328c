import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import radarspeech as rs
from radarspeech.pipeline.synthetic import babble
from radarspeech.signals import frame_times


def on_radar_clock(pitch, offset, drift=0):
    times = frame_times(pitch.times[-1] + offset)
    seen = pitch.at((times - offset) / (1 + drift))
    return rs.PitchTrack(times, seen.f0, seen.level)


def voice(utterances, seed=0):
    return babble(utterances=utterances, rng=np.random.default_rng(seed)).pitch


@given(st.floats(-29.9, 29.9))
def test_an_offset_is_found_to_30_seconds_either_way(offset):
    pitch = voice(22)
    found = rs.align_pitch(on_radar_clock(pitch, offset), pitch)
    assert found.radar_time(45) == pytest.approx(45 + offset, abs=0.006)
    assert found.confidence > 0.4


@pytest.mark.parametrize("drift", [-100e-6, 0, 100e-6])
def test_drift_is_found_on_a_long_take(drift):
    pitch = voice(400)
    found = rs.align_pitch(on_radar_clock(pitch, 7.5, drift), pitch)
    assert (found.offset, found.drift * 1e3) == pytest.approx((7.5, drift * 1e3), abs=0.01)


def test_different_speech_gives_no_confidence():
    assert rs.align_pitch(voice(5, seed=1), voice(5, seed=2)).confidence < 0.1


def test_silence_cannot_be_lined_up():
    with pytest.raises(rs.RadarSpeechError, match="No voice was found in the radar"):
        rs.align_pitch(rs.PitchTrack([0, 1], np.nan), voice(1))
