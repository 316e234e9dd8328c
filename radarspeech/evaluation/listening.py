"""A blind listening test, as one HTML page."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.evaluation import pages
from radarspeech.evaluation.excerpts import excerpt, spread_of
from radarspeech.evaluation.opinions import COLUMNS, SCALES, check_scale
from radarspeech.evaluation.scores import Evaluation
from radarspeech.io import kinds
from radarspeech.io.output import check_outputs
from radarspeech.signals import Audio

_MOST = 12
_RMS = 0.05  # 26 dB below full scale
_HIGHEST_PEAK = 0.98


def write_listening_test(
    path: str | Path,
    sounds: Evaluation | Mapping[str, Mapping[str, Audio]],
    *,
    scale: int = 5,
    most: int | None = None,
    overwrite: bool = False,
) -> None:
    """Write a page that plays unnamed clips at one loudness, in a new order for each listener.

    It saves the ratings as a CSV file for `read_ratings`.

    Parameters
    ----------
    path : str or Path
        Ends in ``.html``.
    sounds : Evaluation, or a mapping from take to condition to Audio
        An evaluation gives three conditions: the recovered speech, and as anchors the microphone and the
        radar alone.
    scale : {5, 4}
        Five points rate quality, and four rate intelligibility.
    most : int, optional
        How many takes of an evaluation to use, spread from the worst to the best; by default 12.
    overwrite : bool
        Replace a file even if it is no earlier listening test.

    Examples
    --------
    >>> speech = rs.read_audio("data_samples/test/take09.mic.wav")
    >>> rs.write_listening_test("test.html", {"take09": {"full": speech, "narrow": speech.resampled(4000)}})
    """
    pages.check_page_name(path)
    check_outputs([(path, kinds.LISTENING_TEST)], overwrite=overwrite)
    require_numbers(scale=scale)
    labels = SCALES[check_scale(scale)]
    if isinstance(sounds, Evaluation):
        require_type("most", _MOST if most is None else most, int, np.integer)
        chosen = spread_of(sounds.scores, most=_MOST if most is None else most)
        sounds = {score.take.name: excerpt(score).sounds for score in chosen}
        if len(sounds) < len(chosen):
            raise RadarSpeechError("Two takes share a name, so their ratings would mix; give each its own.")
    elif most is not None:
        raise RadarSpeechError(
            "most chooses among the takes of an Evaluation; with sounds of your own, leave it out."
        )
    if not isinstance(sounds, Mapping) or not all(
        isinstance(versions, Mapping) for versions in sounds.values()
    ):
        raise RadarSpeechError("sounds is an Evaluation, or a mapping such as {take: {condition: audio}}.")
    names = [(take, condition) for take, versions in sounds.items() for condition in versions]
    if not names:
        raise RadarSpeechError("There is nothing to listen to; give at least one take with one sound.")
    for take, condition in names:
        require_type(f"The sound of {take}, {condition}", sounds[take][condition], Audio)
    levelled = _equally_loud([sounds[take][condition] for take, condition in names])
    clips = [
        {"take": take, "condition": condition, "sound": pages.embedded_sound(audio)}
        for (take, condition), audio in zip(names, levelled, strict=True)
    ]
    pages.write_page(
        path,
        "listening.html",
        kind=kinds.LISTENING_TEST,
        overwrite=overwrite,
        clips=clips,
        labels=labels,
        columns=[*COLUMNS, "scale"],
    )


def _equally_loud(clips: list[Audio]) -> list[Audio]:
    """Give all one RMS, since the louder of two clips is judged the better."""
    scaled = [(clip.samples - clip.samples.mean()) / (clip.samples.std() or 1) for clip in clips]
    rms = min(_RMS, _HIGHEST_PEAK / max(1, *(np.abs(samples).max() for samples in scaled)))
    return [Audio(rms * samples, clip.rate) for samples, clip in zip(scaled, clips, strict=True)]
