"""Voices with a known F0, and motion that is no voice, for fitting and scoring the F0 tracker.

A `Source` is the skin's motion before any radar sees it. Its unit is the RMS of loud voicing.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soxr
from scipy import signal

import radarspeech as rs
from radarspeech.radar.simulation import MODEL_RATE, observe
from radarspeech.radar.throat import throat_vibration
from radarspeech.signals import Array, frame_times

Rng = np.random.Generator

_MILLIMETRE = 1e-3 / rs.RadarScene().vibration_m


@dataclass(frozen=True)
class Source:
    speaker: str
    motion: Array  # shape (n,), at MODEL_RATE
    heard: rs.PitchTrack  # Praat's F0 of the motion, and the level that moves the jaw
    truth: rs.PitchTrack  # in the frames where it is known

    def capture(self, scene: rs.RadarScene, rng: Rng) -> rs.Capture:
        duration = len(self.motion) / MODEL_RATE
        return observe(self.motion, self.heard, scene=scene, rng=rng, duration=duration).capture


def laryngograph_sentences(folder: Path) -> list[Source]:
    """NAME.microphone.flac stands in for the throat; NAME.csv is the truth. Two letters name the speaker."""
    sources = []
    for path in sorted(folder.glob("*.microphone.flac")):
        table = path.with_name(path.name.replace("microphone.flac", "csv"))
        truth = rs.PitchTrack(*np.genfromtxt(table, delimiter=",", skip_header=1).T)
        sources.append(Source(path.name[:2], *_through_skin(path), truth))
    return sources


def throats(folder: Path) -> list[Source]:
    """NAME.accelerometer.flac. The truth is where Praat reads it and NAME.mic.flac alike, away from edges."""
    sources = []
    for path in sorted(folder.glob("*.accelerometer.flac")):
        motion, felt = _through_skin(path)
        heard = rs.praat_pitch(rs.read_audio(path.with_name(path.name.replace("accelerometer", "mic"))))
        other = felt.at(heard.times)
        agreed = (np.abs(np.log2(other.f0 / heard.f0)) < 1 / 24) | ~(other.voiced | heard.voiced)
        settled = np.convolve(heard.voiced, np.ones(3), "same") % 3 == 0
        sources.append(Source(path.name.split("_")[0], motion, felt, heard.at(heard.times[agreed & settled])))
    return sources


def _through_skin(path: Path) -> tuple[Array, rs.PitchTrack]:
    sound = rs.read_audio(path)
    return throat_vibration(sound, kind="accelerometer", rate=MODEL_RATE, rng=np.random.default_rng(0))


def retold(source: Source, rng: Rng) -> Source:
    """The same sentence from another throat: faster or slower, so higher or lower, and of another colour."""
    speed = _spread(rng, 0.75, 1.35)
    motion = soxr.resample(source.motion, MODEL_RATE * speed, MODEL_RATE)
    hertz = np.fft.rfftfreq(len(motion), 1 / MODEL_RATE)
    gains = np.maximum(hertz / 100, 1) ** rng.uniform(-0.7, 1.2)
    coloured = np.fft.irfft(np.fft.rfft(motion) * gains, len(motion))
    heard, truth = (
        replace(track, times=track.times / speed, f0=track.f0 * speed)
        for track in (source.heard, source.truth)
    )
    return Source(source.speaker, coloured * motion.std() / coloured.std(), heard, truth)


def with_plosives(source: Source, rng: Rng) -> Source:
    """Add the thumps of a larynx that jumps and of air that is let go, mostly close to the voicing."""
    motion, truth, size = source.motion.copy(), source.truth, _spread(rng, 0.1, 1.5)
    near = np.convolve(truth.voiced, np.hanning(15), "same")
    chance = ~truth.voiced * (0.01 + 0.04 * near)
    for time in truth.times[rng.random(len(chance)) < chance]:
        width, low = round(_spread(rng, 0.015, 0.08) * MODEL_RATE), _spread(rng, 50, 130)
        band = signal.butter(2, [low, low * rng.uniform(1.4, 3)], "band", fs=MODEL_RATE)
        thump = signal.lfilter(*band, np.pad(rng.standard_normal(width) * np.hanning(width), (0, width)))
        place = motion[max(round(time * MODEL_RATE) - width, 0) :][: len(thump)]
        place += size * _spread(rng, 0.3, 3) * thump[: len(place)] / np.abs(thump).max()
    return replace(source, motion=motion)


def roughened(source: Source, rng: Rng) -> Source:
    """Add noise that comes and goes with the voice, as hoarseness or a radar's phase noise does."""
    envelope = np.sqrt(np.convolve(source.motion**2, np.hanning(201) / 100, "same"))
    band = signal.butter(2, [60, _spread(rng, 300, 1200)], "band", fs=MODEL_RATE)
    noise = signal.lfilter(*band, rng.standard_normal(len(envelope)))
    return replace(source, motion=source.motion + _spread(rng, 0.15, 1.1) * envelope * noise / noise.std())


