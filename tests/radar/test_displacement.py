import numpy as np
import pytest

import radarspeech as rs
from radarspeech.radar.displacement import measure_displacement
from tests.radar.voices import sentence, simulated


@pytest.mark.parametrize("carrier", [24e9, 60e9])
def test_metres_are_right_despite_imbalance_and_clutter(carrier):
    simulation = simulated(coupling_hz=0, sway_m=3e-3, carrier_hz=carrier, phase_imbalance_deg=-12, snr_db=30)
    measured = measure_displacement(simulation.capture, carrier_hz=carrier)
    assert np.std(measured.samples - simulation.displacement.samples[::2]) < 2e-6


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sway", [2e-4, 2e-3, 8e-3])
@pytest.mark.parametrize("corner", [0.5, 10])
def test_an_ac_coupled_capture_is_refused(corner, sway, seed):
    with pytest.raises(rs.RadarSpeechError, match="AC-coupled"):
        measure_displacement(
            simulated(sentence(seconds=5), coupling_hz=corner, sway_m=sway, seed=seed).capture
        )


def test_too_short_an_arc_is_refused():
    with pytest.raises(rs.RadarSpeechError, match=r"move by 3\.1 mm"):
        measure_displacement(simulated(condition="bench").capture)


def test_one_channel_is_refused():
    with pytest.raises(rs.RadarSpeechError, match="both I and Q"):
        measure_displacement(simulated(channels=1).capture)
