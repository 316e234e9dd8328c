"""Print how well the synthesizer speaks in other people's voices: ``python benchmarks/voices.py``.

The microphone recordings are from TAPS (Kim, Song and Chung 2025, CC BY 4.0).
"""

import grid
import numpy as np

import radarspeech as rs

HIGH_VOICE_HZ = 165

rows: dict[str, list[tuple[float, float]]] = {"Under": [], "Over": []}
for path in sorted(grid.GRID.parent.glob("throat/*.mic.flac")):
    speech = rs.read_audio(path)
    is_high = np.nanmedian(rs.praat_pitch(speech).f0) > HIGH_VOICE_HZ
    rows["Over" if is_high else "Under"].append(rs.intelligibility(rs.resynthesize(speech), speech))

print("| Median F0 | Speakers | STOI | ESTOI | Lowest ESTOI |\n" + "|---" * 5 + "|")
for group, scores in rows.items():
    stoi, estoi = np.transpose(scores)
    figures = f"{stoi.mean():.2f} | {estoi.mean():.2f} | {estoi.min():.2f}"
    print(f"| {group} {HIGH_VOICE_HZ} Hz | {len(scores)} | {figures} |")
