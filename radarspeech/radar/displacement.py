"""Calibrated displacement from a DC-coupled capture: fit the I/Q ellipse, then take the arctangent."""

from dataclasses import dataclass

import numpy as np

from radarspeech.errors import RadarSpeechError, require_numbers
from radarspeech.io.capture import Channels
from radarspeech.radar.decimation import BASEBAND_RATE, decimate
from radarspeech.radar.inputs import CaptureLike, as_capture
from radarspeech.signals import Array, Audio

SPEED_OF_LIGHT = 299_792_458.0

_MAX_RADIAL_SPREAD = 0.06
_MAX_AXIS_RATIO = 2.0
_MIN_ARC = np.pi


@dataclass(frozen=True)
class Ellipse:
    """``I = radius * cos(phase)`` and ``Q = radius * gain * sin(phase + skew)``, about a centre."""

    centre: complex
    radius: float
    gain: float
    skew: float

    def to_circle(self, iq: Array) -> Array:
        """Return ``exp(1j * phase)`` for points on the ellipse."""
        points = (iq - self.centre) / self.radius
        return points.real + 1j * (points.imag / self.gain - points.real * np.sin(self.skew)) / np.cos(
            self.skew
        )


def radians_per_metre(carrier_hz: float) -> float:
    """How far the echo's phase turns as the target moves."""
    return 4 * np.pi * carrier_hz / SPEED_OF_LIGHT


def measure_displacement(
    capture: CaptureLike, *, carrier_hz: float = 24e9, rate: float | None = None, channels: Channels = None
) -> Audio:
    """Return the motion of the target, body and voice together, by the arctangent of I and Q.

    Parameters
    ----------
    capture : Capture, str or Path
        DC-coupled I and Q, in which the target moves by a quarter of a wavelength or more (3.1 mm at 24 GHz).
    carrier_hz : float
        The radar's frequency.
    rate : float, optional
        Samples per second of a file that does not say, as in `read_capture`.
    channels : str or sequence of str, optional
        The role of each channel of a file, as in `read_capture`.

    Returns
    -------
    Audio
        Metres about the mean, at 2 kHz. The motion is positive where the phase of I + jQ rises.

    Examples
    --------
    >>> capture = rs.Capture(np.exp(1j * np.linspace(0, 4 * np.pi, 4000)), 4000)  # two turns
    >>> round(1000 * float(np.ptp(rs.measure_displacement(capture).samples)), 1)  # millimetres
    12.5
    """
    require_numbers(carrier_hz=carrier_hz)
    if not 0 < carrier_hz < np.inf:
        raise RadarSpeechError(f"carrier_hz is {carrier_hz:g}; give hertz, such as 24e9.")
    capture = as_capture(capture, rate=rate, channels=channels)
    if not capture.is_quadrature:
        raise RadarSpeechError(
            "Displacement needs both I and Q; with one channel, use the demodulated vibration."
        )
    baseband = decimate(capture)
    ellipse = fit_ellipse(baseband)
    if ellipse is None:
        raise RadarSpeechError(
            "I and Q do not trace half an ellipse, so an arctangent would be wrong. If the input is "
            "AC-coupled, as a sound card is, use the demodulated vibration; if it is DC-coupled, have the "
            f"target move by {1000 * _MIN_ARC / radians_per_metre(carrier_hz):.1f} mm or more."
        )
    phase = np.unwrap(np.angle(ellipse.to_circle(baseband.astype(complex))))
    return Audio((phase - phase.mean()) / radians_per_metre(carrier_hz), BASEBAND_RATE)


def fit_ellipse(baseband: Array) -> Ellipse | None:
    """The ellipse that I + jQ, shape (n,), follows; None unless it keeps to one over a long enough arc."""
    points = baseband[:: 1 + len(baseband) // 20_000].astype(complex)
    mean, size = points.mean(), points.std()
    if not size:
        return None
    x, y = ((points - mean) / size).real, ((points - mean) / size).imag
    # The conic a x^2 + 2 b x y + (1 - a) y^2 + 2 d x + 2 e y + f = 0.
    a, b, d, e, f = np.linalg.lstsq(np.c_[x**2 - y**2, 2 * x * y, 2 * x, 2 * y, np.ones_like(x)], -(y**2))[0]
    shape = np.array([[a, b], [b, 1 - a]])
    least, most = np.linalg.eigvalsh(shape)
    if least * _MAX_AXIS_RATIO**2 < most:
        return None
    centre = np.linalg.solve(shape, [-d, -e])
    covariance = np.linalg.inv(shape) * (centre @ shape @ centre - f)
    ellipse = Ellipse(
        mean + size * complex(*centre), size * np.sqrt(covariance[0, 0]), *imbalance(covariance)
    )
    circle = ellipse.to_circle(points)
    on_it = np.std(np.abs(circle)) < _MAX_RADIAL_SPREAD and np.abs(circle).min() > 0.5
    return ellipse if on_it and np.ptp(np.unwrap(np.angle(circle))) >= _MIN_ARC else None


def imbalance(covariance: Array) -> tuple[float, float]:
    """The gain and the skew in radians of Q against I, from their covariance over whole turns."""
    (ii, iq), (_, qq) = covariance
    return float(np.sqrt(qq / ii)), float(np.arcsin(iq / np.sqrt(ii * qq)))
