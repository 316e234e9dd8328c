"""Plots of speech and of the synthesizer's controls."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.plots.figures import axes_or_new, new_figure, side_legend
from radarspeech.signals import Audio, FormantTrack

if TYPE_CHECKING:
    from radarspeech.pipeline.recovery import Recovery

RANGE_DB = 60


def plot_waveform(audio: Audio, *, start: float = 0, ax: Axes | None = None) -> Axes:
    """Draw samples against time, the first of them at `start` seconds."""
    ax = axes_or_new(ax)
    ax.plot(start + audio.times, audio.samples, linewidth=0.5)
    ax.set(xlabel="Time (s)", ylabel="Amplitude", xlim=(start, start + audio.duration))
    return ax


def plot_spectrogram(
    audio: Audio, *, window: float = 0.008, start: float = 0, ax: Axes | None = None
) -> Axes:
    """Draw the top 60 dB of a spectrogram. A `window` of 8 ms shows formants, and one of 40 ms harmonics."""
    ax = axes_or_new(ax)
    size = max(round(window * audio.rate), 8)
    hop = max(size // 8, len(audio.samples) // 3000)
    emphasized = np.pad(np.diff(audio.samples), size // 2 + 1)
    frames = np.lib.stride_tricks.sliding_window_view(emphasized, size)[::hop]
    decibels = 20 * np.log10(np.abs(np.fft.rfft(frames * np.hanning(size), 2 * size)).T + 1e-12)
    extent = (start, start + audio.duration, 0, audio.rate / 2)
    top = max(decibels.max(), -120)  # so that silence is white
    ax.imshow(decibels, "Greys", origin="lower", aspect="auto", extent=extent, vmin=top - RANGE_DB, vmax=top)
    ax.set(xlabel="Time (s)", ylabel="Frequency (Hz)")
    return ax


def plot_formants(
    formants: FormantTrack,
    *,
    reference: FormantTrack | None = None,
    reference_label: str = "reference",
    count: int = 4,
    ax: Axes | None = None,
) -> Axes:
    """Draw the first `count` formants where the voice sounds: lines for `formants`, dots for `reference`."""
    ax = axes_or_new(ax)
    for track, style, suffix in ((formants, "-", ""), (reference, ".", f", {reference_label}")):
        if track is not None:
            sounding = track.voice > 0.1 * track.voice.max()
            for k, frequency in enumerate(track.frequencies.T[:count]):
                shown = np.where(sounding, frequency, np.nan)
                ax.plot(track.times, shown, style, color=f"C{k}", markersize=3, label=f"F{k + 1}{suffix}")
    ax.set(xlabel="Time (s)", ylabel="Frequency (Hz)")
    side_legend(ax)
    return ax


def recovery_figure(recovery: "Recovery", *, title: str = "") -> Figure:
    """Draw the way from the two sensors to speech, on one time axis."""
    speech, pitch, lips, formants = recovery.speech, recovery.pitch, recovery.lips, recovery.formants
    figure = new_figure(height=8)
    throat, mouth, tract, wave = figure.subplots(4, sharex=True, height_ratios=[1, 1, 2.2, 1])
    throat.plot(pitch.times, pitch.f0)
    throat.set(title="Radar: vocal-fold frequency", ylabel="F0 (Hz)")
    mouth.plot(lips.times, np.column_stack([lips.width, lips.height]), label=["width", "height"])
    mouth.set(title="Video: outer lips", ylabel="Pixels")
    side_legend(mouth)
    plot_formants(formants, ax=plot_spectrogram(speech, ax=tract))
    tract.set(title="Predicted formants, over the recovered speech", xlabel="")
    plot_waveform(speech, ax=wave).set(title="Recovered speech")
    figure.suptitle(title, parse_math=False)
    return figure
