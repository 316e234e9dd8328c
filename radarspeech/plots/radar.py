"""Plots of the radar side: F0 over the spectrogram, VMD modes, and the I/Q plane."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarspeech.errors import RadarSpeechError
from radarspeech.plots.figures import axes_or_new
from radarspeech.radar.carrier import find_carrier
from radarspeech.radar.decimation import BASEBAND_RATE, FRAME_STEP, decimate
from radarspeech.radar.filters import frames, hann, power, voice_band
from radarspeech.radar.vmd import Decomposition, vmd
from radarspeech.signals import Audio, Capture, PitchTrack

if TYPE_CHECKING:
    from radarspeech.radar.diagnosis import Diagnosis

_RANGE_DB = 55
_MAX_COLUMNS = 4000


def plot_pitch(
    track: PitchTrack,
    *,
    reference: PitchTrack | None = None,
    vibration: Audio | None = None,
    reference_label: str = "Praat",
    ax: Axes | None = None,
) -> Axes:
    """Draw an F0 track, with a reference on the same clock, over the spectrogram of the vibration."""
    ax = axes_or_new(ax)
    if vibration is not None:
        plot_spectrogram(vibration, ax=ax)
    if reference is not None:
        ax.plot(reference.times, reference.f0, color="cyan", linewidth=5, label=reference_label)
    ax.plot(track.times, track.f0, color="red", linewidth=1.8, label="radar")
    highest = max(np.nanmax(each.f0, initial=200) for each in (track, reference or track))
    ax.set(xlabel="Time (s)", ylabel="Frequency (Hz)", ylim=(0, min(1.8 * highest, BASEBAND_RATE / 2)))
    ax.legend(loc="upper right")
    return ax


def plot_spectrogram(signal: Audio | Capture, *, ax: Axes | None = None) -> Axes:
    """Draw the band below 1 kHz, less body motion. For I and Q it has both sidebands."""
    ax = axes_or_new(ax)
    band = voice_band(decimate(Capture(signal.samples, signal.rate), remove_carrier=True))
    window, hop = hann(128), max(FRAME_STEP // 2, len(band) // _MAX_COLUMNS)
    spectra = power(np.fft.fftshift(np.fft.fft(frames(band, width=128, hop=hop) * window, 512), axes=1))
    decibels = 10 * np.log10(spectra / (spectra.max() or 1) + 1e-12)
    extent = (
        -hop / BASEBAND_RATE / 2,
        (len(spectra) - 0.5) * hop / BASEBAND_RATE,
        -BASEBAND_RATE / 2,
        BASEBAND_RATE / 2,
    )
    floor = float(np.clip(np.median(decibels), -_RANGE_DB, -20))
    ax.imshow(decibels.T, origin="lower", aspect="auto", extent=extent, cmap="gray_r", vmin=floor, vmax=15)
    ax.set(
        xlabel="Time (s)",
        ylabel="Frequency (Hz)",
        ylim=(-BASEBAND_RATE / 2 * np.iscomplexobj(band), BASEBAND_RATE / 2),
    )
    return ax


def plot_modes(decomposition: Decomposition, *, start: float = 0, ax: Axes | None = None) -> Axes:
    """Draw the modes one above another on one scale, each labelled with its centre frequency."""
    ax = axes_or_new(ax)
    modes, in_hertz = decomposition.modes, decomposition.rate != 1
    rows = np.arange(len(modes))
    ax.plot(
        start + np.arange(modes.shape[1]) / decomposition.rate,
        modes.T / (2.1 * np.abs(modes).max()) + rows,
        linewidth=0.8,
    )
    ax.set_yticks(rows, [f"{centre:.3g}" for centre in decomposition.centres])
    ax.set_xlabel("Time (s)" if in_hertz else "Sample")
    ax.set_ylabel(f"Centre of the mode ({'Hz' if in_hertz else 'cycles per sample'})")
    ax.margins(x=0)
    return ax


def plot_modes_around(vibration: Audio, *, time: float, span: float = 0.4, ax: Axes | None = None) -> Axes:
    """Draw the VMD of `span` seconds around a time: short enough for single cycles to show."""
    first = round(max(0, min(time - span / 2, vibration.duration - span)) * vibration.rate)
    piece = Audio(vibration.samples[first : first + round(span * vibration.rate)], vibration.rate)
    return plot_modes(vmd(piece), start=first / vibration.rate, ax=ax)


def plot_iq(capture: Capture, *, ax: Axes | None = None) -> Axes:
    """Draw Q against I. DC-coupled motion is an arc of an ellipse; through a sound card it loops about 0."""
    if not capture.is_quadrature:
        raise RadarSpeechError("An I/Q plot needs both channels; this capture has one.")
    ax = axes_or_new(ax)
    off_centre = find_carrier(capture.samples, capture.rate)  # decimation might filter it out
    baseband = capture.samples if off_centre else decimate(capture) + capture.samples[0]
    points = baseband[:: 1 + len(baseband) // 50_000]
    ax.plot(points.real, points.imag, ".", markersize=1, alpha=0.5)
    ax.set(xlabel="I", ylabel="Q")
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
        step = 1 + len(capture.samples) // 50_000
        shown = capture.samples[::step]
        left.plot(np.arange(len(shown)) * step / capture.rate, shown, linewidth=0.6)
        left.set(xlabel="Time (s)", ylabel="The one channel")
    plot_spectrogram(capture, ax=right)
    figure.suptitle(f"Faults: {', '.join(diagnosis.faults) or 'none found'}")
    return figure
