"""Files for Praat to open."""

from pathlib import Path

from radarspeech.io.output import atomic_path
from radarspeech.signals import FRAME_RATE, PitchTrack


def write_pitch_tier(path: str | Path, track: PitchTrack) -> None:
    """Write the voiced frames as a PitchTier. The format has no gaps: Praat draws a line across each."""
    start = min(0.0, track.times[0])
    end = max(track.times[-1], start + 1 / FRAME_RATE)
    points = zip(track.times[track.voiced], track.f0[track.voiced], strict=True)
    lines = [
        'File type = "ooTextFile"',
        'Object class = "PitchTier"',
        "",
        f"{start:.9g} {end:.9g} {track.voiced.sum()}",
    ]
    lines += (f"{time:.9g} {f0:.9g}" for time, f0 in points)
    with atomic_path(path) as scratch:
        scratch.write_text("\n".join(lines) + "\n", encoding="ascii")
