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
