import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import radarspeech as rs
from radarspeech.signals import frame_times
from radarspeech.vocoder.envelope import loudness, spectral_envelope


def test_white_noise_has_a_flat_envelope_of_its_own_power():
    noise = rs.Audio(np.random.default_rng(0).normal(0, 0.1, 160_000), 16_000)
    envelope = spectral_envelope(noise, rs.PitchTrack(frame_times(10), np.nan))
    np.testing.assert_allclose(np.exp(envelope).mean(axis=0), 0.01, rtol=0.15)
    assert loudness(envelope).mean() == pytest.approx(0.1, rel=0.05)


@given(st.floats(400, 750), st.floats(1100, 2100), st.floats(90, 140))
def test_analysis_finds_the_formants_that_were_spoken(f1, f2, f0):
    asked = [f1, f2, 2600, 3500, 4400, 5500, 6700]
    _, found = rs.analyze(rs.synthesize(rs.PitchTrack([0, 0.3], f0), rs.FormantTrack([0, 0.3], asked)))
    np.testing.assert_allclose(found.frequencies[15, :4], asked[:4], rtol=0.07)
    assert found.voice[15] == pytest.approx(0.1, rel=0.25)


def test_resynthesis_keeps_the_voices_of_women_and_men(recordings):
    for path in sorted(recordings.glob("throat/*.mic.flac")):
        speech = rs.read_audio(path)
        spoken = rs.resynthesize(speech)
        assert rs.intelligibility(spoken, speech)[1] > 0.72, path
        assert rs.compare_pitch(rs.praat_pitch(spoken), rs.praat_pitch(speech)).within_50_cents > 80, path


def test_silence_stays_silent():
    assert np.abs(rs.resynthesize(rs.Audio(np.zeros(8000), 44_100)).samples).max() < 1e-5
