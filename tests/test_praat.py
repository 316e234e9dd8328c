import numpy as np
import pytest

import radarspeech as rs


def test_a_tone_has_its_own_frequency_and_level():
    pitch = rs.praat_pitch(rs.Audio(0.2 * np.sin(2 * np.pi * 200 * np.arange(8000) / 8000), 8000))
    assert (pitch.times[50], pitch.f0[50], pitch.level[50]) == pytest.approx(
        (0.5, 200, 0.2 / np.sqrt(2)), rel=1e-3
    )


@pytest.mark.parametrize("measure", [rs.praat_pitch, rs.praat_formants])
def test_what_praat_cannot_take_gets_a_plain_message(measure):
    with pytest.raises(rs.RadarSpeechError, match="too short for Praat"):
        measure(rs.Audio(np.ones(100), 16_000))
    with pytest.raises(rs.RadarSpeechError, match="demodulate a capture first"):
        measure(rs.Capture(np.ones(8000, complex), 8000))


def buzz(f0):
    phase = 2 * np.pi * np.cumsum(f0) / 16_000
    return rs.Audio(sum(np.sin(k * phase) / k for k in range(1, 9)) / 5, 16_000)


@pytest.mark.parametrize("f0", [51, 54, 120, 470, 740, 790])
def test_any_voice_is_followed_with_no_option(f0):
    pitch = rs.praat_pitch(buzz(f0 * (1 + 0.02 * np.sin(np.arange(16_000) / 2000))))
    assert pitch.f0[5:-5] == pytest.approx(f0, rel=0.03)


def test_an_ordinary_voice_keeps_the_usual_range_and_a_given_limit_is_kept():
    voice = buzz(np.linspace(100, 280, 16_000))
    np.testing.assert_array_equal(rs.praat_pitch(voice).f0, rs.praat_pitch(voice, fmin=60, fmax=450).f0)
    assert np.nanmax(rs.praat_pitch(buzz(np.full(8000, 740)), fmax=450).f0) < 450


def test_a_setting_that_is_no_number_is_named():
    with pytest.raises(rs.RadarSpeechError, match="fmax is of type str"):
        rs.praat_pitch(buzz(np.full(8000, 100)), fmax="450")
