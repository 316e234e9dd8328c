"""Reading a reference, putting it on the radar's clock, and telling whether it is of the same speech."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from radarspeech.errors import RadarSpeechError, require_file
from radarspeech.evaluation.pairs import TRACK_SUFFIXES, Pair
from radarspeech.io.audio import read_audio
from radarspeech.io.tracks import read_pitch
from radarspeech.pipeline.alignment import MAX_OFFSET, Alignment, align_pitch
from radarspeech.signals import Audio, Capture, PitchTrack

# On simulated radar down to -3 dB, a sentence and its own microphone agreed within 3 % in at least 75 % of
# the voiced frames, and 1,780 wrong pairs, most of one man in one grammar (GRID), in at most 55 %.
_SAME_F0 = 0.03
_LEAST_AGREEMENT = 0.62
_ENOUGH_FRAMES = 300  # voiced frames that settle the matter, however long the recordings are
# A track with fewer voiced frames than these, or a smaller share of the reference's, may be all noise.
_TELLING_FRAMES = (10, 40)
_TELLING_SHARE = 0.25
# Praat on the radar confirmed over half of our frames at 0 dB, and fewer where we followed a passer-by.
_LEAST_CONFIRMED = 0.5
_DOUBTFUL_ALIGNMENT = 0.1
_CLEARLY_BETTER = 0.05  # of agreement, before a track is moved off the capture's own clock


@dataclass(frozen=True, eq=False)
class Reference:
    """An F0 track to score against, on its own clock. `source` says where it came from, for a caption."""

    track: PitchTrack
    source: str
    sound: Audio | None = None
    is_channel: bool = False


@dataclass(frozen=True, eq=False)
class LinedUp:
    """The frames of a reference that lie within the capture, on its clock.

    `mismatch` says why the two are not of one take, and `doubt` what else a reader should know.
    """

    track: PitchTrack
    alignment: Alignment
    mismatch: str = ""
    doubt: str = ""


def read_reference(
    pair: Pair, *, capture: Callable[[], Capture], praat: Callable[[Audio], PitchTrack]
) -> Reference:
    """Return the pair's F0 track, or what `praat` reads in its sound. `capture` loads it, if need be."""
    given = pair.reference
    if isinstance(given, PitchTrack):
        return Reference(given, "the given track")
    if isinstance(given, Audio):
        return Reference(praat(given), "Praat on the given sound", given)
    path = None if given is None else require_file(given)
    if path and (isinstance(pair.radar, Capture) or not path.samefile(pair.radar)):
        if path.suffix.lower() in TRACK_SUFFIXES:
            return Reference(read_pitch(path), path.name)
        return Reference(praat(sound := read_audio(path)), f"Praat on {path.name}", sound)
    if channel := capture().microphone:
        return Reference(praat(channel), "Praat on the microphone channel", channel, is_channel=True)
    raise RadarSpeechError(
        f"It has no reference; add {pair.name}.mic.wav or {pair.name}.truth.csv, or name a microphone "
        "channel, as in --channels i,q,mic."
    )


def line_up(
    pair: Pair, reference: Reference, guides: Sequence[PitchTrack], *, witness: Callable[[], PitchTrack]
) -> LinedUp:
    """Find the offset by the first of the `guides`, tracks of the capture, that agrees with the reference.

    If none does, the reference is blamed only when the `witness`, another tracker, confirms the first guide.
    Otherwise a tracker's worst captures would be taken for wrong pairs, and left out of its figures.
    """
    heard, given = reference.track, 0.0 if reference.is_channel and pair.offset is None else pair.offset
    expected = min(heard.voiced.mean() * len(guides[0].times), heard.voiced.sum())
    least = max(np.clip(expected / 2, *_TELLING_FRAMES), _TELLING_SHARE * expected)
    telling = [guide for guide in guides if guide.voiced.sum() >= least]
    mismatch = doubt = ""
    for guide in telling:
        if _agreement(guide, heard, alignment := _align(guide, reference, given)) >= _LEAST_AGREEMENT:
            if alignment.confidence is not None and alignment.confidence < _DOUBTFUL_ALIGNMENT:
                doubt = "No one offset fits well; check it, or give --offset."
            break
    else:
        alignment = _align(guides[0], reference, given)
        is_clear = guides[0] in telling and _is_confirmed(guides[0], witness())
        if is_clear and reference.is_channel:
            doubt = "The radar and the microphone channel disagree; check --channels."
        elif is_clear and (reference.sound or heard.voiced.any()):
            mismatch = _mismatch(reference, given)
        elif heard.voiced.any():
            if _agreement(guides[0], heard, alignment) < _LEAST_AGREEMENT:
                alignment = Alignment(given or 0.0)  # a chance offset could leave most frames out
            doubt = (
                "The radar holds too little voice to tell whether the reference matches, so it counts, at "
                f"{alignment.offset:+.2f} s; check the pair, and run 'radarspeech diagnose'."
            )
    times = alignment.radar_time(heard.times)
    shared = (times > -1e-6) & (times < guides[0].times[-1] + 1e-6)
    shared &= (heard.times >= pair.start) & (heard.times <= pair.end)
    if not shared.any():
        raise RadarSpeechError(f"At {alignment}, the reference does not overlap the capture; check --offset.")
    return LinedUp(replace(heard, times=times).frames(shared), alignment, mismatch, doubt)


def _is_confirmed(guide: PitchTrack, witness: PitchTrack) -> bool:
    same = np.abs(guide.f0 / witness.at(guide.times).f0 - 1) < _SAME_F0
    return bool(same.sum() >= _LEAST_CONFIRMED * guide.voiced.sum())


def _mismatch(reference: Reference, given: float | None) -> str:
    if not reference.track.voiced.any():
        return f"There is no voice in the reference ({reference.source}); check the microphone."
    where = f"at any offset within {MAX_OFFSET:g} s" if given is None else f"at an offset of {given:g} s"
    return f"The reference ({reference.source}) does not match the capture {where}; check the pair."


def _align(guide: PitchTrack, reference: Reference, given: float | None) -> Alignment:
    heard, unmoved = reference.track, Alignment(given or 0.0)
    if given is not None or not (guide.voiced.any() and heard.voiced.any()):
        return unmoved
    found = align_pitch(guide, heard)
    if reference.sound:
        return found
    # A track is most often on the capture's clock, and moving it a little would favour the guide.
    to_beat = max(_agreement(guide, heard, unmoved) + _CLEARLY_BETTER, _LEAST_AGREEMENT)
    return found if abs(found.offset) > 0.02 and _agreement(guide, heard, found) >= to_beat else unmoved


def _agreement(guide: PitchTrack, heard: PitchTrack, alignment: Alignment) -> float:
    """Of the frames that could agree in F0, the share that do. A small overlap counts against it."""
    moved = replace(heard, times=alignment.radar_time(heard.times)).at(guide.times)
    inside = (guide.times >= alignment.radar_time(heard.times[0])) & (
        guide.times <= alignment.radar_time(heard.times[-1])
    )
    in_all = min(guide.voiced.sum(), Alignment(0).apply(heard).voiced.sum(), _ENOUGH_FRAMES)
    could = max(min(guide.voiced[inside].sum(), moved.voiced.sum()), in_all, 1)
    return float((np.abs(guide.f0 / moved.f0 - 1) < _SAME_F0).sum() / could)
