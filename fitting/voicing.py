"""Fit the tracker's voicing network, radarspeech/radar/voicing.npz. Needs PyTorch, and takes a few minutes.

    python -m fitting.voicing DATA

DATA holds the folders `pitch` and `throat`, as benchmarks/pitch_scenes.py describes them. Corpora differ on
where voicing ends, so three kinds of truth have a say: a laryngograph, Praat, and invented voices.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import radarspeech as rs
from benchmarks import pitch_scenes as scenes
from radarspeech.radar.decimation import decimate
from radarspeech.radar.default_method import gather_evidence
from radarspeech.radar.voicing import LAGS, WEIGHTS
from radarspeech.signals import FRAME_RATE, Array
from radarspeech.signals.pitch import HIGHEST_F0, LOWEST_F0

UNITS = (24, 16, 1)
STEPS = 6000
PIECE = 64  # frames that are learned together


@dataclass(frozen=True)
class Example:
    speaker: str
    cues: Array  # shape (frames, cues)
    voiced: Array  # shape (frames,), from 0 to 1
    counts: Array  # shape (frames,): whether the frame has a truth, and the network a choice


def captures(data: Path, rng: scenes.Rng) -> Iterator[tuple[scenes.Source, rs.Capture]]:
    recorded = 16 * scenes.laryngograph_sentences(data / "pitch") + 12 * scenes.throats(data / "throat")
    voices = [scenes.retold(source, rng) for source in recorded]
    voices += [scenes.invented_voice(rng, seconds=rng.choice([0.4, 3, 3, 3])) for _ in range(400)]
    for source in voices:
        if rng.random() < 0.5:
            source = scenes.with_plosives(source, rng)
        if rng.random() < 0.3:
            source = scenes.roughened(source, rng)
        for _ in range(rng.choice([0, 0, 1, 2])):
            source = scenes.followed_by(source, rng.choice([scenes.knock, scenes.knock, scenes.cough])(rng))
        scene = scenes.any_scene(rng)
        if rng.random() < 0.05:
            scene = replace(scene, passer_by_db=rng.uniform(-20, -3))
        yield source, source.capture(scene, rng)
    rest = scenes.nobody(3)
    for _ in range(90):
        for motion in (scenes.knock, scenes.cough, scenes.heartbeat, scenes.swing):
            source = scenes.followed_by(scenes.nobody(0.5), motion(rng))
            yield source, source.capture(scenes.any_scene(rng), rng)
        yield rest, rest.capture(replace(scenes.any_scene(rng), hum_db=rng.uniform(0, 30)), rng)
        scene = replace(scenes.any_scene(rng), channels=rng.choice([1, 2]))
        yield rest, rest.capture(replace(scene, passer_by_db=rng.uniform(-10, 35)), rng)
        for stride_m in (0, 0, 0.3):
            yield rest, scenes.with_traffic(rest.capture(scene, rng), rng, stride_m=stride_m)
        scene = replace(scenes.any_scene(rng), hum_db=rng.uniform(-10, 10))
        vowel = scenes.invented_voice(
            rng, held_at=scene.mains_hz * rng.choice([1, 1, 2, 3]) + rng.normal(0, 2)
        )
        yield vowel, vowel.capture(scene, rng)


def example(source: scenes.Source, capture: rs.Capture) -> Example | None:
    baseband = decimate(capture)
    evidence = gather_evidence(baseband / np.abs(baseband).max(), fmin=LOWEST_F0, fmax=HIGHEST_F0)
    if evidence is None:
        return None
    times, truth = np.arange(len(evidence.cues)) / FRAME_RATE, source.truth
    known = np.abs(times[:, None] - truth.times).min(axis=1) < 1 / FRAME_RATE
    # An F0 that is far out is worse than none.
    right = ~(np.abs(evidence.harmonics.f0 / truth.at(times).f0 - 1) > 0.2)
    voiced = np.interp(times, truth.times, truth.voiced) * np.where(right, 1, 0.3)
    return Example(source.speaker, evidence.cues, voiced, known & evidence.possible)


def examples(data: Path) -> list[Example]:
    return [made for pair in captures(data, np.random.default_rng(0)) if (made := example(*pair))]


def fit(lessons: list[Example]) -> dict[str, Array]:
    """Return weights for `voicing_odds`."""
    import torch

    torch.manual_seed(0)
    before, after = -sum(map(min, LAGS)), sum(map(max, LAGS))
    # Padding keeps one capture out of the next one's context.
    cues = np.concatenate([np.pad(each.cues, [(before, after), (0, 0)], "edge") for each in lessons])
    voiced, counts = (
        torch.tensor(
            np.concatenate([np.pad(getattr(each, name), (before, after)) for each in lessons])
        ).float()
        for name in ("voiced", "counts")
    )
    mean, spread = cues.mean(axis=0), cues.std(axis=0)
    inputs, sizes = torch.tensor((cues - mean) / spread), (cues.shape[1], *UNITS)
    layers = torch.nn.ModuleList(
        torch.nn.Linear(len(lags) * sizes[n], sizes[n + 1]) for n, lags in enumerate(LAGS)
    )
    optimizer = torch.optim.AdamW(layers.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=STEPS)
    for _ in range(STEPS):
        rows = torch.randint(len(cues) - before - PIECE - after, (32, 1)) + torch.arange(
            before + PIECE + after
        )
        values = inputs[rows] + 0.05 * torch.randn(len(rows), 1, sizes[0])  # no cue is to be trusted exactly
        for layer, lags in zip(layers, LAGS, strict=True):
            length = values.shape[1] - max(lags) + min(lags)
            odds = layer(torch.cat([values.narrow(1, lag - min(lags), length) for lag in lags], dim=2))
            values = odds.relu()
        rows = rows[:, before:-after]
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(
            odds[..., 0], voiced[rows], counts[rows]
        ).backward()
        optimizer.step()
        schedule.step()

    weights = {}
    for n, layer in enumerate(layers):
        weights[f"matrix{n}"], weights[f"bias{n}"] = (
            layer.weight.detach().numpy().T,
            layer.bias.detach().numpy(),
        )
    weights["matrix0"] = weights["matrix0"] / np.tile(spread, len(LAGS[0]))[:, None]
    weights["bias0"] = weights["bias0"] - np.tile(mean, len(LAGS[0])) @ weights["matrix0"]
    return weights


if __name__ == "__main__":
    np.savez(WEIGHTS, **fit(examples(Path(sys.argv[1])))) if len(sys.argv) == 2 else sys.exit(__doc__)