def invented_voice(rng: Rng, *, seconds: float = 3, held_at: float | None = None) -> Source:
    """Syllables or a held vowel, anywhere in the range, with any balance of harmonics."""
    times, samples = frame_times(seconds), np.arange(round(seconds * MODEL_RATE)) / MODEL_RATE
    depth = _spread(rng, 0.003, 0.2)
    centre = _spread(rng, 80, 300) if rng.random() < 0.4 else _spread(rng, 50, 800)
    openness = rng.choice([-0.3, 0.2, 0.6, 5])
    if held_at:
        depth, centre, openness = _spread(rng, 0.001, 0.015), held_at, 5
    melody = np.clip(centre * np.exp(depth * _wander(rng, len(times), rng.uniform(8, 30))), 50, 800)
    opening = _wander(rng, len(times), _spread(rng, 4, 30)) + openness
    swell = np.exp(rng.uniform(0, 0.6) * _wander(rng, len(times), 10))
    level = np.where(opening > 0, np.minimum(rng.uniform(0.1, 1) + 2 * opening, 1) * swell, 0)
    flutter = 1 + _spread(rng, 0.0005, 0.01) * _wander(rng, len(samples), 30)
    phase = 2 * np.pi * np.cumsum(np.interp(samples, times, melody) * flutter) / MODEL_RATE
    orders = np.arange(1, min(9, int(0.45 * MODEL_RATE / melody.max()) + 1))
    sizes = orders ** -rng.uniform(0.5, 3) * np.exp(0.6 * rng.standard_normal(len(orders)))
    if (style := rng.random()) < 0.15:
        sizes[0] = sizes[1] * rng.uniform(0.08, 0.5)
    elif style < 0.25:
        sizes[1:] = 0
    wave = np.cos(np.outer(phase, orders) + rng.uniform(0, 2 * np.pi, len(orders))) @ sizes
    truth = rs.PitchTrack(times, np.where(opening > 0, melody, np.nan), level)
    return Source("invented", wave / wave.std() * np.interp(samples, times, level), truth, truth)


def nobody(seconds: float) -> Source:
    """A throat at rest."""
    truth = rs.PitchTrack(frame_times(seconds), np.nan)
    return Source("nobody", np.zeros(round(seconds * MODEL_RATE)), truth, truth)


