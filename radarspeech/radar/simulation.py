"""A CW radar aimed at a throat, and the sound card that records it, in physical units.

The echo's phase moves by 4 pi / wavelength for each metre that the skin moves. The sizes in `CONDITIONS`
are assumptions about real set-ups, not measurements of them.
"""

from dataclasses import dataclass, fields
from numbers import Complex, Integral
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Literal, get_args

import numpy as np
import soxr

from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.radar.displacement import radians_per_metre
from radarspeech.radar.throat import Kind, throat_vibration
from radarspeech.signals import Array, Audio, Capture, PitchTrack
from radarspeech.signals.waveforms import check_rate

MAX_SAMPLES = 30_000_000
MODEL_RATE = 4000  # all but the noise lies below 2 kHz

_NOISE_BAND_HZ = 1000
_RUN_UP_S = 0.5  # of signal before time 0, in which the coupling capacitor settles
_JAW_HZ = 7  # about the fastest rate of syllables
_BREATH_M = 1.5e-3  # RMS of the chest in quiet breathing


@dataclass(frozen=True, kw_only=True)
class RadarScene:
    """The set-up. The defaults are a seated speaker and a laptop's line input.

    Attributes
    ----------
    carrier_hz : float
        The radar's frequency.
    rate : float
        Samples per second of the capture.
    vibration_m : float
        RMS displacement of the skin in loud voicing.
    sway_m : float
        RMS of the body's motion: breathing, drift, and the larynx moving with each syllable.
    jaw_db, chest_db : float
        The echoes of the jaw and of the chest against the throat's, if the beam is wide enough to hold them.
    jaw_m : float
        How far the jaw moves along the beam, on a loud syllable.
    gain_imbalance_db, phase_imbalance_deg : float
        The error of Q against I.
    clutter : complex
        Echoes of things that stand still, relative to the throat's echo.
    coupling_hz : float
        Corner of the input's high-pass filter; 0 is DC-coupled.
    mains_hz : float
        The rated frequency of the hum, about which it wanders.
    hum_db : float
        The hum's fundamental against the vibration.
    snr_db : float
        The vibration against the white noise of both channels below 1 kHz.
    passer_by_db : float
        The Doppler echo of someone who walks to and fro, against the vibration.
    channels : {1, 2}
        1 keeps only I.

    Examples
    --------
    >>> rs.RadarScene(snr_db=10, mains_hz=60)
    RadarScene(mains_hz=60, snr_db=10)
    """

    carrier_hz: float = 24e9
    rate: float = 44_100
    vibration_m: float = 5e-6
    sway_m: float = 1e-3
    jaw_db: float = -np.inf
    chest_db: float = -np.inf
    jaw_m: float = 8e-3
    gain_imbalance_db: float = 1.0
    phase_imbalance_deg: float = 5.0
    clutter: complex = 0.3 - 0.2j
    coupling_hz: float = 10.0
    mains_hz: float = 50.0
    hum_db: float = -15.0
    snr_db: float = 20.0
    passer_by_db: float = -np.inf
    channels: Literal[1, 2] = 2

    def __post_init__(self) -> None:
        require_numbers(rate=self.rate, **{name: getattr(self, name) for name in _LIMITS})
        check_rate(self.rate, name="The scene")
        for name, (least, most) in _LIMITS.items():
            if not least <= (value := getattr(self, name)) <= most:
                usual = getattr(RadarScene, name)
                raise RadarSpeechError(f"{name} is {value:g}; give {least:g} to {most:g}, such as {usual:g}.")
        if not (isinstance(self.clutter, Complex) and np.isfinite(self.clutter)):
            raise RadarSpeechError(f"clutter is {self.clutter!r}; give a number, such as 0.3 - 0.2j.")
        if self.channels not in (1, 2):
            raise RadarSpeechError(f"channels is {self.channels!r}; give 1 or 2.")

    def __repr__(self) -> str:
        changed = [field.name for field in fields(self) if getattr(self, field.name) != field.default]
        return f"RadarScene({', '.join(f'{name}={getattr(self, name):g}' for name in changed)})"

    @property
    def radians_per_metre(self) -> float:
        """How far the echo's phase turns as the skin moves."""
        return radians_per_metre(self.carrier_hz)


