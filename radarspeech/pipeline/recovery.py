"""Recovering speech from radar and silent video."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from radarspeech.errors import RadarSpeechError, warn
from radarspeech.io.takes import Take
from radarspeech.lips.tracker import track_lips
from radarspeech.pipeline.alignment import DRIFT_MATTERS_AFTER, Alignment, align_cues, with_drift
from radarspeech.pipeline.methods import stage_method_for
from radarspeech.radar.pitch import track_pitch
from radarspeech.signals import Audio, Capture, FormantTrack, LipTrack, PitchTrack
from radarspeech.speaker.model import SpeakerModel
from radarspeech.speaker.synchrony import voice_cues
from radarspeech.vocoder.synthesizer import synthesize

DOUBTFUL = 0.25
SHORTEST_GAP = 0.2


@dataclass(frozen=True, eq=False)
class Recovery:
    """Recovered speech and the tracks behind it, all on the video's clock.

    Attributes
    ----------
    speech : Audio
        As long as the video.
    pitch : PitchTrack
    lips : LipTrack
    formants : FormantTrack
        Edit it and give it to `synthesize` with `pitch` to hear the change.
    alignment : Alignment
        The offset and drift of the radar's clock, and how sure they are.
    """

    speech: Audio
    pitch: PitchTrack
    lips: LipTrack
    formants: FormantTrack
    alignment: Alignment

    @property
    def offset(self) -> float:
        """The time in the radar file, in seconds, at which the video starts."""
        return self.alignment.offset

    @property
    def faceless(self) -> list[tuple[float, float]]:
        """Start and end of each stretch, 0.2 s or longer, in which no mouth was seen."""
        return [(start, end) for start, end in self.lips.gaps.tolist() if end - start >= SHORTEST_GAP]


def recover(
    capture: Capture | PitchTrack | str | Path,
    video: LipTrack | str | Path,
    model: SpeakerModel,
    *,
    offset: float | None = None,
) -> Recovery:
    """Recover speech. No microphone is read, even if the files have one.

    Parameters
    ----------
    capture : Capture, a file's name, or a PitchTrack of your own
        A track should have the level of the voice as well as F0, since the model reads both.
    video : a file's name, or a LipTrack of your own
    model : SpeakerModel
    offset : float, optional
        The time in the capture at which the video starts. By default it is found, within 30 s either way.

    Returns
    -------
    Recovery
    """
    if not isinstance(model, SpeakerModel):
        raise RadarSpeechError(
            f"model is a {type(model).__name__}; read a model's file with load_model first."
        )
    if offset is not None and not np.isfinite(offset):
        raise RadarSpeechError(f"The offset is {offset}; give seconds, or leave it out to have it found.")
    method = stage_method_for(model.method)
    radar = capture if isinstance(capture, PitchTrack) else track_pitch(capture, method=method)
    lips = video if isinstance(video, LipTrack) else track_lips(video, method=method)
    alignment = _align(radar, lips, model, offset)
    pitch = alignment.apply(radar, duration=lips.duration)
    formants = model.tract.predict(pitch, lips)
    speech = synthesize(pitch, formants, duration=lips.duration)
    recovery = Recovery(speech, pitch, lips, formants, alignment)
    _warn_of_faults(recovery, radar)
    return recovery


def sense(take: Take, *, method: str = "default") -> tuple[PitchTrack, LipTrack]:
    """Track the radar and the video of a take, as `recover` wants them for a model of that method."""
    stage_method = stage_method_for(method)
    pitch = track_pitch(take.radar, method=stage_method, rate=take.rate, channels=take.channels)
    return pitch, track_lips(take.video, method=stage_method, region=take.region)


def recover_take(take: Take, model: SpeakerModel) -> Recovery:
    """Recover the speech of a take from `find_takes`, with its offset if it has one."""
    return recover(*sense(take, method=model.method), model, offset=take.offset)


def _align(radar: PitchTrack, lips: LipTrack, model: SpeakerModel, offset: float | None) -> Alignment:
    if offset is None:
        cues = voice_cues(Alignment(0).apply(radar))
        return align_cues(cues, model.synchrony.expected_cues(lips))
    if lips.duration < DRIFT_MATTERS_AFTER:
        return Alignment(offset)
    return with_drift(offset, voice_cues(Alignment(offset).apply(radar)), model.synchrony.expected_cues(lips))


def _warn_of_faults(recovery: Recovery, radar: PitchTrack) -> None:
    confidence = recovery.alignment.confidence
    if not radar.voiced.any():
        warn("The radar holds no voice, so the result is silent; 'radarspeech diagnose' checks the set-up.")
    elif not recovery.pitch.voiced.any():
        warn(f"At {recovery.alignment}, the radar holds no voice while the video runs; check the offset.")
    elif confidence is not None and confidence < DOUBTFUL:
        warn(
            f"The {recovery.alignment} is doubtful; check that the files belong together, or give the offset."
        )
    if stretches := recovery.faceless:
        shown = ", ".join(f"{start:.1f}-{end:.1f} s" for start, end in stretches[:5])
        more = f" and {len(stretches) - 5} more stretches" if len(stretches) > 5 else ""
        warn(f"No face was seen at {shown}{more}; speech there is guessed without the lips.")
