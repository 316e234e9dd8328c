"""Measuring the three recordings of a take, each on its own clock. This is most of the cost of training."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from radarspeech.errors import RadarSpeechError
from radarspeech.io.archives import Format
from radarspeech.io.audio import read_audio
from radarspeech.io.capture import read_capture
from radarspeech.io.takes import Take
from radarspeech.lips.tracker import track_lips
from radarspeech.pipeline.alignment import MAX_OFFSET, Alignment, align_pitch
from radarspeech.pipeline.cache import cached
from radarspeech.pipeline.methods import stage_method_for
from radarspeech.praat import praat_formants, praat_pitch
from radarspeech.radar.pitch import track_pitch
from radarspeech.signals import Array, Audio, FormantTrack, LipTrack, PitchTrack
from radarspeech.vocoder.envelope import spectral_envelope
from radarspeech.vocoder.resonators import SPEECH_RATE

# The paper's tracker is coarse, so this is lenient; recordings of different speech still fall under it.
LEAST_AGREEMENT = {"default": 0.6, "paper": 0.25}
HIGH_VOICE_HZ = 165


@dataclass(frozen=True, eq=False)
class Measured:
    """The tracks of a take. `voice`, `envelope` and `formants` are the microphone's.

    `video_clock` is None when only the lips can tell where the video starts.
    """

    pitch: PitchTrack
    lips: LipTrack
    voice: PitchTrack
    envelope: Array
    formants: FormantTrack | None
    microphone_clock: Alignment
    video_clock: Alignment | None


CACHE_FILE = Format("feature cache", 1, (Measured, PitchTrack, LipTrack, FormantTrack, Alignment), Measured)


def measure(take: Take, *, method: str = "default", cache: str | Path | None = None) -> Measured:
    """Measure a take, or read the result from `cache` if its files, settings and code have not changed."""
    settings = (method == "paper", take.offset, take.rate, take.channels, take.region)
    compute = partial(_measure, take, method)
    return cached(
        compute, cache, file_format=CACHE_FILE, files=take.files, settings=settings, module=__name__
    )


def recording_of(take: Take) -> Take:
    """Return the take less all that has no bearing on its measurements."""
    return replace(take, name="", speaker="", item="", start=0.0, end=float("inf"))


def read_microphone(take: Take) -> Audio:
    """Read the take's microphone: its own file, else a channel of the capture, else the video's sound."""
    if take.microphone:
        return read_audio(take.microphone).resampled(SPEECH_RATE)
    if _has_microphone_channel(take):
        channel = read_capture(take.radar, rate=take.rate, channels=take.channels).microphone
        assert channel is not None
        return channel.resampled(SPEECH_RATE)
    try:
        return read_audio(take.video).resampled(SPEECH_RATE)
    except RadarSpeechError as error:
        raise RadarSpeechError(f"There is no microphone: add {take.name}.mic.wav. {error}") from error


def formants_of(speech: Audio, pitch: PitchTrack) -> FormantTrack:
    """Return Praat's formants, with the ceiling that its manual gives for a voice as high as `pitch`."""
    is_high = (pitch.f0 > HIGH_VOICE_HZ).sum() > pitch.voiced.sum() / 2
    return praat_formants(speech, ceiling=5500 if is_high else 5000)


def _measure(take: Take, method: str) -> Measured:
    stage_method = stage_method_for(method)
    pitch = track_pitch(take.radar, method=stage_method, rate=take.rate, channels=take.channels)
    microphone = read_microphone(take)
    voice = praat_pitch(microphone)
    reach = MAX_OFFSET + abs(take.offset or 0)
    matched = partial(_matched, pitch, least=LEAST_AGREEMENT[stage_method], reach=reach)
    microphone_clock = matched(voice)
    lips = track_lips(take.video, method=stage_method, region=take.region)

    video_clock: Alignment | None = microphone_clock
    if take.microphone or _has_microphone_channel(take):
        video_clock = None if take.offset is None else Alignment(take.offset)
        with suppress(RadarSpeechError):  # a silent video is usual
            sound_track = praat_pitch(read_audio(take.video).resampled(SPEECH_RATE))
            video_clock = matched(sound_track)
    formants = formants_of(microphone, voice) if method == "paper" else None
    envelope = spectral_envelope(microphone, voice)
    return Measured(pitch, lips, voice, envelope, formants, microphone_clock, video_clock)


def _matched(pitch: PitchTrack, voice: PitchTrack, *, least: float, reach: float) -> Alignment:
    alignment = align_pitch(pitch, voice, max_offset=reach)
    radar = alignment.apply(pitch, duration=voice.times[-1])
    agreeing = (abs(radar.f0 / voice.f0 - 1) < 0.06).sum()
    if agreeing < least * max(min(radar.voiced.sum(), voice.voiced.sum()), 1):
        raise RadarSpeechError(
            f"The radar and the microphone do not hold the same speech within {reach:.0f} s; check that the "
            "files belong together, and run 'radarspeech diagnose' on the capture."
        )
    return alignment


def _has_microphone_channel(take: Take) -> bool:
    return "mic" in (take.channels or "").lower()
