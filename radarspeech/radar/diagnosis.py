"""What is wrong with a radar set-up, judged from one capture, and what to do about it."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from radarspeech.errors import require_type
from radarspeech.io.capture import Channels, examine_capture
from radarspeech.radar import measurements
from radarspeech.radar.carrier import find_carrier
from radarspeech.radar.decimation import decimate
from radarspeech.radar.demodulation import follow_axis
from radarspeech.radar.displacement import fit_ellipse, imbalance
from radarspeech.radar.filters import TINY, power, voice_band
from radarspeech.radar.gaps import longest_stretch
from radarspeech.radar.hum import find_hum
from radarspeech.radar.pitch import track_pitch
from radarspeech.signals import Capture

MEASURED_SECONDS = 300
"""Clipping and gaps are sought in the whole capture, and all else in this much of its start."""

_LOW_SNR_DB = 10
_LOUD_HUM_DB = -10
_MOVING_FLOOR_DB = 6
_GAIN_IMBALANCE_DB = 2
_PHASE_IMBALANCE_DEG = 10


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Measurements of a capture, each None where the capture does not show it, and the faults found.

    Attributes
    ----------
    capture : Capture
        The channels that were taken for the radar.
    snr_db : float or None
        Loud voicing against the noise below 1 kHz.
    hum_db, mains_hz : float or None
        All steady lines against loud voicing, or against the noise if nobody speaks; the mains frequency.
    gain_imbalance_db, phase_imbalance_deg : float or None
        The error of Q against I.
    traces_ellipse : bool
        Whether I and Q are seen to be DC-coupled, so that `measure_displacement` will work.
    faults : dict of str to str
        A sentence with a remedy for each of: ``microphone``, ``wiring``, ``not finite``, ``cut short``,
        ``gaps``, ``segments``, ``uneven clock``, ``clipping``, ``dropouts``, ``gating``, ``gain control``,
        ``no voice``, ``noise``, ``hum``, ``steady lines``, ``passer-by``, ``imbalance``. With ``microphone``
        nothing is measured.
    carrier_offset_hz : float or None
        Where a software radio's carrier starts, if not at 0 Hz. It is removed before all else is measured.

    Examples
    --------
    >>> print(rs.diagnose("data_samples/test/take09.radar.wav"))
    capture ... I and Q
    signal to noise ... dB
    ...
    """

    capture: Capture
    snr_db: float | None
    hum_db: float | None
    mains_hz: float | None
    gain_imbalance_db: float | None
    phase_imbalance_deg: float | None
    traces_ellipse: bool
    faults: dict[str, str]
    carrier_offset_hz: float | None = None

    def __repr__(self) -> str:
        snr = "no voice" if self.snr_db is None else f"SNR {self.snr_db:.0f} dB"
        return (
            f"<Diagnosis of {self.capture.duration:.1f} s: {snr}; faults: {', '.join(self.faults) or 'none'}>"
        )

    def __str__(self) -> str:
        channels = "I and Q" if self.capture.is_quadrature else "one channel"
        rows = {
            "capture": f"{self.capture.duration:.1f} s at {self.capture.rate:g} Hz, {channels}",
            "signal to noise": "no voice" if self.snr_db is None else f"{self.snr_db:.0f} dB",
            "hum": "none",
        }
        if self.hum_db is not None:
            rows["hum"] = f"{self.hum_db:+.0f} dB against the {'noise' if self.snr_db is None else 'voice'}"
            rows["hum"] += f", mains at {self.mains_hz:.2f} Hz" if self.mains_hz else ""
        if self.carrier_offset_hz is not None:
            rows["carrier"] = f"{self.carrier_offset_hz:+.0f} Hz from the centre; it is followed and removed"
        if self.capture.is_quadrature:
            rows["I/Q imbalance"] = (
                "not measured; for that, move a hand towards the radar and back"
                if self.gain_imbalance_db is None
                else f"{self.gain_imbalance_db:+.1f} dB, {self.phase_imbalance_deg:+.1f} degrees"
            )
        if self.capture.is_quadrature and self.carrier_offset_hz is None:
            rows["coupling"] = "DC" if self.traces_ellipse else "AC, or too little motion to tell"
        if "microphone" in self.faults:
            rows = {"capture": f"{self.capture.duration:.1f} s at {self.capture.rate:g} Hz"}
        findings = [f"- {kind.capitalize()}: {advice}" for kind, advice in self.faults.items()]
        return "\n".join(
            [*(f"{name:17}{text}" for name, text in rows.items()), "", *(findings or ["No fault found."])]
        )


