"""Training the published model of the tract."""

from typing import Any

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.regression.projection import Projection
from radarspeech.signals import Array
from radarspeech.speaker.paper_model import PaperTract, features_at
from radarspeech.speaker.training_set import Utterance
from radarspeech.speaker.tuning import VOICE

# As published.
BANDWIDTHS = (150, 200, 250, 100)
FOURTH_FORMANT = 3500

FORMANT_RANGE = (100, 7000)
CENTERS = 1000  # four inputs need no more


def fit_paper_tract(
    utterances: list[Utterance], *, regressor: Any
) -> tuple[PaperTract, dict[str, list[float]]]:
    """Fit the model to the voiced video frames, and return it with its cross-validated figures."""
    from radarspeech.regression.lssvm import LSSVMRegressorCV

    features, formants = zip(*map(_voiced_frames, utterances), strict=True)
    groups = np.repeat([utterance.group for utterance in utterances], [len(rows) for rows in features])
    x, y = np.vstack(features), np.vstack(formants)
    scaling = Projection(x.mean(axis=0), np.diag(1 / (x.std(axis=0) + 1e-9)))
    settings = (VOICE.utterances, BANDWIDTHS, FOURTH_FORMANT, FORMANT_RANGE)
    if regressor is not None:
        return PaperTract(scaling, regressor.fit(scaling(x), y), *settings), {}

    lssvm = LSSVMRegressorCV(n_centers=CENTERS).fit(scaling(x), y, groups)
    guesses = (lssvm.cv_predictions_, np.median(y, axis=0))
    errors = np.column_stack([100 * np.abs(guess / y - 1).mean(axis=0) for guess in guesses])
    return PaperTract(scaling, lssvm.expansion_, *settings), {
        f"F{k + 1} error, %": errors[k].tolist() for k in range(4)
    }


def _voiced_frames(utterance: Utterance) -> tuple[Array, Array]:
    """Lip features and Praat's formants in the voiced frames, at about the rate of video."""
    example, frames = utterance.example, utterance.frames
    if example.formants is None:
        raise RadarSpeechError(f'{example.name} has no formants; load the examples with method="paper".')
    rows = (frames.start + np.flatnonzero(example.pitch.voiced[frames]))[::3]
    return features_at(example.lips, example.pitch.times[rows]), example.formants.frequencies[rows]
