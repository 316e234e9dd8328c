import numpy as np

import radarspeech as rs
from radarspeech.live.monitor import readings


def read(samples, rate):
    """Return each reading, with the seconds of signal that had been given when it came."""
    blocks, given = samples[: len(samples) // 441 * 441].reshape(-1, 441), 0

    def source():
        nonlocal given
        for block in blocks:
            given += len(block) / rate
            yield block

    return [(given, reading) for reading in readings(source(), rate=rate)]


def test_readings_come_within_150_ms_and_agree_with_the_file(samples):
    capture = rs.read_capture(samples / "test/take09.radar.wav")
    stream = read(capture.samples, capture.rate)
    assert max(given - reading.pitch.times[0] for given, reading in stream) <= 0.135
    live = rs.PitchTrack.join([reading.pitch for _, reading in stream])
    errors = rs.compare_pitch(rs.track_pitch(capture), live)
    assert errors.within_50_cents > 90
    assert errors.voicing_errors < 10
    assert "no voice" not in stream[-1][1].faults
    assert stream[-1][1].snr_db > 10


def test_clipping_shows_at_once_and_goes_when_it_stops():
    noise = np.random.default_rng(0).normal(0, 1e-3, 2 * 44_100)
    noise[22_050] = 1
    stream = read(noise, 44_100)
    clipped = [given for given, reading in stream if "clipping" in reading.faults]
    assert 0.5 <= clipped[0] < 0.55
    assert clipped[-1] < 1.1
    assert "no voice" in stream[-1][1].faults
    assert np.isnan(stream[-1][1].f0)


def test_a_mono_jack_is_named(samples):
    capture = rs.read_capture(samples / "test/take09.radar.wav")
    _, last = read(capture.samples.real * (1 + 1j), capture.rate)[-1]
    assert "probably mono" in last.faults["wiring"]
