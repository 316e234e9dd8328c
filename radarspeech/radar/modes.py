"""The VMD modes from which the default tracker reads F0 and level."""

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.capture import Channels
from radarspeech.radar.decimation import BASEBAND_RATE, decimate
from radarspeech.radar.default_method import gather_evidence
from radarspeech.radar.harmonics import SWEEPS
from radarspeech.radar.inputs import CaptureLike, as_capture
from radarspeech.radar.tracker import check_settings
from radarspeech.radar.vmd import Decomposition

MAX_SECONDS = 600


def track_modes(
    capture: CaptureLike,
    *,
    fmin: float | None = None,
    fmax: float | None = None,
    rate: float | None = None,
    channels: Channels = None,
) -> Decomposition:
    """Return the modes of `track_pitch`: the first four harmonics of the voice, each gliding with it.

    Parameters
    ----------
    capture : Capture, Audio, str or Path
        Of up to 10 minutes. `Audio` is a vibration, such as `demodulate` gives.
    fmin, fmax : float, optional
        The range of F0 in hertz, to narrow it from 50 to 800.
    rate : float, optional
        Samples per second of a file that does not say, as in `read_capture`.
    channels : str or sequence of str, optional
        The role of each channel of a file, as in `read_capture`.

    Returns
    -------
    Decomposition
        At 2 kHz, in step with what `demodulate` gives. Its centres are the multiples of the median F0. In a
        pause a mode holds the noise at its frequency, and above 940 Hz it is 0.

    Examples
    --------
    >>> vowel = rs.simulate(rs.PitchTrack([0, 1], [110, 130]), rng=0).capture
    >>> rs.track_modes(vowel).centres.round(-1)
    array([120., 240., 360., 480.])
    """
    fmin, fmax = check_settings(method="default", fmin=fmin, fmax=fmax)
    capture = as_capture(capture, rate=rate, channels=channels)
    if capture.duration > MAX_SECONDS:
        raise RadarSpeechError(
            f"The capture lasts {capture.duration:.0f} s; cut it to {MAX_SECONDS} s or less."
        )
    baseband = decimate(capture, remove_carrier=True)
    scale = float(np.abs(baseband).max())
    evidence = gather_evidence(baseband / scale, fmin=fmin, fmax=fmax) if scale else None
    if evidence is None or not (voiced := evidence.voiced()).any():
        raise RadarSpeechError("No voice was found, so there are no harmonics; vmd splits any signal.")
    modes = evidence.harmonics.modes()[:, : len(baseband)] * scale
    centres = float(np.median(evidence.harmonics.f0[voiced])) * np.arange(1, len(modes) + 1)
    return Decomposition(modes, centres, BASEBAND_RATE, SWEEPS)
