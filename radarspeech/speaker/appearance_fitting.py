"""Learning which directions of a mouth's appearance tell the speaker's sounds apart."""

import numpy as np

from radarspeech.regression.clustering import cluster, discriminant_axes, memberships
from radarspeech.regression.projection import Projection, leading_axes, thin
from radarspeech.signals import Array, Example, LipTrack
from radarspeech.speaker import tuning
from radarspeech.speaker.appearance import Detrending, MouthFrontEnd, MouthTrack, outline
from radarspeech.speaker.training_set import Utterance

_PICTURES_FOR_AXES = 3000
_FRAMES_FOR_DISCRIMINANTS = 60_000
_STEP = 2  # frames; neighbours are near copies


def fit_mouth(
    utterances: list[Utterance],
    rng: np.random.Generator,
    *,
    detrending: Detrending,
    delays: dict[Example, float],
) -> tuple[MouthFrontEnd, dict[LipTrack, MouthTrack]]:
    """Find the directions by discriminant analysis between clusters of the microphone's sounds.

    Each take's video is `delays` seconds late. The projection of each lip track is returned as well.
    """
    tracks = dict.fromkeys(utterance.example.lips for utterance in utterances)
    plain = Projection(np.array(tuning.USUAL_OUTLINE, np.float32), np.eye(2, dtype=np.float32))
    outlines = {lips: MouthTrack(lips.times[lips.found], plain(outline(lips))) for lips in tracks}
    if any(lips.crops is None for lips in tracks):
        return MouthFrontEnd(tuning.DESCRIPTOR, None, plain, detrending), outlines

    pixels = _pixel_axes(utterances, rng)
    coarse = {lips: tuning.DESCRIPTOR.project(lips, pixels) for lips in tracks}
    sample = utterances[:: sum(map(len, utterances)) // _FRAMES_FOR_DISCRIMINANTS + 1]
    x = _stacked(sample, coarse, detrending, delays)
    sounds = np.vstack([tuning.LIP_SOUNDS(utterance.envelope)[::_STEP] for utterance in sample])
    classes = cluster(sounds, min(tuning.LIP_CLASSES, len(sounds) // 20 + 2), rng)
    axes = discriminant_axes(x, memberships(sounds, classes), tuning.APPEARANCE_SIZE)
    from_outline = Projection(
        plain.mean, np.linalg.lstsq(_stacked(sample, outlines, detrending, delays), x @ axes)[0]
    )
    mouth = MouthFrontEnd(
        tuning.DESCRIPTOR, Projection(pixels.mean, pixels.axes @ axes), from_outline, detrending
    )
    return mouth, {lips: MouthTrack(times, rows @ axes) for lips, (times, rows) in coarse.items()}


def _stacked(
    utterances: list[Utterance],
    tracks: dict[LipTrack, MouthTrack],
    detrending: Detrending,
    delays: dict[Example, float],
) -> Array:
    rows, last = [], None
    for utterance in utterances:
        if (example := utterance.example) is not last:
            appearance, last = (
                detrending(tracks[example.lips], example.pitch.times + delays[example]),
                example,
            )
        rows.append(appearance[utterance.frames][::_STEP].copy())
    return np.vstack(rows)


def _pixel_axes(utterances: list[Utterance], rng: np.random.Generator) -> Projection:
    """The directions in which the pixels vary most within an utterance."""
    means, changes = [], []
    for index in rng.permutation(len(utterances)):
        lips, times = utterances[index].example.lips, utterances[index].example.pitch.times
        start, end = times[utterances[index].frames][[0, -1]] + [-0.1, 0.1]
        if (
            lips.crops is not None
            and (shown := lips.found & (lips.times >= start) & (lips.times <= end)).any()
        ):
            pixels = tuning.DESCRIPTOR(thin(lips.crops[shown], 50))
            means.append(pixels.mean(axis=0))
            changes.append(pixels - means[-1])
        if sum(map(len, changes)) > _PICTURES_FOR_AXES:
            break
    return Projection(np.mean(means, axis=0), leading_axes(np.vstack(changes), tuning.PIXEL_AXES, rng))
