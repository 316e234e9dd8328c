"""The published model of the tract: four kinetic features of the lips give F1 to F4."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from radarspeech.lips.features import kinetic_features
from radarspeech.regression.projection import Projection
from radarspeech.signals import Array, FormantTrack, LipTrack, PitchTrack, interpolate
from radarspeech.speaker.postfilter import SPEECH_LEVEL
from radarspeech.speaker.utterances import Utterance, split_utterances, voice_level

FOURTH_FORMANT = 3500
BANDWIDTHS = (150, 200, 250, 100)
CENTERS = 1000
FORMANT_RANGE = (100, 7000)


@dataclass(frozen=True, eq=False)
class PaperTract:
    """A regressor from standardised lip features to formants in hertz."""

    scaling: Projection
    regressor: Any

    def fitted_formants(self, lips: LipTrack, times: Array) -> Array:
        """Return F1 to F4 at `times`; shape (len(times), 4)."""
        features = self.scaling(_features(lips, times)).astype(float)
        return np.clip(self.regressor.predict(features), *FORMANT_RANGE)

    def predict(self, pitch: PitchTrack, lips: LipTrack) -> FormantTrack:
        """Return the controls at the times of `pitch`. As published, the F4 that is spoken is fixed."""
        frequencies = self.fitted_formants(lips, pitch.times)
        frequencies[:, 3] = FOURTH_FORMANT
        level = np.zeros(len(pitch.times))
        for frames in split_utterances(pitch):
            level[frames] = pitch.level[frames] * SPEECH_LEVEL / voice_level(pitch.level, pitch.voiced)
        return FormantTrack(pitch.times, frequencies, BANDWIDTHS, level * pitch.voiced, level * ~pitch.voiced)


def fit_paper_tract(
    utterances: list[Utterance], *, regressor: Any
) -> tuple[PaperTract, dict[str, list[float]]]:
    """Fit the model to the voiced video frames, and return it with its cross-validated figures."""
    from radarspeech.regression.lssvm import LSSVMRegressorCV

    features, formants = zip(*map(_voiced_frames, utterances), strict=True)
    groups = np.repeat([utterance.group for utterance in utterances], [len(rows) for rows in features])
    x, y = np.vstack(features), np.vstack(formants)
    scaling = Projection(x.mean(axis=0), np.diag(1 / (x.std(axis=0) + 1e-9)))
    if regressor is not None:
        return PaperTract(scaling, regressor.fit(scaling(x), y)), {}

    lssvm = LSSVMRegressorCV(n_centers=CENTERS).fit(scaling(x), y, groups)
    guesses = (lssvm.cv_predictions_, np.median(y, axis=0))
    errors = np.column_stack([100 * np.abs(guess / y - 1).mean(axis=0) for guess in guesses])
    return PaperTract(scaling, lssvm.expansion_), {f"F{k + 1} error, %": errors[k].tolist() for k in range(4)}


def _features(lips: LipTrack, times: Array) -> Array:
    return interpolate(times, lips.times[lips.found], kinetic_features(lips)[lips.found])


def _voiced_frames(utterance: Utterance) -> tuple[Array, Array]:
    """Lip features and Praat's formants in the voiced frames, at about the rate of video."""
    example, frames = utterance.example, utterance.frames
    assert example.formants is not None
    rows = (frames.start + np.flatnonzero(example.pitch.voiced[frames]))[::3]
    return _features(example.lips, example.pitch.times[rows]), example.formants.frequencies[rows]
