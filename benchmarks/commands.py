"""Accuracy and latency of the command classifier on GRID's 51 words: each stream alone, and both fused.

    python benchmarks/commands.py

Each cell is the mean and the deviation over the seeds. The radar is simulated, and the babble is six other
training clips of the same speaker.
"""

import argparse
import time
from dataclasses import replace

import deep_sensing
import grid
import numpy as np
import torch
from threadpoolctl import threadpool_limits

import radarspeech as rs
from radarspeech.deep import Command, CommandClassifier
from radarspeech.deep.commands.recordings import Recording, cut_command
from radarspeech.deep.multimodal.noise import add_babble

SETTINGS = {"Radar and lips": None, "Microphone at 0 dB, and lips": 0, "Microphone at -8 dB, and lips": -8}
MODELS = ("Speech alone", "Motion alone", "Early fusion", "MMI-CNNRNN")

Words = tuple[list[Command], list[str]]


def cut_words(recordings: dict[rs.Take, Recording], *, snr: float | None, crowd: list[rs.Audio]) -> Words:
    """Cut every word, with the radar as its speech signal, or else the microphone in babble."""
    commands, labels, rng = [], [], np.random.default_rng(len(recordings))
    for take, recording in recordings.items():
        speech, clock = recording.throat, rs.Alignment(take.offset or 0)
        if snr is not None:
            speech, clock = (
                add_babble(rs.read_audio(take.video), others=crowd, snr=snr, rng=rng),
                rs.Alignment(0),
            )
        for start, end, word in grid.words()[take.name]:
            commands.append(cut_command(start, end, speech=speech, motion=recording.lips, clock=clock))
            labels.append(word)
    return commands, labels


def measure(model: str, training: Words, test: Words, *, epochs: int, seed: int) -> tuple[float, float]:
    """Return the percentage of words right, and the median processor time of one decision in milliseconds."""
    hidden = {"Speech alone": {"motion": None}, "Motion alone": {"speech": None}}.get(model, {})
    known = [(replace(command, **hidden), label) for command, label in zip(*training, strict=True)]
    commands, labels = zip(*(pair for pair in known if pair[0].speech or pair[0].motion), strict=True)
    fusion = "early" if model == "Early fusion" else "transformer"
    classifier = CommandClassifier(fusion=fusion, min_confidence=0, epochs=epochs, seed=seed).fit(
        commands, labels
    )
    asked, times = [replace(command, **hidden) for command in test[0]], []
    for command in asked[:60]:
        start = time.process_time()
        classifier.predict([command])
        times.append(time.process_time() - start)
    return 100 * classifier.score(asked, test[1]), 1000 * float(np.median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--validation", action="store_true", help="test on an eighth of the training takes")
    options = parser.parse_args()
    torch.set_num_threads(1)
    threadpool_limits(1)
    parts = deep_sensing.split(validation=options.validation)
    crowd = [rs.read_audio(take.video) for take in list(parts[0])[:200]]

    print("| Words right, % (one decision, ms) | " + " | ".join(MODELS) + " | Errors saved by fusion, % |")
    print("|---" * (len(MODELS) + 2) + "|")
    runs = {}
    for setting, snr in SETTINGS.items():
        training, test = (cut_words(part, snr=snr, crowd=crowd) for part in parts)
        for model in MODELS:
            if model != "Motion alone" or model not in runs:  # the lips are the same in every setting
                seeds = range(options.seeds)
                runs[model] = np.array(
                    [measure(model, training, test, epochs=options.epochs, seed=s) for s in seeds]
                )
        cells = [f"{r[:, 0].mean():.1f} ± {r[:, 0].std():.1f} ({r[:, 1].mean():.1f})" for r in runs.values()]
        speech, motion, _, fused = (100 - runs[model][:, 0].mean() for model in MODELS)
        print(
            f"| {setting} | {' | '.join(cells)} | {100 * (1 - fused / min(speech, motion)):.0f} |", flush=True
        )


if __name__ == "__main__":
    main()
