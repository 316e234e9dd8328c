"""Recovered speech beside the microphone: the paper's Figures 8 to 12."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.plots.figures import axes_or_new, new_figure
from radarspeech.plots.pitch import plot_f0 as plot_f0  # the manual names it here too
from radarspeech.plots.pitch import plot_pitch, plot_pitch_errors
from radarspeech.plots.speech import plot_formants
from radarspeech.plots.style import COLOURS, label, set_title
from radarspeech.plots.waveforms import plot_spectrogram, plot_waveform
from radarspeech.radar.decimation import BASEBAND_RATE
from radarspeech.signals import Audio

if TYPE_CHECKING:
    from radarspeech.evaluation.opinions import Opinion
    from radarspeech.evaluation.scores import TakeScore

_HIGHEST_HZ = 5000
_MARGIN_S = 0.1
_WINDOW = 0.012  # seconds: short enough for formants


def plot_opinions(opinions: Mapping[str, "Opinion"], *, ax: Axes | None = None) -> Axes:
    """Draw the mean opinion score of each condition, with its interval."""
    ax = axes_or_new(ax)
    means, lows, highs, scales = np.transpose([[o.mean, o.low, o.high, o.scale] for o in opinions.values()])
    rows = np.arange(len(means))
    ax.errorbar(means, rows, xerr=[means - lows, highs - means], fmt="o", color=COLOURS[0], capsize=4)
    ax.set_yticks(rows, list(opinions), parse_math=False)
    label(ax, "Listening test", x="Mean opinion score, with its 95 % interval", y="Condition")
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.set(xticks=np.arange(scales[0]) + 1, xlim=(0.8, scales[0] + 0.2))
    ax.grid(False, axis="y")
    return ax


def tracks_figure(score: "TakeScore", *, span: tuple[float, float] | None = None) -> Figure:
    """Draw F0 and formants against Praat's reading of the microphone, where `span` has a voice."""
    figure = new_figure(height=6.5)
    pitch, errors, formants = figure.subplots(3, sharex=True, height_ratios=[1.5, 1, 2.6])
    track, reference = score.recovery.pitch, score.reference_pitch
    plot_pitch(track, reference=reference, ax=pitch)
    set_title(pitch, "F0: the radar against Praat on the microphone")
    set_title(errors, "The radar's error in F0, and in voicing")
    plot_pitch_errors(track, reference=reference, ax=errors)
    fitted, heard = (
        replace(track, voice=score.scored) for track in (score.formants, score.reference_formants)
    )
    plot_formants(fitted, reference=heard, reference_label="Praat", ax=formants)
    set_title(formants, "Formants, within voicing: recovered against Praat on the microphone")
    start, end = span or (0, score.microphone.duration)
    voiced = track.times[(track.voiced | reference.voiced) & (track.times >= start) & (track.times <= end)]
    if len(voiced):
        start, end = max(start, voiced[0] - _MARGIN_S), min(end, voiced[-1] + _MARGIN_S)
    formants.set(xlim=(start, end), ylim=(0, None))
    for ax in (pitch, errors):
        ax.set_xlabel("")
    figure.align_ylabels()
    return figure


def signals_figure(sounds: Mapping[str, Audio], *, start: float = 0) -> Figure:
    """Draw each sound's waveform, scaled to its own peak, above its spectrogram. They begin at `start` s.

    That called ``radar`` has nothing above 1 kHz, and gets a scale of its own.
    """
    figure = new_figure(width=11, height=4.2)
    grid = figure.subplots(2, len(sounds), sharex=True, height_ratios=[1, 2.5], squeeze=False)
    for (name, audio), (wave, spectrum) in zip(sounds.items(), grid.T, strict=True):
        set_title(plot_waveform(audio.normalized(1), start=start, ax=wave), name.capitalize())
        wave.set(xlabel="", ylabel="Share of peak", ylim=(-1.05, 1.05))
        if name == "radar":
            plot_spectrogram(audio.resampled(BASEBAND_RATE), start=start, ax=spectrum)
        else:
            plot_spectrogram(audio, window=_WINDOW, start=start, ax=spectrum).set_ylim(0, _HIGHEST_HZ)
        spectrum.set_title("")
    for ax in grid[:, 1:].flat:
        ax.set_ylabel("")
    for ax in grid[1, :-1]:
        ax.child_axes[0].set_ylabel("")
    figure.align_ylabels(grid[:, 0])
    return figure
