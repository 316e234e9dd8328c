"""Plots of the radar side: VMD modes, the I/Q plane, and a diagnosis."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.errors import RadarSpeechError, require_type
from radarspeech.plots.figures import axes_or_new
from radarspeech.plots.pitch import plot_pitch as plot_pitch  # the manual names it here too
from radarspeech.plots.style import COLOURS, label, set_title
from radarspeech.plots.waveforms import plot_spectrogram, plot_waveform
from radarspeech.radar.carrier import find_carrier
from radarspeech.radar.decimation import decimate
from radarspeech.radar.vmd import Decomposition, vmd
from radarspeech.signals import Audio, Capture

if TYPE_CHECKING:
    from radarspeech.radar.diagnosis import Diagnosis


def plot_modes(decomposition: Decomposition, *, start: float = 0, ax: Axes | None = None) -> Axes:
    """Draw the modes one above another on one scale, each labelled with its centre frequency."""
    require_type("decomposition", decomposition, Decomposition)
    ax = axes_or_new(ax)
    modes, in_hertz = decomposition.modes, decomposition.rate != 1
    rows = np.arange(len(modes))
    ax.plot(
        start + np.arange(modes.shape[1]) / decomposition.rate,
        modes.T / (2.1 * np.abs(modes).max() or 1) + rows,
        color=COLOURS[0],
        linewidth=0.8,
    )
    ax.set_yticks(rows, [f"{centre:.{4 if centre >= 999 else 3}g}" for centre in decomposition.centres])
    time, unit = ("Time (s)", "Hz") if in_hertz else ("Sample", "cycles per sample")
    label(ax, "VMD modes, on one scale", x=time, y=f"Centre of the mode ({unit})")
    ax.margins(x=0)
    return ax


def plot_modes_around(vibration: Audio, *, time: float, span: float = 0.4, ax: Axes | None = None) -> Axes:
    """Draw the VMD of `span` seconds around a time: short enough for single cycles to show."""
    first = round(max(0, min(time - span / 2, vibration.duration - span)) * vibration.rate)
    piece = Audio(vibration.samples[first : first + round(span * vibration.rate)], vibration.rate)
    return plot_modes(vmd(piece), start=first / vibration.rate, ax=ax)


def plot_iq(capture: Capture, *, ax: Axes | None = None) -> Axes:
    """Draw Q against I. DC-coupled motion is an arc of an ellipse; through a sound card it loops about 0."""
    require_type("capture", capture, Capture)
    if not capture.is_quadrature:
        raise RadarSpeechError("An I/Q plot needs both channels; this capture has one.")
    ax = axes_or_new(ax)
    off_centre = find_carrier(capture.samples, capture.rate)  # decimation might filter it out
    baseband = capture.samples if off_centre else decimate(capture) + capture.samples[0]
    points = baseband[:: 1 + len(baseband) // 50_000]
    ax.plot(points.real, points.imag, ".", color=COLOURS[0], markersize=1, alpha=0.5, rasterized=True)
    label(ax, "I/Q plane", x="I", y="Q")
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def plot_diagnosis(diagnosis: "Diagnosis", *, figure: Figure | None = None) -> Figure:
    """Draw the I/Q plot, or the waveform of a single channel, beside the spectrogram, hum included."""
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(12, 4), layout="constrained")
    capture = diagnosis.capture
    left, right = figure.subplots(1, 2, width_ratios=[1, 2])
    if capture.is_quadrature:
        plot_iq(capture, ax=left)
    else:
        set_title(plot_waveform(Audio(capture.samples, capture.rate), ax=left), "The one channel")
    plot_spectrogram(capture, ax=right)
    figure.suptitle(f"Faults: {', '.join(diagnosis.faults) or 'none found'}")
    return figure
