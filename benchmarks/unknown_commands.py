"""How often words that were never trained get the answer "none of these", and what that costs in known ones.

    python benchmarks/unknown_commands.py

A quarter of GRID's 51 words are kept out of training and of its calibration. Everything is scored on other
takes than those trained on. The radar is simulated.
"""

import argparse

import deep_sensing
import grid
import numpy as np

from radarspeech.deep import NONE_OF_THESE, Command, CommandClassifier, Segment
from radarspeech.deep.commands.mouth import MouthMotion
from radarspeech.deep.commands.recordings import Sensed

UNKNOWN_SHARE = 1 / 4


def cut_words(takes: dict[str, Sensed], mouth: MouthMotion) -> tuple[list[Command], np.ndarray]:
    """Return every word that both streams cover, and its label."""
    commands, labels = [], []
    for name, sensed in takes.items():
        recording = sensed.described(mouth)
        for start, end, word in grid.words()[name]:
            if (command := recording.command(Segment(name, start, end))).speech and command.motion:
                commands.append(command)
                labels.append(word)
    return commands, np.array(labels)


def measure(training: dict[str, Sensed], test: dict[str, Sensed], *, seed: int) -> None:
    """Train, calibrate, and print a table."""
    rng = np.random.default_rng(seed)
    mouth = MouthMotion.fit([sensed.lips for sensed in training.values() if sensed.lips], rng)
    (commands, labels), (asked, truth) = cut_words(training, mouth), cut_words(test, mouth)
    words = rng.permutation(np.unique(labels))
    known = words[round(UNKNOWN_SHARE * len(words)) :]
    used = np.flatnonzero(np.isin(labels, known))
    examples = [commands[n] for n in used], labels[used].tolist()
    classifier = CommandClassifier(seed=seed).fit(*examples).calibrate(*examples)

    is_known = np.isin(truth, known)
    print(
        f"{len(used)} examples of {len(known)} words; {is_known.sum()} known, {(~is_known).sum()} unknown\n"
    )
    print(
        "| Streams | Least confidence | Unknown: none of these, % | Known: right, % | Known: wrong word, % |"
    )
    print("|---" * 5 + "|")
    radar = [Command(command.speech) for command in asked]
    for streams, given, limits in (("Both", asked, (0, 0.5, 0.8, 0.9, 0.97)), ("Radar", radar, (0.9,))):
        for least in limits:
            answers = classifier.set_params(min_confidence=least).predict(given)
            none, right = answers == NONE_OF_THESE, answers == truth
            shares = none[~is_known], right[is_known], (~none & ~right)[is_known]
            print(f"| {streams} | {least} | " + " | ".join(f"{100 * x.mean():.0f}" for x in shares) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--takes", type=int, default=160, help="to train on; 200 others are asked")
    parser.add_argument("--seed", type=int, default=7, help="draws the unknown words")
    options = parser.parse_args()
    takes = [(take.name, deep_sensing.sensed(take)) for take in grid.takes("train", options.takes + 200)]
    measure(dict(takes[: options.takes]), dict(takes[options.takes :]), seed=options.seed)


if __name__ == "__main__":
    main()