def diagnose(
    capture: Capture | str | Path, *, rate: float | None = None, channels: Channels = None
) -> Diagnosis:
    """Measure a capture and name its faults. Ten seconds of speech with pauses show the most.

    Parameters
    ----------
    capture : Capture, str or Path
        A file's faults are returned, not warned of.
    rate : float, optional
        Samples per second, for a file, as in `read_capture`.
    channels : str or sequence of str, optional
        The role of each channel, for a file, as in `read_capture`.

    Returns
    -------
    Diagnosis
        Printing it gives a report.

    Examples
    --------
    >>> radar = rs.read_capture("data_samples/test/take09.radar.wav")
    >>> "wiring" in rs.diagnose(rs.Capture.from_iq(radar.samples.real, radar.samples.real, radar.rate)).faults
    True
    """
    require_type("capture", capture, Capture, str, PathLike)
    capture, faults = examine_capture(capture, rate=rate, channels=channels)
    if "microphone" in faults:
        return Diagnosis(capture, None, None, None, None, None, False, {"microphone": faults["microphone"]})
    head = Capture(capture.samples[: round(MEASURED_SECONDS * capture.rate)], capture.rate)
    level = track_pitch(head).level
    carrier = find_carrier(head.samples, head.rate)
    baseband = decimate(head, remove_carrier=True)
    scale = float(np.abs(baseband).max()) or 1.0
    baseband = baseband / scale

    band = voice_band(longest_stretch(baseband))
    hum = find_hum(band)
    noise = measurements.noise_power(follow_axis(band - hum.samples))
    voice = float(np.mean((level[level >= level.max() / 5] / scale) ** 2))
    tracked = float(np.mean((level / scale) ** 2))
    stray = float(power(band - hum.samples).mean()) - noise - tracked  # neither voice, hum nor steady noise
    if stray > max(2 * noise, 2 * tracked):
        faults["passer-by"] = "most of the signal is no voice, but something that moves; keep the beam clear."
    if stray > max(2 * noise, 10 * tracked) or np.count_nonzero(level) < 10:
        voice = 0.0
    hum_power = float(power(hum.samples).mean())
    snr_db = _decibels(voice / noise) if voice else None
    hum_db = _decibels(hum_power / (voice or noise)) if hum_power > 0.05 * noise else None

    ellipse = fit_ellipse(baseband) if capture.is_quadrature and not carrier else None
    gain_db = skew_deg = None
    if carrier:
        # Q over I, for a carrier with this image, is the gain and the skew as one complex number.
        ratio = np.conj((1 - carrier.image) / (1 + carrier.image))
        gain_db, skew_deg = _decibels(abs(ratio) ** 2), float(np.angle(ratio, deg=True))
    elif ellipse:
        gain_db, skew_deg = _decibels(ellipse.gain**2), float(np.degrees(ellipse.skew))
    elif capture.is_quadrature and (covariance := measurements.covariance_of_turns(baseband)) is not None:
        gain, skew = imbalance(covariance)
        gain_db, skew_deg = _decibels(gain**2), float(np.degrees(skew))

    if not {"clipping", "gating", "dropouts", "gaps"} & set(
        faults
    ):  # each of these would also show as the next two
        faults |= _chain_faults(head)
    faults |= _signal_faults(snr_db, hum_db, hum.other_hz)
    unbalanced = abs(gain_db or 0) > _GAIN_IMBALANCE_DB or abs(skew_deg or 0) > _PHASE_IMBALANCE_DEG
    if unbalanced and not carrier:  # about a carrier, the imbalance is corrected
        faults["imbalance"] = (
            f"Q is off by {gain_db:+.1f} dB and {skew_deg:+.0f} degrees, so the voice's level varies as the "
            "body moves; match the gains and the filters of the two channels. F0 is not affected."
        )
    mains_hz = hum.mains_hz if hum_db is not None else None
    return Diagnosis(
        capture,
        snr_db,
        hum_db,
        mains_hz,
        gain_db,
        skew_deg,
        ellipse is not None,
        faults,
        carrier.hertz if carrier else None,
    )


def _chain_faults(capture: Capture) -> dict[str, str]:
    faults = {}
    if jumps := measurements.count_jumps(capture):
        faults["dropouts"] = (
            f"the signal jumps {jumps} time(s), as when samples are lost; record with a larger buffer."
        )
    if (swing := measurements.noise_swing_db(capture)) > _MOVING_FLOOR_DB:
        faults["gain control"] = (
            f"the noise floor moves by {swing:.0f} dB, as under automatic gain control or a noise gate; "
            "turn the system's audio enhancements off."
        )
    return faults


def _signal_faults(snr_db: float | None, hum_db: float | None, lines_hz: tuple[float, ...]) -> dict[str, str]:
    faults = {}
    if snr_db is None:
        faults["no voice"] = (
            "none was found; aim the radar at the bare throat from half a metre or less, and speak."
        )
    elif snr_db < _LOW_SNR_DB:
        faults["noise"] = (
            f"the voice is only {snr_db:.0f} dB above the noise; move closer, aim at the larynx, or amplify "
            "ahead of the sound card."
        )
    if hum_db is not None and hum_db > (0 if snr_db is None else _LOUD_HUM_DB):
        faults["hum"] = (
            "it is loud; it is subtracted, but harms short takes. Run everything on batteries, shorten "
            "the cable, and turn fluorescent lamps off."
        )
    if lines_hz:
        faults["steady lines"] = (
            f"tones at {', '.join(f'{hertz:.0f}' for hertz in sorted(lines_hz))} Hz are subtracted; look "
            "for a fan in the beam, or a switching supply."
        )
    return faults


def _decibels(power_ratio: float) -> float:
    return float(10 * np.log10(power_ratio + TINY))
