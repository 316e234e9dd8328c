import numpy as np
import pytest

import radarspeech as rs


def test_two_real_arrays_are_one_complex_one():
    capture = rs.Capture.from_iq(np.int16([1, 2]), np.int16([3, 4]), 8000)
    assert capture.is_quadrature
    assert capture.samples.tolist() == [1 + 3j, 2 + 4j]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rs.Capture(np.ones((9, 2)), 8000), "from_iq"),
        (lambda: rs.Capture(np.array([1, np.nan]), 8000), "NaN"),
        (lambda: rs.Capture(np.ones(9), 44.1), "at least 1000 Hz"),
        (lambda: rs.Capture.from_iq(np.ones(9), np.ones(8), 8000), "one length"),
        (lambda: rs.Audio(np.ones(9) * 1j, 8000), "use Capture"),
        (lambda: rs.PitchTrack([0, 1], [100, 0]), "NaN"),
    ],
)
def test_bad_arrays_are_named(call, message):
    with pytest.raises(rs.RadarSpeechError, match=message):
        call()