_LIMITS = {
    "carrier_hz": (1e8, 1e12),
    "vibration_m": (1e-12, 1e-2),
    "sway_m": (0, 0.1),
    "jaw_db": (-np.inf, 40),
    "chest_db": (-np.inf, 40),
    "jaw_m": (0, 0.05),
    "gain_imbalance_db": (-20, 20),
    "phase_imbalance_deg": (-80, 80),
    "coupling_hz": (0, 500),
    "mains_hz": (10, 1000),
    "hum_db": (-np.inf, 100),
    "snr_db": (-100, np.inf),
    "passer_by_db": (-np.inf, 100),
}

CONDITIONS = MappingProxyType(
    {
        "bench": RadarScene(
            sway_m=2e-4, gain_imbalance_db=0, phase_imbalance_deg=0, coupling_hz=0, hum_db=-np.inf, snr_db=30
        ),
        "jack": RadarScene(),
        "hum": RadarScene(hum_db=6, mains_hz=60),
        "moving": RadarScene(sway_m=6e-3, coupling_hz=20, snr_db=15),
        "jaw": RadarScene(jaw_db=-5, chest_db=3),
        "faint": RadarScene(snr_db=0, hum_db=-10),
    }
)
"""Named scenes, from a DC-coupled digitizer on a bench to a signal as weak as the noise."""


@dataclass(frozen=True, eq=False)
class Simulation:
    """A simulated capture and the truth behind it, all on one clock.

    Attributes
    ----------
    capture : Capture
        Its peak is half of full scale.
    pitch : PitchTrack
        The voice's F0, and its level in metres.
    vibration, displacement : Audio
        Metres: the voice alone, and the voice with the body's motion.
    gain : float
        Units of the capture for each metre of vibration.

    Examples
    --------
    >>> simulation = rs.simulate(rs.PitchTrack([0, 1], 120), rng=0)
    >>> simulation
    <Simulation: 1.00 s at 44100 Hz, 100 % voiced>
    >>> round(1e6 * simulation.vibration.samples.std())  # micrometres
    5
    """

    capture: Capture
    pitch: PitchTrack
    vibration: Audio
    displacement: Audio
    gain: float

    def __repr__(self) -> str:
        capture, voiced = self.capture, 100 * self.pitch.voiced.mean()
        return f"<Simulation: {capture.duration:.2f} s at {capture.rate:g} Hz, {voiced:.0f} % voiced>"


