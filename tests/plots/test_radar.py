import numpy as np
import pytest

import radarspeech as rs
from radarspeech.plots.figures import new_figure
from radarspeech.plots.radar import plot_diagnosis, plot_modes, plot_pitch
from tests.radar.voices import held, simulated


def test_the_track_lies_on_the_ridge_of_the_spectrogram():
    simulation = simulated(held(180))
    ax = new_figure().add_subplot()
    plot_pitch(
        simulation.pitch, reference=simulation.pitch, vibration=rs.demodulate(simulation.capture), ax=ax
    )
    image = ax.images[0].get_array()
    hertz = np.linspace(*ax.images[0].get_extent()[2:], len(image))
    assert abs(hertz[image.mean(axis=1).argmax()]) == pytest.approx(180, abs=4)
    assert [text.get_text() for text in ax.get_legend().texts] == ["Praat", "radar"]


def test_each_mode_is_labelled_with_its_centre():
    tones = rs.Audio(np.cos(np.arange(800) * np.pi / 10) + np.cos(np.arange(800) * np.pi / 2), 2000)
    ax = plot_modes(rs.vmd(tones, n_modes=2), ax=new_figure().add_subplot())
    assert [float(label.get_text()) for label in ax.get_yticklabels()] == pytest.approx([100, 500], abs=1)


@pytest.mark.parametrize(("channels", "label"), [(2, "I"), (1, "Time (s)")])
def test_a_diagnosis_shows_the_channels_and_the_faults(channels, label):
    figure = plot_diagnosis(
        rs.diagnose(simulated(condition="hum", channels=channels).capture), figure=new_figure()
    )
    assert figure.axes[0].get_xlabel() == label
    assert "hum" in figure.get_suptitle()
