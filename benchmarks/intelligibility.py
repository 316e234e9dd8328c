"""Print the table of words understood and ESTOI on GRID: ``python benchmarks/intelligibility.py 60 800``.

The arguments are the numbers of training takes. Only the default is run for any but the first.
Video and sound are real; the radar is simulated.
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace

import grid
import numpy as np

import radarspeech as rs
from radarspeech.dsp.smoothing import smooth

CACHE = grid.WORK / "features"
DISTORTION_DB = 6


def distorted(example: rs.Example) -> rs.Example:
    """Give the radar's level a random gain that changes from one syllable to the next."""
    rng = np.random.default_rng(list(example.name.encode()))
    wander = smooth(rng.normal(size=(len(example.pitch.times) + 100, 1)), 8)[50:-50, 0]
    gain = 10 ** (DISTORTION_DB * wander / wander.std() / 20)
    return replace(example, pitch=replace(example.pitch, level=example.pitch.level * gain))


def faint(example: rs.Example) -> rs.Example:
    """Swap the radar's track for that of a capture whose signal is as weak as its noise."""
    take = FAINT[example.name]
    pitch = rs.Alignment(take.offset).apply(rs.track_pitch(take.radar), duration=example.lips.duration)
    return replace(example, pitch=pitch)


def cells(spoken: Iterable[tuple[str, rs.Audio]]) -> str:
    rows = [
        (LISTENER.words_right(speech, name), rs.intelligibility(speech, HEARD[name])[1])
        for name, speech in spoken
    ]
    words, estoi = np.mean(rows, axis=0)
    return f"{words:.0f} | {estoi:.2f}"


def recovered(
    count: int, change: Callable[[rs.Example], rs.Example] = lambda e: e, **settings: object
) -> str:
    method = settings.get("method", "default")
    training, test = (
        rs.load_examples(takes, method=method, cache=CACHE)[0] for takes in (grid.takes("train", count), TEST)
    )
    model = rs.fit_speaker(list(map(change, training)), **settings)
    spoken = {
        example.name: rs.recover(example.pitch, example.lips, model, offset=0, force=True).speech
        for example in map(change, test)
    }
    silence = rs.Audio(np.zeros(16_000), 16_000)  # for a take that the trackers could not use
    return cells((name, spoken.get(name, silence)) for name in HEARD)


COUNTS = [int(count) for count in sys.argv[1:]] or [60]
TEST, LISTENER = grid.takes("test"), grid.Listener()
HEARD = {take.name: rs.read_audio(take.video) for take in TEST}
FAINT = {
    take.name: take
    for part in ("train", "test")
    for take in grid.takes(part, max(COUNTS[0], 60), condition="faint")
}
ROWS = {
    "The paper's method": {"method": "paper"},
    "Radar alone": {"sensors": ["radar"]},
    "Lips alone (the radar gives only F0 and voicing)": {"sensors": ["lips"]},
    "**Lips and radar**": {},
    "Lips and a faint radar (0 dB SNR)": {"change": faint},
    f"Lips and radar, level distorted by {DISTORTION_DB} dB RMS": {"change": distorted},
}

print("| Speech |", *(f"Words, %, {count} takes | ESTOI |" for count in COUNTS))
print("|---" * (1 + 2 * len(COUNTS)) + "|")
for label, settings in ROWS.items():
    row = [recovered(count, **settings) if count == COUNTS[0] or not settings else "|" for count in COUNTS]
    print(f"| {label} |", *(f"{cell} |" for cell in row), flush=True)
for label, speak in {"Resynthesis": rs.resynthesize, "Microphone": lambda speech: speech}.items():
    print(
        f"| {label} |" + f" {cells((name, speak(speech)) for name, speech in HEARD.items())} |" * len(COUNTS)
    )
