"""Map the paper's four lip features to formants with an LSSVM, and plot a new take against Praat."""

from pathlib import Path

import numpy as np

import radarspeech as rs
from radarspeech.plots.figures import new_figure, save_figure
from radarspeech.plots.speech import plot_formants

SAMPLES = Path(__file__).resolve().parents[1] / "data_samples"


def voiced_frames(take: rs.Take) -> tuple[np.ndarray, rs.FormantTrack, np.ndarray]:
    lips, speech = rs.track_lips(take.video), rs.read_audio(take.video)
    voiced = rs.praat_pitch(speech).at(lips.times).voiced & lips.found
    return rs.kinetic_features(lips), rs.praat_formants(speech, n_formants=3).at(lips.times), voiced


*training, (features, heard, voiced) = map(voiced_frames, rs.find_takes(SAMPLES / "train"))
x = np.vstack([lips[rows] for lips, _, rows in training])
y = np.vstack([formants.frequencies[rows] for _, formants, rows in training])
takes = np.concatenate([np.full(rows.sum(), n) for n, (_, _, rows) in enumerate(training)])

scale = x.std(axis=0)
lssvm = rs.LSSVMRegressorCV().fit(x / scale, y, takes)
fitted = rs.FormantTrack(heard.times, lssvm.predict(features / scale), voice=voiced)
print("gamma:", lssvm.gamma_, "sigma:", lssvm.sigma_.round(2))
print(
    "F1-F3 error, %:", (100 * abs(fitted.frequencies / heard.frequencies - 1)[voiced].mean(axis=0)).round(1)
)

figure = new_figure()
plot_formants(fitted, reference=heard, ax=figure.add_subplot(title="Fitted from the lips (synthetic take)"))
save_figure("example-output/lips_to_formants.png", figure)
