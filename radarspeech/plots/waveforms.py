"""Plots of sampled signals: sound, vibration, and the radar's baseband."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.plots.figures import axes_or_new
from radarspeech.plots.style import COLOURS, colour_bar, label
from radarspeech.radar.decimation import BASEBAND_RATE, decimate
from radarspeech.radar.filters import frames, hann, power, voice_band
from radarspeech.signals import Audio, Capture

RANGE_DB = 60

_MOST_COLUMNS = 3000


def plot_waveform(audio: Audio, *, start: float = 0, ax: Axes | None = None) -> Axes:
    """Draw samples against time, the first of them at `start` seconds."""
    require_type("audio", audio, Audio)
    ax = axes_or_new(ax)
    samples, step = audio.samples, len(audio.samples) // (4 * _MOST_COLUMNS)
    if step > 2:  # the lowest and highest of each column look the same as all of them
        firsts = np.arange(0, len(samples), step)
        extremes = np.c_[np.minimum.reduceat(samples, firsts), np.maximum.reduceat(samples, firsts)]
        times, samples = firsts.repeat(2) / audio.rate, extremes.ravel()
    else:
        times = audio.times
    ax.plot(start + times, samples, color=COLOURS[0], linewidth=0.6)
    ax.set_xlim(start, start + audio.duration)
    label(ax, "Waveform", y="Amplitude")
    return ax


def plot_spectrogram(
    signal: Audio | Capture,
    *,
    window: float | None = None,
    start: float = 0,
    pale: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a spectrogram in decibels from its peak, down to its noise or by 60 dB.

    Parameters
    ----------
    signal : Audio or Capture
        Sound above a rate of 4 kHz is pre-emphasized. Of a capture, the band below 1 kHz is drawn, less body
        motion, and with both sidebands for I and Q.
    window : float, optional
        Seconds. By default 0.008 for sound, which shows formants, and else 0.064, which shows harmonics.
    start : float
        The time of the first sample, in seconds.
    pale : bool
        End the scale at mid grey, so that lines can be drawn over it.
    ax : Axes, optional
        By default those of a new figure.

    Returns
    -------
    Axes
    """
    require_type("signal", signal, Audio, Capture)
    is_sound = isinstance(signal, Audio) and signal.rate > 2 * BASEBAND_RATE
    require_numbers(
        window=(window := (0.008 if is_sound else 0.064) if window is None else window), start=start
    )
    if not 0 < window <= 1:
        raise RadarSpeechError(f"window is {window:g}; give seconds, such as 0.02.")
    samples, rate = np.diff(signal.samples, prepend=0) if is_sound else signal.samples, signal.rate
    if isinstance(signal, Capture):
        samples, rate = voice_band(decimate(signal, remove_carrier=True)), BASEBAND_RATE
    width = max(round(window * rate), 8)
    hop = max(width // 12, len(samples) // _MOST_COLUMNS, 1)
    windowed, both_sides = frames(samples, width=width, hop=hop) * hann(width), np.iscomplexobj(samples)
    spectra = power(
        np.fft.fftshift(np.fft.fft(windowed, 4 * width), axes=1)
        if both_sides
        else np.fft.rfft(windowed, 4 * width)
    )
    decibels = 10 * np.log10(spectra / (spectra.max() or 1) + 1e-12)
    floor = -RANGE_DB if is_sound else float(np.clip(np.median(decibels), -RANGE_DB, -20))
    times, hertz = (
        start + np.array([-0.5, len(spectra) - 0.5]) * hop / rate,
        (-rate / 2 * both_sides, rate / 2),
    )

    ax = axes_or_new(ax)
    greys = LinearSegmentedColormap.from_list("greys", ["white", "0.55" if pale else "black"])
    image = ax.imshow(
        decibels.T,
        greys,
        origin="lower",
        aspect="auto",
        extent=(times[0], times[1], *hertz),
        vmin=floor,
        vmax=0,
    )
    colour_bar(ax, image, "Level (dB)")
    ax.set(xlim=(start, start + signal.duration), ylim=hertz)
    label(ax, "Spectrogram", y="Frequency (Hz)")
    return ax