def followed_by(source: Source, motion: Array) -> Source:
    """The source, and then that motion in a pause."""
    after = np.pad(motion, MODEL_RATE // 4)
    times = len(source.motion) / MODEL_RATE + frame_times(len(after) / MODEL_RATE)[2:]
    truth = rs.PitchTrack.join([source.truth, rs.PitchTrack(times, np.nan)])
    return Source(source.speaker, np.r_[source.motion, after], source.heard, truth)


def knock(rng: Rng) -> Array:
    """One to three modes of a table or a tripod, which ring down."""
    times = np.arange(MODEL_RATE * 2 // 5) / MODEL_RATE
    lowest, decay = _spread(rng, 50, 500), _spread(rng, 0.01, 0.08)
    modes = [(1.0, 1.0), *((rng.uniform(1.3, 4), rng.uniform(0.05, 0.6)) for _ in range(rng.integers(3)))]
    ring = sum(
        size * np.sin(2 * np.pi * min(lowest * ratio, 1500) * times) * np.exp(-times * ratio**0.5 / decay)
        for ratio, size in modes
    )
    return _spread(rng, 0.5, 60) * ring * np.minimum((times[-1] - times) / 0.1, 1)


def cough(rng: Rng) -> Array:
    """A burst of noise, with a broad resonance."""
    times, low = np.arange(MODEL_RATE * 2 // 5) / MODEL_RATE, _spread(rng, 40, 200)
    band = signal.butter(2, [low, low * rng.uniform(1.8, 6)], "band", fs=MODEL_RATE)
    noise = signal.lfilter(*band, rng.standard_normal(len(times)))
    return _spread(rng, 0.3, 20) * noise / noise.std() * np.exp(-times / _spread(rng, 0.02, 0.2))


def heartbeat(rng: Rng) -> Array:
    """Thumps of up to a millimetre."""
    times, hertz, width = np.arange(2 * MODEL_RATE) / MODEL_RATE, rng.uniform(12, 42), rng.uniform(0.02, 0.06)
    since = (times % rng.uniform(0.5, 1)) - 0.25
    return (
        _spread(rng, 0.03, 1)
        * _MILLIMETRE
        * np.exp(-((since / width) ** 2))
        * np.sin(2 * np.pi * hertz * since)
    )


def swing(rng: Rng) -> Array:
    """A plucked ruler: too slow for a voice, but so wide that its Doppler has harmonics among the voices."""
    times = np.arange(3 * MODEL_RATE) / MODEL_RATE
    envelope = _spread(rng, 1, 40) * _MILLIMETRE * np.exp(-rng.uniform(1.5, 5) * times)
    return envelope * np.sin(2 * np.pi * rng.uniform(8, 35) * times) * np.minimum(times[-1] - times, 1)


def with_traffic(capture: rs.Capture, rng: Rng, *, stride_m: float = 0) -> rs.Capture:
    """Add the Doppler of a car, or of a walker whose limbs swing by up to `stride_m`."""
    times, parts, nearest = capture.times[:, None], rng.choice([1, 1, 2, 3, 6]), rng.uniform(1, 10)
    along = _spread(rng, 0.5, 2 if stride_m else 15) * (times - rng.uniform(-1, 2) * capture.duration)
    strides = np.sin(
        2 * np.pi * (rng.uniform(0.7, 1.1) * rng.integers(1, 3, parts) * times + rng.random(parts))
    )
    metres = np.hypot(
        nearest, along + rng.uniform(-1, 1, parts) + stride_m * rng.random(parts) ** 3 * strides
    )
    echo = ((nearest / metres) ** 2 * np.exp(1j * rs.RadarScene().radians_per_metre * metres)) @ rng.random(
        parts
    )
    skewed = echo.real + 1j * rng.uniform(0.8, 1.25) * (echo * np.exp(0.15j * rng.standard_normal())).imag
    added = _spread(rng, 0.003, 0.3) * (skewed if capture.is_quadrature else skewed.real)
    return rs.Capture(capture.samples + added, capture.rate)


def any_scene(rng: Rng) -> rs.RadarScene:
    """A set-up drawn from a wider range than the named conditions span."""
    wide_beam = rng.random() < 0.35
    return rs.RadarScene(
        rate=MODEL_RATE,
        sway_m=_spread(rng, 1e-4, 7e-3),
        jaw_db=rng.uniform(-12, 0) if wide_beam else -np.inf,
        chest_db=rng.uniform(-6, 6) if wide_beam else -np.inf,
        jaw_m=rng.uniform(3e-3, 12e-3),
        gain_imbalance_db=rng.uniform(-3, 3),
        phase_imbalance_deg=rng.uniform(-15, 15),
        coupling_hz=rng.choice([0, 10, 20]),
        mains_hz=rng.choice([50, 60]),
        hum_db=rng.uniform(-35, 12) if rng.random() < 0.8 else -np.inf,
        snr_db=rng.uniform(-3, 5) if rng.random() < 0.25 else rng.uniform(5, 45),
        channels=1 if rng.random() < 0.25 else 2,
    )


def _spread(rng: Rng, least: float, most: float) -> float:
    """Uniform on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


def _wander(rng: Rng, length: int, sigma: float) -> Array:
    """Smooth noise of about unit variance."""
    bell = signal.windows.gaussian(round(8 * sigma), sigma)
    return np.convolve(rng.standard_normal(length + len(bell) - 1), bell / np.linalg.norm(bell), "valid")
