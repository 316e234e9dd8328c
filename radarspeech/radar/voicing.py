"""Whether a frame is voiced, judged by a small network from how the modes behave around it.

The best path is generous: it also follows a knock that rings, the Doppler of a car, and the echo of a vowel
that has ended. No one threshold tells those from a faint voice, but their course over a fifth of a second
does. `fitting/voicing.py` fits the weights.
"""

from functools import cache
from pathlib import Path

import numpy as np

from radarspeech.radar.decimation import FRAME_STEP
from radarspeech.radar.filters import TINY, largest_within, power, smooth
from radarspeech.radar.harmonics import Harmonics
from radarspeech.radar.spectra import BAND, BIN_HZ, Spectra
from radarspeech.signals import Array

WEIGHTS = Path(__file__).with_name("voicing.npz")
LAGS = ((-2, -1, 0, 1, 2), (-12, -6, -3, 0, 3, 6), (0,))
"""The frames that each layer reads. Together they look 8 frames ahead, as far as the live tracker does."""


def voicing_cues(
    spectra: Spectra, harmonics: Harmonics, *, path: Array, support: Array, loudest: Array, hum_power: float
) -> Array:
    """What the network reads, shape (frames, cues). None depends on the capture's units.

    `path` and `support` come from `best_path`, and `loudest` from `Salience`.
    """
    count, f0, on_path = len(path), harmonics.f0, np.isfinite(path)
    readings = power(harmonics.envelopes).reshape(count, 2, -1) / 2
    modes, noise = readings[:, 0], harmonics.noise[:, 0] + TINY
    fundamental, overtones = modes[:, 0], modes[:, 1:].sum(axis=1)
    voice = fundamental + overtones + noise
    halves = np.square(harmonics.residual).reshape(2 * count, -1).sum(axis=1) / FRAME_STEP
    residual = halves[::2] + np.r_[halves[0], halves[1:-1:2]]
    line = np.minimum((f0 / BIN_HZ + 0.5).astype(int), BAND.stop), np.arange(count)
    along = spectra.along[line] + TINY
    ratios = np.array(
        [
            voice / noise,
            voice / (loudest + noise),
            voice / largest_within(voice, 6),
            largest_within(voice, 30, ahead=0) / (loudest + noise),  # a knock, which is not sustained
            (readings[:, 1].sum(axis=1) + noise) / voice,
            (overtones + noise) / voice,
            (overtones + noise) / noise,
            residual / voice,
            along / voice,
            spectra.along[BAND].sum(axis=0) / along,
            spectra.along[: BAND.start].sum(axis=0) / voice,  # motion
            np.ones(count) if spectra.across is None else spectra.across[line] / along,
            hum_power / voice + 0.1,
        ]
    )
    octaves = np.log2(np.maximum(f0, 1))
    glide = np.abs(np.diff(octaves, prepend=octaves[0]))
    weight = on_path * np.sqrt(voice / voice.max())
    weighted, total = smooth(np.column_stack([weight * octaves, weight]), 50).T
    return np.column_stack(
        [
            np.log10(np.clip(ratios, 1e-4, 1e4)).T,
            harmonics.locking(),
            on_path,
            np.arcsinh(support / 10),
            np.log10(glide + 1e-3) + 2,
            np.clip(octaves - weighted / (total + TINY), -1, 1),  # against the voice around it
            np.maximum(np.log2(80) - octaves, 0),
            np.full(count, spectra.across is None),
        ]
    ).astype(np.float32)


def voicing_odds(cues: Array) -> Array:
    """The log-odds of a voice, shape (frames,)."""
    weights = shipped_weights()
    values, frames = cues, np.arange(len(cues))[:, None]
    for layer, lags in enumerate(LAGS):
        context = values.take(frames + lags, axis=0, mode="clip").reshape(len(cues), -1)
        odds = context @ weights[f"matrix{layer}"] + weights[f"bias{layer}"]
        values = np.maximum(odds, 0)
    return odds[:, 0]


@cache
def shipped_weights() -> dict[str, Array]:
    """A matrix and a bias for each layer."""
    with np.load(WEIGHTS) as archive:
        return dict(archive)
