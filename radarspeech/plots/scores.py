"""Recovered speech beside the microphone: the paper's Figures 8 to 12."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.plots.figures import axes_or_new, new_figure, side_legend
from radarspeech.plots.speech import plot_formants, plot_spectrogram, plot_waveform
from radarspeech.signals import Audio, PitchTrack

if TYPE_CHECKING:
    from radarspeech.evaluation.opinions import Opinion
    from radarspeech.evaluation.scores import TakeScore

_HIGHEST_HZ = 5000
_WINDOW = 0.02  # seconds: long enough for the radar's harmonics, short enough for formants


def plot_f0(track: PitchTrack, *, reference: PitchTrack, ax: Axes | None = None) -> Axes:
    """Draw the radar's F0 as a line, over Praat's as dots, on a scale that fits them closely."""
    ax = axes_or_new(ax)
    ax.plot(track.times, track.f0, color="C0", label="radar", zorder=3)
    ax.plot(reference.times, reference.f0, ".", color="0.6", label="Praat")
    ax.set(xlabel="Time (s)", ylabel="F0 (Hz)")
    side_legend(ax)
    return ax


def plot_opinions(opinions: Mapping[str, "Opinion"], *, ax: Axes | None = None) -> Axes:
    """Draw the mean opinion score of each condition, with its interval."""
    ax = axes_or_new(ax)
    means, lows, highs, scales = np.transpose([[o.mean, o.low, o.high, o.scale] for o in opinions.values()])
    rows = np.arange(len(means))
    ax.errorbar(means, rows, xerr=[means - lows, highs - means], fmt="o", capsize=4)
    ax.set_yticks(rows, list(opinions), parse_math=False)
    ax.set(xlabel="Mean opinion score, with its 95 % interval", ylim=(len(rows) - 0.5, -0.5))
    ax.set(xticks=np.arange(scales[0]) + 1, xlim=(0.8, scales[0] + 0.2))
    ax.grid(axis="x", alpha=0.3)
    return ax


def tracks_figure(score: "TakeScore", *, span: tuple[float, float] | None = None) -> Figure:
    """Draw F0 and formants against Praat's reading of the microphone, between the two times of `span`."""
    figure = new_figure(width=11, height=5.5)
    pitch, formants = figure.subplots(2, sharex=True, height_ratios=[1, 2])
    plot_f0(score.recovery.pitch, reference=score.reference_pitch, ax=pitch)
    pitch.set(title="F0: the radar against Praat on the microphone", xlabel="")
    fitted, heard = (
        replace(track, voice=score.scored) for track in (score.formants, score.reference_formants)
    )
    plot_formants(fitted, reference=heard, reference_label="Praat", ax=formants)
    formants.set(title="Formants: recovered against Praat on the microphone, where both are voiced")
    formants.set(xlim=span or (0, score.microphone.duration), ylim=(0, None))
    figure.align_ylabels()
    return figure


def signals_figure(sounds: Mapping[str, Audio], *, start: float = 0) -> Figure:
    """Draw each sound's waveform, scaled to its own peak, above its spectrogram. They begin at `start` s."""
    figure = new_figure(width=11, height=4.5)
    grid = figure.subplots(2, len(sounds), sharex=True, sharey="row", height_ratios=[1, 2.5], squeeze=False)
    for (name, audio), (wave, spectrum) in zip(sounds.items(), grid.T, strict=True):
        plot_waveform(audio.normalized(1), start=start, ax=wave).set_title(
            name.capitalize(), parse_math=False
        )
        plot_spectrogram(audio, window=_WINDOW, start=start, ax=spectrum).set_ylim(0, _HIGHEST_HZ)
    for ax in grid.flat:
        ax.label_outer()
    figure.align_ylabels()
    return figure
