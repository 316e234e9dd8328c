import numpy as np
import pytest
import scipy.io

import radarspeech as rs
from tests.radar.voices import sentence, simulated

LOSSES = {"long": lambda t: (t > 2.2) & (t < 4.2), "brief": lambda t: (t > 2) & (t % 1 > 0.9)}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("condition", "carrier"), [("jack", 0), ("hum", 0), ("moving", 0), ("bench", 130)])
def test_a_gap_is_unvoiced_and_the_rest_is_right(tmp_path, condition, carrier, loss):
    simulation = simulated(sentence(seconds=7), condition, rate=2000)
    times, truth = simulation.capture.times, simulation.pitch
    kept, iq = ~LOSSES[loss](times), simulation.capture.samples * np.exp(2j * np.pi * carrier * times)
    scipy.io.savemat(tmp_path / "a.mat", {"t": times[kept], "iq": iq[kept]})
    with pytest.warns(rs.RadarSpeechWarning, match="gap"):
        track = rs.track_pitch(tmp_path / "a.mat").at(truth.times)
    lost = LOSSES[loss](truth.times + np.array([[-0.02], [0.02]]))
    assert not track.voiced[lost.all(axis=0)].any()
    heard = truth.times[~lost.any(axis=0)]
    assert np.mean(~np.isclose(track.at(heard).f0, truth.at(heard).f0, rtol=0.03, equal_nan=True)) < 0.06
    diagnosis, whole = rs.diagnose(tmp_path / "a.mat"), rs.diagnose(simulation.capture)
    assert set(diagnosis.faults) == {"gaps", *whole.faults}
    assert diagnosis.snr_db == pytest.approx(whole.snr_db, abs=3)


def test_gaps_that_come_as_fast_as_a_voice_are_refused(tmp_path):
    capture = simulated(rate=2000).capture
    kept = capture.times % 0.03 < 0.02
    scipy.io.savemat(tmp_path / "a.mat", {"t": capture.times[kept], "iq": capture.samples[kept]})
    with pytest.raises(rs.RadarSpeechError, match="bursts"):
        rs.track_pitch(tmp_path / "a.mat")
