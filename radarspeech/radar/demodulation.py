"""Complex signal demodulation that works through a sound card.

A sound card removes the slow phasor that an arctangent would measure against. What is left in the voice
band is the vibration times a unit phasor that turns as the body moves, so I and Q each fade every 3.1 mm.
Following the axis along which the signal swings gives the vibration without fading. Whatever lies across
that axis is not vibration.
"""

import numpy as np

from radarspeech.io.capture import Channels
from radarspeech.radar.decimation import BASEBAND_RATE, decimate
from radarspeech.radar.filters import frames, hann, phasor, power, shape_spectrum, smooth, voice_band
from radarspeech.radar.hum import find_hum
from radarspeech.radar.inputs import CaptureLike, as_capture
from radarspeech.signals import Array, Audio

_HOP = 10
_PER_SECOND = BASEBAND_RATE / _HOP
_BRIEF_S = 0.008  # short enough for the fastest turn
_TURN_S = 0.025
_AXIS_S = 0.017


def demodulate(
    capture: CaptureLike, *, remove_hum: bool = True, rate: float | None = None, channels: Channels = None
) -> Audio:
    """Return the vibration of the throat.

    Parameters
    ----------
    capture : Capture, Audio, str or Path
        I and Q, or one channel, which cannot be saved from fading.
    remove_hum : bool
        Whether to subtract mains hum and other steady tones.
    rate : float, optional
        Samples per second of a file that does not say, as in `read_capture`.
    channels : str or sequence of str, optional
        The role of each channel of a file, as in `read_capture`.

    Returns
    -------
    Audio
        At 2 kHz, in the units of the capture. Its sign is arbitrary and may change in a pause.

    Examples
    --------
    >>> rs.demodulate("data_samples/train/take01.radar.wav").rate
    2000
    """
    band = voice_band(decimate(as_capture(capture, rate=rate, channels=channels), remove_carrier=True))
    if remove_hum:
        band = band - find_hum(band).samples
    return Audio(follow_axis(band).real, BASEBAND_RATE)


def follow_axis(band: Array) -> Array:
    """Turn a voice band, shape (n,), so that the vibration is its real part. One channel stays as it is."""
    if not np.iscomplexobj(band):
        return band
    # Squaring takes away the vibration's sign and leaves twice the angle of its axis.
    squares = frames(_emphasize_voice(band) ** 2, width=2 * _HOP, hop=_HOP) @ hann(2 * _HOP)
    squares /= np.abs(squares).max() or 1
    # A moving body turns the axis too fast for a long average, so the rate of turn is taken out first.
    brief = smooth(squares, _BRIEF_S * _PER_SECOND)
    turns = smooth(np.r_[0, brief[1:] * brief[:-1].conj()], _TURN_S * _PER_SECOND)
    spin = np.cumsum(np.angle(turns), dtype=float)
    doubled = spin + np.unwrap(np.angle(smooth(squares * phasor(-spin), _AXIS_S * _PER_SECOND)))
    angle = np.interp(np.arange(len(band)) / _HOP, np.arange(len(doubled)), doubled / 2)
    return band * phasor(-angle)


def _emphasize_voice(band: Array) -> Array:
    """A Wiener filter from the mean spectrum, which keeps most of the noise out of the axis."""
    width = 64
    spectrum = power(np.fft.fft(frames(band, width=width, hop=2 * width) * hann(width))).mean(axis=0)
    spectrum = (spectrum + np.roll(spectrum[::-1], 1))[: width // 2]
    hertz = np.arange(width // 2) * BASEBAND_RATE / width
    excess = np.maximum(spectrum - np.median(spectrum), 0) * _above_motion(hertz) ** 2
    gains = np.sqrt(excess / (excess + 0.3 * excess.max() + 1e-30)) + 0.01
    return shape_spectrum(band, lambda hz: np.interp(hz, hertz, gains) * _above_motion(hz))


def _above_motion(hertz: Array) -> Array:
    """A gain that shuts out the Doppler of a jaw. A voice that low still shows its axis in its overtones."""
    return np.clip((hertz - 50) / 40, 0.03, 1) ** 2
