"""The SNR that jitter, shimmer and HNR need, on simulated radar: ``python benchmarks/voice_quality.py``.

With a folder of NAME.accelerometer.flac and NAME.mic.flac, also their readings on running speech.
"""

import sys
from pathlib import Path

import numpy as np

import radarspeech as rs

RATE = 16_000
SNRS_DB = (40, 30, 25, 20, 10)
VOICES = {"Steady": (0, 0), "Healthy": (0.5, 3), "Rough": (2, 8)}  # jitter and shimmer in percent


def vowel(f0: float, jitter: float, shimmer: float, rng: np.random.Generator) -> rs.Audio:
    """Two seconds of a skin that rings briefly after each pulse, with exactly this jitter and shimmer."""
    scatter = rng.standard_normal((2, round(2 * f0)))
    scatter /= np.abs(np.diff(scatter)).mean(axis=1, keepdims=True)
    periods, sizes = 1 + np.array([[jitter], [shimmer]]) / 100 * scatter
    times = np.arange(round(2.6 * RATE)) / RATE
    wave = np.zeros(len(times))
    for pulse, size in zip(0.3 + np.cumsum(periods) / f0, sizes, strict=True):
        after = (times > pulse) & (times < pulse + 3 / f0)
        cycles = (times[after] - pulse) * f0
        wave[after] += size * cycles * np.exp(-6 * cycles) * np.sin(2 * np.pi * 1.6 * cycles)
    return rs.Audio(wave, RATE)


def on_radar(source: rs.Audio, kind: str, snr_db: float, seed: int) -> rs.VoiceQuality:
    scene = rs.RadarScene(rate=8000, snr_db=snr_db)
    return rs.voice_quality(rs.simulate(source, kind=kind, scene=scene, rng=seed).capture)


def print_row(name: str, readings: list[list[rs.VoiceQuality]]) -> None:
    means = np.mean([[(q.jitter, q.shimmer, q.hnr) for q in row] for row in readings], axis=0)
    print(f"| {name} | " + " | ".join("{:.2f} / {:.1f} / {:.0f}".format(*cell) for cell in means) + " |")


print("Jitter, % / shimmer, % / HNR, dB")
print("| Voice | Praat, no radar | Ours, no radar | " + " | ".join(f"{snr} dB" for snr in SNRS_DB) + " |")
for name, (jitter, shimmer) in VOICES.items():
    sounds = [vowel(f0, jitter, shimmer, np.random.default_rng(f0)) for f0 in (90, 110, 135, 170, 210, 260)]
    readings = [
        [rs.praat_voice_quality(sound), rs.voice_quality(sound, pitch=rs.praat_pitch(sound))]
        + [on_radar(sound, "displacement", snr, seed) for snr in SNRS_DB]
        for seed, sound in enumerate(sounds)
    ]
    print_row(f"{name}: {jitter} / {shimmer}", readings)

if len(sys.argv) > 1:
    print("| Voice | Praat, microphone | Praat, skin | Ours, skin | 40 dB | 20 dB |")
    readings = []
    for seed, path in enumerate(sorted(Path(sys.argv[1]).glob("*.accelerometer.flac"))):
        throat, microphone = (
            rs.read_audio(str(path).replace("accelerometer", n)) for n in ("accelerometer", "mic")
        )
        skin = rs.simulate(throat, kind="accelerometer", rng=0).vibration
        readings.append(
            [rs.praat_voice_quality(microphone), rs.praat_voice_quality(skin), rs.voice_quality(skin)]
            + [on_radar(throat, "accelerometer", snr, seed) for snr in (40, 20)]
        )
    print_row("Sentences", readings)
    for measure in ("jitter", "shimmer", "hnr"):
        values = np.array([[getattr(quality, measure) for quality in row] for row in readings])
        print(f"Correlation of {measure} with the microphone's: {np.corrcoef(values.T)[0].round(2)}")
