import numpy as np
import pytest

import radarspeech as rs
from tests.radar.voices import held, microphone, sentence, simulated


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rate", [2000, 44100])
@pytest.mark.parametrize("condition", ["bench", "jack", "moving"])
def test_a_sound_set_up_has_no_fault(condition, rate, seed):
    diagnosis = rs.diagnose(simulated(condition=condition, rate=rate, seed=seed).capture)
    assert diagnosis.faults == {}
    assert "No fault found" in str(diagnosis)


@pytest.mark.parametrize("snr_db", [3, 15, 30])
def test_signal_to_noise_is_measured(snr_db):
    diagnosis = rs.diagnose(simulated(snr_db=snr_db).capture)
    assert diagnosis.snr_db == pytest.approx(snr_db, abs=2)
    assert ("noise" in diagnosis.faults) == (snr_db < 10)


@pytest.mark.parametrize("mains", [50, 60])
def test_hum_is_measured(mains):
    diagnosis = rs.diagnose(simulated(hum_db=6, mains_hz=mains).capture)
    assert diagnosis.mains_hz == pytest.approx(mains, abs=0.1)
    assert diagnosis.hum_db == pytest.approx(7, abs=1.5)  # the overtones add about 1 dB
    assert "batteries" in diagnosis.faults["hum"]


def test_a_tone_that_is_not_the_mains_is_named():
    diagnosis = rs.diagnose(simulated(mains_hz=333, hum_db=-6).capture)
    assert "333" in diagnosis.faults["steady lines"]
    assert diagnosis.mains_hz is None


@pytest.mark.parametrize(("corner", "sway"), [(0, 3e-3), (10, 0.03)])
def test_imbalance_is_measured_once_the_target_moves(corner, sway):
    scene = {"coupling_hz": corner, "sway_m": sway, "gain_imbalance_db": -3, "phase_imbalance_deg": 14}
    diagnosis = rs.diagnose(simulated(sentence(seconds=6), **scene).capture)
    assert diagnosis.gain_imbalance_db == pytest.approx(-3, abs=0.3)
    assert diagnosis.phase_imbalance_deg == pytest.approx(14, abs=2)
    assert diagnosis.traces_ellipse == (corner == 0)
    assert "imbalance" in diagnosis.faults


def test_imbalance_is_not_guessed_from_little_motion():
    assert rs.diagnose(simulated().capture).gain_imbalance_db is None


def test_an_empty_room_is_named():
    assert "no voice" in rs.diagnose(simulated(held(np.nan)).capture).faults
    assert "no voice" in str(rs.diagnose(rs.Capture(np.zeros(8000, complex), 8000)))


def test_a_walker_is_named_and_not_taken_for_a_voice(recordings):
    for path in (recordings / "no_speech").glob("*.flac"):
        assert {"passer-by", "no voice"} <= set(rs.diagnose(path).faults)


def test_a_file_is_diagnosed_without_warnings(tmp_path, recwarn):
    np.save(tmp_path / "a.npy", simulated().capture.samples.real * (1 + 1j))
    assert "same signal" in rs.diagnose(tmp_path / "a.npy", rate=8000).faults["wiring"]
    assert not recwarn


def speaking(z):
    return np.interp(np.arange(len(z)) / 8000, sentence().times, sentence().voiced)


@pytest.mark.parametrize(
    ("spoil", "kind", "word"),
    [
        (lambda z: z.real + 0j, "wiring", "channel 2 is dead"),
        (lambda z: z.real * (1 + 1j), "wiring", "same signal"),
        (lambda z: z.real + 1j * microphone(sentence()), "wiring", "microphone"),
        (lambda z: z.real.clip(-0.1, 0.1) + 1j * z.imag, "clipping", "gain down"),
        (lambda z: z * (speaking(z) > 0), "gating", "noise gate"),
        (lambda z: z * (0.1 + speaking(z)), "gain control", "enhancements"),
        (lambda z: z * (np.arange(len(z)) % 9000 < 8900), "dropouts", "2 dropout"),
        (lambda z: np.delete(z, np.s_[9000:10500]), "dropouts", "jumps 1"),
    ],
)
def test_each_fault_is_named_with_its_remedy(spoil, kind, word):
    assert word in rs.diagnose(rs.Capture(spoil(simulated().capture.samples), 8000)).faults[kind]
