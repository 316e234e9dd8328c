"""Lining the radar's clock up with the clock of a camera or a microphone."""

from dataclasses import dataclass

import numpy as np

from radarspeech.dsp.lag import cross_correlation, parabolic_peak, peak_margin
from radarspeech.errors import RadarSpeechError, require_numbers, require_type
from radarspeech.signals import FRAME_RATE, Array, PitchTrack, frame_times

MAX_OFFSET = 30.0
MAX_DRIFT = 300e-6
DRIFT_MATTERS_AFTER = 120  # seconds, by which 100 ppm is over a frame
STRETCH_FRAMES = 2000  # short enough that drift within it is under a frame
RIVAL_FRAMES = 12  # a peak nearer than this to the best is the same peak


@dataclass(frozen=True)
class Alignment:
    """How two clocks relate: ``radar time = offset + (1 + drift) * other time``.

    Attributes
    ----------
    offset : float
        The time in the radar file, in seconds, at which the other recording starts.
    drift : float
        How much faster the radar's clock runs; 1e-4 is 100 ppm.
    confidence : float or None
        0 when another offset fits as well, 1 for a perfect and unique match. None if the offset was given.

    Examples
    --------
    >>> clock = rs.Alignment(0.25)
    >>> print(clock)
    offset +0.250 s (given)
    >>> clock.radar_time(np.array([0.0, 1.0]))
    array([0.25, 1.25])
    """

    offset: float
    drift: float = 0.0
    confidence: float | None = None

    def __post_init__(self) -> None:
        require_numbers(offset=self.offset, drift=self.drift)
        if self.confidence is not None:
            require_numbers(confidence=self.confidence)
        if not (np.isfinite(self.offset) and abs(self.drift) < 1):
            raise RadarSpeechError(
                f"No clock has an offset of {self.offset:g} s and a drift of {self.drift:g}; "
                "give seconds, and a drift such as 1e-4 for 100 ppm."
            )

    def radar_time(self, times: Array) -> Array:
        """Convert times from the other clock to the radar's."""
        return self.offset + (1 + self.drift) * np.asarray(times)

    def other_time(self, times: Array) -> Array:
        """Convert times from the radar's clock to the other."""
        return (np.asarray(times) - self.offset) / (1 + self.drift)

    def apply(self, pitch: PitchTrack, *, duration: float | None = None) -> PitchTrack:
        """Put a radar track on the other clock, from 0 to `duration` (by default, to the track's end)."""
        require_type("pitch", pitch, PitchTrack)
        if duration is None:
            duration = max(self.other_time(pitch.times)[-1], 0)
        require_numbers(duration=duration)
        times = frame_times(duration)
        moved = pitch.at(self.radar_time(times))
        return PitchTrack(times, moved.f0, moved.level, moved.confidence)

    def __str__(self) -> str:
        drift = f", drift {self.drift * 1e6:+.0f} ppm" if self.drift else ""
        basis = "given" if self.confidence is None else f"confidence {self.confidence:.2f}"
        return f"offset {self.offset:+.3f} s{drift} ({basis})"


def align_pitch(radar: PitchTrack, microphone: PitchTrack, *, max_offset: float = MAX_OFFSET) -> Alignment:
    """Find the offset and drift at which two pitch tracks of one utterance agree.

    Parameters
    ----------
    radar : PitchTrack
        From `track_pitch`, on the radar's clock.
    microphone : PitchTrack
        From `praat_pitch`, on the clock of the other recording.
    max_offset : float
        Seconds to search in each direction. The drift is sought within 300 ppm.

    Returns
    -------
    Alignment
        Its `apply` puts the radar's track on the microphone's clock.

    Examples
    --------
    >>> radar = rs.track_pitch("data_samples/test/take09.radar.wav")
    >>> microphone = rs.praat_pitch(rs.read_audio("data_samples/test/take09.mic.wav"))
    >>> clock = rs.align_pitch(radar, microphone)
    >>> rs.compare_pitch(clock.apply(radar), microphone).gross_errors < 1
    True
    """
    require_numbers(max_offset=max_offset)
    if not 0 <= max_offset < np.inf:
        raise RadarSpeechError(f"max_offset is {max_offset:g}; give the seconds to search, such as 30.")
    for name, track in (("radar", radar), ("microphone", microphone)):
        require_type(name, track, PitchTrack)
        if not track.voiced.any():
            raise RadarSpeechError(f"No voice was found in the {name} recording, so it cannot be lined up.")
    usual_f0 = float(np.nanmedian(microphone.f0))
    return align_cues(_pitch_cues(radar, usual_f0), _pitch_cues(microphone, usual_f0), max_offset=max_offset)


def align_cues(radar: Array, other: Array, *, max_offset: float = MAX_OFFSET) -> Alignment:
    """Line up two arrays of shape (frames, cues), 100 frames a second, that are zero when nothing happens."""
    reach = min(round(max_offset * FRAME_RATE), max(len(radar), len(other)))
    starts = np.arange(0, len(other), STRETCH_FRAMES)
    middles = (starts + np.minimum(starts + STRETCH_FRAMES, len(other))) / 2
    slip = int(MAX_DRIFT * len(other))  # frames that drift can add by the end
    curves = [
        cross_correlation(other, radar, slice(start, start + STRETCH_FRAMES), reach=reach + slip)
        for start in starts
    ]

    # Drift moves each stretch's peak a little further, so the curves are summed along slanted lines.
    def along(drift: float) -> Array:
        firsts = slip + np.round(drift * middles).astype(int)
        return np.sum([curve[i : i + 2 * reach + 1] for curve, i in zip(curves, firsts, strict=True)], axis=0)

    drifts = sorted(np.arange(-slip, slip + 1) / len(other), key=abs)
    drift = max(drifts, key=lambda drift: along(drift).max())
    match = along(drift) / (np.linalg.norm(radar) * np.linalg.norm(other) or 1)
    if not match.any():
        return Alignment(0.0, confidence=0.0)
    best = int(match.argmax())
    offset = (parabolic_peak(match, best) - reach) / FRAME_RATE
    return Alignment(offset, float(drift), peak_margin(match, best, width=RIVAL_FRAMES))


def with_drift(offset: float, radar: Array, lips: Array) -> Alignment:
    """Add to a known offset the drift between the radar's cues, which start there, and those of the lips."""
    # The lips give the offset a small bias of their own, which must not be taken for drift.
    return Alignment(offset, align_cues(radar, lips, max_offset=0.05).drift)


def _pitch_cues(track: PitchTrack, usual_f0: float) -> Array:
    """Each voiced frame as a unit vector turned by its pitch, so that only equal F0 matches."""
    track = Alignment(0).apply(track)
    turns = np.log2(track.f0 / usual_f0)[:, None] * [1, 3]
    return np.nan_to_num(np.hstack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]))