def simulate(
    source: Audio | PitchTrack | str | Path,
    *,
    scene: RadarScene | str = "jack",
    kind: Kind = "speech",
    rng: np.random.Generator | int,
) -> Simulation:
    """Simulate the capture of a voice.

    Parameters
    ----------
    source : Audio, PitchTrack, str or Path
        The voice, or a sound file of it. A track with no voiced frame gives an empty room.
    scene : RadarScene or {"bench", "jack", "hum", "moving", "jaw", "faint"}
        The set-up, or the name of one in `CONDITIONS`.
    kind : {"speech", "accelerometer", "displacement"}
        What an `Audio` source recorded. Of speech only F0, voicing and level reach the throat.
    rng : Generator or int
        Draws the motion, the distance, the hum and the noise.

    Returns
    -------
    Simulation
        The capture, and the truth behind it.

    Examples
    --------
    >>> simulation = rs.simulate(rs.PitchTrack([0, 1], [110, 140]), scene="hum", rng=0)
    >>> round(rs.track_pitch(simulation.capture).f0[50])
    125
    """
    if isinstance(source, str | PathLike):
        from radarspeech.io.audio import read_audio

        source = read_audio(source)
    require_type("source", source, Audio, PitchTrack)
    require_type("scene", scene, RadarScene, str)
    if not (isinstance(rng, np.random.Generator) or (isinstance(rng, Integral) and rng >= 0)):
        raise RadarSpeechError(f"rng is {rng!r}; give a NumPy Generator, or a seed such as 0.")
    if kind not in get_args(Kind):
        raise RadarSpeechError(f"kind is {kind!r}; choose from {', '.join(get_args(Kind))}.")
    if isinstance(source, PitchTrack) and kind != "speech":
        raise RadarSpeechError(f"kind={kind!r} tells what a recording holds; leave it out with a PitchTrack.")
    scene, rng = named_scene(scene) if isinstance(scene, str) else scene, np.random.default_rng(rng)
    duration = source.duration if isinstance(source, Audio) else source.times[-1]
    if not 0.05 <= duration <= (longest := MAX_SAMPLES / max(scene.rate, MODEL_RATE)):
        raise RadarSpeechError(f"The voice lasts {duration:g} s; give 0.05 to {longest:.0f} s at this rate.")
    voice, pitch = throat_vibration(source, kind=kind, rate=MODEL_RATE, rng=rng)
    return observe(voice, pitch, scene=scene, rng=rng, duration=duration)


def observe(
    voice: Array, pitch: PitchTrack, *, scene: RadarScene, rng: np.random.Generator, duration: float
) -> Simulation:
    """Capture any motion of the skin, shape (n,) at `MODEL_RATE` in units of the scene's `vibration_m`."""
    run_up = round(_RUN_UP_S * MODEL_RATE)
    kept = slice(run_up, run_up + len(voice))
    vibration = scene.vibration_m * np.pad(voice, run_up)
    times = np.arange(len(vibration)) / MODEL_RATE
    displacement = vibration + scene.sway_m * _sway(times, rng)

    level = scene.radians_per_metre * scene.vibration_m
    echo = np.exp(1j * (scene.radians_per_metre * displacement + rng.uniform(0, 2 * np.pi)))
    if max(scene.jaw_db, scene.chest_db) > -np.inf:
        loudness = np.interp(times - _RUN_UP_S, pitch.times, pitch.level, left=0, right=0)
        echo += _jaw_and_chest(times, displacement - vibration, vibration, loudness, scene, rng)
    echo += level * 10 ** (scene.passer_by_db / 20) * _passer_by(times, scene, rng)
    baseband = _couple(_mix(echo, scene) + scene.clutter, scene.coupling_hz)
    baseband += level * 10 ** (scene.hum_db / 20) * _hum(times, scene.mains_hz, rng)

    iq = soxr.resample(np.c_[baseband.real, baseband.imag], MODEL_RATE, scene.rate, quality="VHQ")
    iq = iq[round(_RUN_UP_S * scene.rate) :][: round(duration * scene.rate)]
    noise = level * 10 ** (-scene.snr_db / 20) * np.sqrt(scene.rate / 4 / _NOISE_BAND_HZ)
    iq += noise * rng.standard_normal(iq.shape)
    scale = 0.5 / np.abs(iq).max()
    return Simulation(
        Capture(scale * (iq @ [1, 1j] if scene.channels == 2 else iq[:, 0]), scene.rate),
        PitchTrack(pitch.times, pitch.f0, pitch.level * scene.vibration_m),
        Audio(vibration[kept], MODEL_RATE),
        Audio(displacement[kept], MODEL_RATE),
        scale * scene.radians_per_metre,
    )


def named_scene(name: str) -> RadarScene:
    """Look a scene up in `CONDITIONS`."""
    if name not in CONDITIONS:
        raise RadarSpeechError(f"There is no condition {name!r}; choose from {', '.join(CONDITIONS)}.")
    return CONDITIONS[name]


