import numpy as np
import pytest
import soundfile

import radarspeech as rs
from radarspeech.radar.carrier import find_carrier
from radarspeech.radar.decimation import Decimator, decimate
from tests.radar.voices import sentence, simulated


def received(simulation, hertz, drift=0):
    """As a software radio gives it: off centre, with a line at 0 Hz and an image."""
    times = simulation.capture.times
    z = simulation.capture.samples * np.exp(2j * np.pi * (hertz + drift * times / 2) * times)
    return rs.Capture(z.real + 1.1j * (z * np.exp(0.05j)).imag + 0.2, simulation.capture.rate)


@pytest.mark.parametrize(
    ("rate", "hertz", "drift"), [(2000, 40, 0), (2000, -700, 0), (8000, 200, 20), (48000, -9000, 200)]
)
def test_a_carrier_is_followed_and_reported(rate, hertz, drift):
    simulation = simulated(condition="bench", rate=rate, sway_m=1e-3)
    capture = received(simulation, hertz, drift)
    assert rs.compare_pitch(rs.track_pitch(capture), simulation.pitch).frames_wrong < 3
    diagnosis = rs.diagnose(capture)
    assert diagnosis.carrier_offset_hz == pytest.approx(hertz, abs=3)
    assert diagnosis.gain_imbalance_db == pytest.approx(20 * np.log10(1.1), abs=0.1)
    assert diagnosis.phase_imbalance_deg == pytest.approx(np.degrees(0.05), abs=0.5)
    assert "carrier" in str(diagnosis)
    assert diagnosis.faults == {}


def test_a_file_at_a_megahertz(tmp_path):
    simulation = simulated(sentence(seconds=1), "bench", rate=1_000_000)
    received(simulation, 250e3).samples.astype("<c8").tofile(tmp_path / "a.cfile")
    assert rs.compare_pitch(rs.track_pitch(tmp_path / "a.cfile", rate=1e6), simulation.pitch).frames_wrong < 5


def test_the_size_of_the_blocks_makes_no_difference():
    capture = received(simulated(condition="bench"), 1234)
    decimator = Decimator(capture.rate, carrier_search=2)
    pieces = [*map(decimator.feed, np.array_split(capture.samples, 101)), decimator.flush()]
    np.testing.assert_allclose(np.concatenate(pieces), decimate(capture, remove_carrier=True), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "scene", [{"sway_m": 0.05}, {"sway_m": 0, "hum_db": 30}, {"passer_by_db": 70}, {"coupling_hz": 0}]
)
def test_motion_hum_and_walkers_are_left_exactly_as_they_are(scene, seed):
    capture = simulated(seed=seed, rate=4000, **scene).capture
    np.testing.assert_array_equal(decimate(capture, remove_carrier=True), decimate(capture))


def test_a_real_walker_is_no_carrier(recordings):
    iq, rate = soundfile.read(recordings / "no_speech/walk_iq.flac")
    z = iq @ [1, 1j]
    assert not any(find_carrier(z[start:], rate) for start in range(0, len(z), rate // 4))
