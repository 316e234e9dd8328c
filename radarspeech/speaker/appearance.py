"""The look of one person's mouth as a few numbers a frame: those that best tell their sounds apart."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from radarspeech.dsp.smoothing import smooth
from radarspeech.errors import RadarSpeechError, warn
from radarspeech.regression.clustering import class_means, cluster, memberships
from radarspeech.regression.projection import Projection
from radarspeech.signals import FRAME_RATE, Array, LipTrack, interpolate
from radarspeech.speaker.features import sound_context
from radarspeech.speaker.utterances import Utterance

LOOK_SIZE = 24
PIXEL_AXES = 140
FRAMES_FOR_AXES = 6000
SOUND_CLASSES = 200
LONGEST_BRIDGE = 0.12  # seconds from a frame with a mouth within which the look is still trusted
CROPS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class MouthBasis:
    """Projects the mouth in each video frame on directions that were learned for one speaker.

    `from_crops` is None if the training tracks had no crops. `from_outline` is the poorer stand-in for
    tracks without them, such as those read from CSV.
    """

    from_crops: Projection | None
    from_outline: Projection

    def look(self, lips: LipTrack, times: Array) -> Array:
        """Return a row for each of `times`, which are 10 ms apart. It is zero where no mouth was seen."""
        if not lips.found.any():
            raise RadarSpeechError(
                "The lip track has no frame with a mouth; check the video, or give a region."
            )
        if self.from_crops is not None and lips.crops is not None:
            return _steady(lips, _project_crops(lips.crops, lips.found, self.from_crops), times)
        if self.from_crops is not None:
            warn("The lip track has no mouth crops, so words will be less clear; give the video instead.")
        return _steady(lips, self.from_outline(_outline(lips)), times)

    @classmethod
    def fit(cls, utterances: list[Utterance], rng: np.random.Generator) -> "MouthBasis":
        """Learn the directions by discriminant analysis between clusters of the microphone's sounds."""
        outline = _gather(utterances, None)
        plain = Projection(np.zeros(2, np.float32), np.eye(2, dtype=np.float32))
        if any(utterance.example.lips.crops is None for utterance in utterances):
            return cls(None, plain)
        pixels = _pixel_axes(utterances, rng)
        coarse = _gather(utterances, pixels)
        sounds = np.vstack([sound_context(utterance.envelope, lags=(4, 8, 13)) for utterance in utterances])
        member = memberships(sounds, cluster(sounds, min(SOUND_CLASSES, len(sounds) // 40 + 2), rng))
        telling = _discriminants(coarse, member)
        from_outline = np.linalg.lstsq(outline, coarse @ telling)[0]
        return cls(Projection(pixels.mean, pixels.axes @ telling), Projection(plain.mean, from_outline))


def _gather(utterances: list[Utterance], pixels: Projection | None) -> Array:
    """Stack the steadied projections, or with None the outlines, of the frames of all utterances."""
    rows = []
    for example, own in groupby(utterances, key=lambda utterance: utterance.example):
        lips = example.lips
        raw = _outline(lips) if pixels is None else _project_crops(lips.crops, lips.found, pixels)
        steady = _steady(lips, raw, example.pitch.times)
        rows += [steady[utterance.frames] for utterance in own]
    return np.vstack(rows)


def _steady(lips: LipTrack, rows: Array, times: Array) -> Array:
    """Put the rows of the frames with a mouth at `times`, less what differs from day to day."""
    seen_at = lips.times[lips.found]
    after = np.minimum(np.searchsorted(seen_at, times), len(seen_at) - 1)
    gap = np.minimum(np.abs(seen_at[after] - times), np.abs(seen_at[np.maximum(after - 1, 0)] - times))
    trust = np.clip(2 - gap / LONGEST_BRIDGE, 0, 1).astype(np.float32)[:, None]
    look = interpolate(times, seen_at, rows)
    tenths = slice(None, None, FRAME_RATE // 10)
    slow = smooth(np.pad((np.c_[look, np.ones_like(trust)] * trust)[tenths], ((1, 1), (0, 0))), 10)[1:-1]
    # A little of the slow part is kept, or a held vowel would look like any other.
    look -= 0.8 * interpolate(times, times[tenths], slow[:, :-1] / (slow[:, -1:] + 1e-6))
    look *= trust
    return look - 0.6 * smooth(look, 12)


def _outline(lips: LipTrack) -> Array:
    sizes = np.column_stack([lips.width, lips.height])[lips.found]
    return (sizes / np.median(sizes[:, 0]) - [1, 0.45]).astype(np.float32)


def _project_crops(crops: Array | None, found: Array, projection: Projection) -> Array:
    assert crops is not None
    parts = np.split(np.flatnonzero(found), range(CROPS_AT_ONCE, found.sum(), CROPS_AT_ONCE))
    return np.vstack([projection(_pixels(crops[part])) for part in parts])


def _pixels(crops: Array) -> Array:
    """Describe crops of any size by their colours, and by the strength of their edges in four directions."""
    planes = np.moveaxis(crops, 3, 1).astype(np.float32, order="C")
    slopes = np.stack(np.gradient(planes.mean(axis=1), axis=(1, 2)), axis=1)
    edges = np.sqrt(1 + np.maximum(np.concatenate([slopes, -slopes], axis=1), 0))
    down, across = (
        _pooling(crops.shape[1], 18, centre=0.46, reach=0.28),
        _pooling(crops.shape[2], 16, centre=0.5, reach=0.29),
    )
    return np.hstack([(down @ layers @ across.T).reshape(len(crops), -1) for layers in (planes / 25, edges)])


@cache
def _pooling(pixels: int, cells: int, *, centre: float, reach: float) -> Array:
    """Weights that average `pixels` into `cells`, fading away from the mouth."""
    pixel_at, cell_at = ((np.arange(count) + 0.5) / count for count in (pixels, cells))
    weights = np.exp(-0.5 * ((pixel_at - cell_at[:, None]) * cells / 0.5) ** 2)
    fade = np.exp(-0.5 * ((cell_at - centre) / reach) ** 2)
    return (weights * (fade / weights.sum(axis=1))[:, None]).astype(np.float32)


def _pixel_axes(utterances: list[Utterance], rng: np.random.Generator) -> Projection:
    """The directions in which the pixels vary most within an utterance."""
    from sklearn.utils.extmath import randomized_svd

    means, changes = [], []
    for index in rng.permutation(len(utterances)):
        lips, times = utterances[index].example.lips, utterances[index].example.pitch.times
        start, end = times[utterances[index].frames][[0, -1]] + [-0.1, 0.1]
        if (
            lips.crops is not None
            and (shown := lips.found & (lips.times >= start) & (lips.times <= end)).any()
        ):
            pixels = _pixels(lips.crops[shown])
            means.append(pixels.mean(axis=0))
            changes.append(pixels - means[-1])
        if sum(map(len, changes)) > FRAMES_FOR_AXES:
            break
    axes = randomized_svd(np.vstack(changes), PIXEL_AXES, n_iter=2, random_state=rng.integers(2**31))[2]
    return Projection(np.mean(means, axis=0), axes.T)


def _discriminants(x: Array, member: Array) -> Array:
    from scipy.linalg import eigh

    explained = member @ class_means(member, x)
    between, within = np.cov(explained.T, dtype=np.float32), np.cov((x - explained).T, dtype=np.float32)
    shrunk = within + (within.diagonal().mean() + 1e-9) * np.eye(len(within))
    return eigh(between, shrunk)[1][:, ::-1][:, :LOOK_SIZE].astype(np.float32)
