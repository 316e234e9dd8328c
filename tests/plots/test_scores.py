import numpy as np
import pytest

import radarspeech as rs
from radarspeech.evaluation.opinions import Opinion
from radarspeech.plots.figures import new_figure, save_figure
from radarspeech.plots.scores import plot_f0, plot_opinions, signals_figure


def test_f0_is_drawn_on_the_axes_given():
    ax, track = new_figure().add_subplot(), rs.PitchTrack([0, 1], [100, 110])
    assert plot_f0(track, reference=rs.PitchTrack([0, 1], [90, 95]), ax=ax) is ax
    assert {line.get_label(): list(line.get_ydata()) for line in ax.lines} == {
        "radar": [100, 110],
        "Praat": [90, 95],
    }


def test_a_tone_shows_at_its_time_and_frequency():
    times = np.arange(16_000) / 16_000
    tone = rs.Audio(np.sin(2 * np.pi * 2000 * times) * np.exp(-(((times - 0.25) / 0.05) ** 2)), 16_000)
    (image,) = signals_figure({"tone": tone}, start=3).axes[1].images
    left, right, bottom, top = image.get_extent()
    row, column = np.divide(np.unravel_index(image.get_array().argmax(), image.get_size()), image.get_size())
    assert (left + column * (right - left), bottom + row * top) == pytest.approx((3.25, 2000), rel=0.005)


def test_opinions_keep_names_as_text(tmp_path):
    figure = new_figure()
    opinions = {r"$\nope$": Opinion(3, 2.5, 3.5, 4, 20, 4), "one": Opinion(2, np.nan, np.nan, 1, 1, 4)}
    ax = plot_opinions(opinions, ax=figure.add_subplot())
    save_figure(tmp_path / "a.svg", figure)
    assert [label.get_text() for label in ax.get_yticklabels()] == list(opinions)
    assert ax.collections[0].get_segments()[0].tolist() == [[2.5, 0], [3.5, 0]]