def _wave(times: Array, low_hz: float, high_hz: float, rng: np.random.Generator) -> Array:
    """A few sinusoids from a band, of unit RMS in all."""
    count = 5
    tones = zip(np.exp(rng.uniform(np.log(low_hz), np.log(high_hz), count)), rng.random(count), strict=True)
    return np.sqrt(2 / count) * sum(np.sin(2 * np.pi * (hertz * times + start)) for hertz, start in tones)


def _sway(times: Array, rng: np.random.Generator) -> Array:
    breathing, drift, syllables = (
        _wave(times, 0.2, 0.35, rng),
        _wave(times, 0.05, 1, rng),
        _wave(times, 1.5, 5, rng),
    )
    return 0.7 * breathing + 0.7 * drift + 0.15 * syllables


def _jaw_and_chest(
    times: Array, sway: Array, vibration: Array, loudness: Array, scene: RadarScene, rng: np.random.Generator
) -> Array:
    """Both sway with the throat, and carry a little of its vibration. The jaw opens as the voice grows."""
    hertz = np.fft.rfftfreq(len(times), 1 / MODEL_RATE)
    opening = np.fft.irfft(np.fft.rfft(np.minimum(loudness, 1.2)) / (1 + (hertz / _JAW_HZ) ** 6), len(times))
    parts = (
        (scene.jaw_db, scene.jaw_m * opening + 0.15 * vibration),
        (scene.chest_db, _BREATH_M * _wave(times, 0.2, 0.35, rng) + 0.15 * vibration),
    )
    phases = [scene.radians_per_metre * (sway + metres) + rng.uniform(0, 2 * np.pi) for _, metres in parts]
    return np.sum(
        [10 ** (db / 20) * np.exp(1j * at) for (db, _), at in zip(parts, phases, strict=True)], axis=0
    )


def _passer_by(times: Array, scene: RadarScene, rng: np.random.Generator) -> Array:
    """The echoes of a trunk that paces at up to 1.3 m/s, and of two limbs that swing about it."""
    pace = 2 * np.pi * (times / 12 + rng.random())
    trunk, swing = 2.5 * np.sin(pace), 0.15 * np.cos(pace) * np.sin(2 * np.pi * 0.9 * times)
    parts = ((0.9, trunk), (0.3, trunk + swing), (0.3, trunk - swing))
    return np.sum([size * np.exp(1j * scene.radians_per_metre * metres) for size, metres in parts], axis=0)


def _mix(echo: Array, scene: RadarScene) -> Array:
    skewed = (echo * np.exp(1j * np.radians(scene.phase_imbalance_deg))).imag
    return echo.real + 1j * 10 ** (scene.gain_imbalance_db / 20) * skewed


def _couple(baseband: Array, corner_hz: float) -> Array:
    """A series capacitor, charged at the start."""
    if not corner_hz:
        return baseband
    from scipy.signal import bilinear, lfilter

    return lfilter(*bilinear([1, 0], [1, 2 * np.pi * corner_hz], MODEL_RATE), baseband - baseband[0])


def _hum(times: Array, mains_hz: float, rng: np.random.Generator) -> Array:
    """Mains a little off its rating and wandering, with a fundamental of unit RMS over both channels."""
    hertz = mains_hz + rng.uniform(-0.05, 0.05) + 0.02 * _wave(times, 0.02, 0.3, rng)
    phase = 2 * np.pi * np.cumsum(hertz) / MODEL_RATE
    hum = np.zeros(len(times), complex)
    for order in range(1, min(12, int(MODEL_RATE / 2 / mains_hz))):
        size = 1 if order == 1 else rng.uniform(0.3, 1) / order
        # A harmonic reaches the two channels by nearly the same path.
        start, lag = rng.uniform(0, 2 * np.pi), rng.normal(0, 0.3)
        hum += size * (np.cos(order * phase + start) + 1j * np.cos(order * phase + start + lag))
    return hum
