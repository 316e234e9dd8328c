"""The default model of the tract, which is rich enough for sentences.

Lips and radar, each with context in time, give a first guess at the spectral envelope. Later stages see the
guess around each frame as well, and correct it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from radarspeech.regression.mixture import fit_mixture
from radarspeech.regression.projection import Projection, principal_axes, spread, thin
from radarspeech.signals import Array, FormantTrack, LipTrack, PitchTrack
from radarspeech.speaker.features import mouth_context, radar_context, sound_context
from radarspeech.speaker.postfilter import Contrast, envelope_figures, speak_envelopes
from radarspeech.speaker.synchrony import Synchrony
from radarspeech.speaker.utterances import NOISE_FLOOR, Utterance, split_utterances

STAGES = 2
FEATURES = 144
WEIGHTS = {"lips": 1.0, "radar": 1.35}
# Power is regressed as its tenth root: near the log, but giving less weight to errors in faint sounds.
COMPRESSION = 0.1
UTTERANCES_FOR_AXES = 150
BRIEF_TRAINING_FRAMES = 15_000


@dataclass(frozen=True, eq=False)
class Stage:
    """A projection of the stage's inputs, and the regressor that reads it."""

    projection: Projection
    regressor: Any


@dataclass(frozen=True, eq=False)
class SentenceTract:
    """Predicts the synthesizer's controls from the `sensors`, which are "lips", "radar" or both."""

    sensors: list[str]
    synchrony: Synchrony
    stages: list[Stage]
    contrast: Contrast

    def predict(self, pitch: PitchTrack, lips: LipTrack) -> FormantTrack:
        """Return the controls at the times of `pitch`, which has 100 frames a second on the video's clock."""
        utterances = split_utterances(pitch)
        return speak_envelopes(pitch, utterances, list(map(self.contrast, self.envelopes(pitch, lips))))

    def envelopes(self, pitch: PitchTrack, lips: LipTrack) -> list[Array]:
        """Return the predicted envelope of each utterance."""
        look, envelopes = self.synchrony.look_in_step(pitch, lips), []
        for frames in split_utterances(pitch):
            sensed = features = self.stages[0].projection(
                np.hstack(_inputs(self.sensors, pitch, look, frames))
            )
            envelope = _expand(self.stages[0].regressor.predict(features))
            for stage in self.stages[1:]:
                features = stage.projection(np.hstack([sensed, _guess_context(envelope)]))
                envelope = _expand(stage.regressor.predict(features))
            envelopes.append(envelope)
        return envelopes


def fit_sentence_tract(
    utterances: list[Utterance],
    *,
    synchrony: Synchrony,
    sensors: Sequence[str],
    regressor: Any,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> tuple[SentenceTract, dict[str, list[float]]]:
    """Fit the model, and return it with its cross-validated figures.

    A scikit-learn `regressor` takes the place of all the stages, and is not cross-validated.
    """
    truths = [utterance.envelope for utterance in utterances]
    lengths = [len(truth) for truth in truths]
    targets, sounds = np.exp(COMPRESSION * np.vstack(truths)), np.vstack(list(map(sound_context, truths)))
    groups = np.repeat([utterance.group for utterance in utterances], lengths)
    looks = {
        example: synchrony.look_in_step(example.pitch, example.lips)
        for example, _ in groupby(utterance.example for utterance in utterances)
    }

    def sensor_inputs(n: int) -> list[Array]:
        example = utterances[n].example
        return _inputs(sensors, example.pitch, looks[example], utterances[n].frames)

    projection, sensed = _project(sensor_inputs, len(utterances), [WEIGHTS[sensor] for sensor in sensors])
    if regressor is not None:
        stage = Stage(projection, regressor.fit(np.vstack(sensed), targets))
        return SentenceTract(list(sensors), synchrony, [stage], Contrast.none()), {}

    def later_inputs(n: int) -> list[Array]:
        return [sensed[n], _guess_context(guesses[n])]

    stages: list[Stage] = []
    features = sensed
    for _ in range(STAGES):
        if stages:
            projection, features = _project(later_inputs, len(utterances), [1, 1])
        # A later stage must learn from guesses as poor as those that it will meet, so they are held out.
        mixture, held_out = fit_mixture(np.vstack(features), targets, sounds=sounds, groups=groups, rng=rng)
        guesses = np.split(_expand(held_out), np.cumsum(lengths)[:-1])
        stages.append(Stage(projection, mixture))
        progress(len(stages) / STAGES)
    # Contrast deepens errors too. It wins words for a briefly trained model, and few for a good one.
    strength = float(np.clip((BRIEF_TRAINING_FRAMES / len(targets)) ** 0.3, 0.5, 1))
    tract = SentenceTract(list(sensors), synchrony, stages, Contrast.fit(guesses, truths, strength=strength))
    return tract, envelope_figures(guesses, truths)


def _inputs(sensors: Sequence[str], pitch: PitchTrack, look: Array, frames: slice) -> list[Array]:
    return [
        mouth_context(look, frames) if name == "lips" else radar_context(pitch, frames) for name in sensors
    ]


def _guess_context(envelope: Array) -> Array:
    return sound_context(envelope, lags=(2, 5, 9, 14, 20), fade=12)


def _expand(compressed: Array) -> Array:
    return np.log(np.maximum(compressed, np.exp(COMPRESSION * NOISE_FLOOR))) / COMPRESSION


def _project(
    inputs: Callable[[int], list[Array]], count: int, weights: list[float]
) -> tuple[Projection, list[Array]]:
    """Weigh the blocks that `inputs` gives for each of `count` utterances, and keep their principal axes."""
    sample = [inputs(n) for n in thin(np.arange(count), UTTERANCES_FOR_AXES)]
    blocks = [np.vstack(block) for block in zip(*sample, strict=True)]
    scales = [np.full(block.shape[1], w / spread(block)) for block, w in zip(blocks, weights, strict=True)]
    projection = principal_axes(np.hstack(blocks), FEATURES, weights=np.concatenate(scales))
    return projection, [projection(np.hstack(inputs(n))) for n in range(count)]
