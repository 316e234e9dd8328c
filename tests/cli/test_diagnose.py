import numpy as np
import soundfile

from tests.radar.voices import columns, simulated


def test_report_plot_and_displacement(cli, tmp_path):
    simulation = simulated(condition="hum", coupling_hz=0, sway_m=3e-3)
    soundfile.write(tmp_path / "a.wav", columns(simulation.capture), 8000)
    result = cli("diagnose", "a.wav", "--plot", "a.png", "--displacement", "a.csv", cwd=tmp_path)
    assert "batteries" in result.stdout
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    metres = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1)[:, 1]
    assert np.std(metres - simulation.displacement.samples[::2]) < 2e-5


def test_displacement_is_refused_through_a_sound_card(cli, tmp_path):
    soundfile.write(tmp_path / "a.wav", columns(simulated().capture), 8000)
    assert "AC-coupled" in cli("diagnose", "a.wav", "--displacement", "a.csv", cwd=tmp_path, status=1).stderr
    assert not (tmp_path / "a.csv").exists()
