"""Print the accuracy tables of docs/pitch.md: recorded voices through the simulated radar.

    python -m benchmarks.pitch_accuracy DATA

DATA holds the folders `pitch` and `throat`, as pitch_scenes.py describes them. It needs swift-f0, and PyTorch
to fit the voicing network again without each speaker that it is scored on. It takes about ten minutes.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

import radarspeech as rs
from benchmarks.pitch_scenes import Source, laryngograph_sentences, throats
from radarspeech.radar.simulation import CONDITIONS, MODEL_RATE

Tracker = Callable[[rs.Capture], rs.PitchTrack]


@dataclass(frozen=True)
class Trial:
    speaker: str
    capture: rs.Capture
    truth: rs.PitchTrack


def trials(sources: Sequence[Source], scene: rs.RadarScene, *, seed: int = 1) -> list[Trial]:
    """Each voice as the radar would see it, with the mains at 50 and 60 Hz in turn."""
    made = []
    for number, source in enumerate(sources):
        wired = replace(scene, rate=MODEL_RATE, mains_hz=(50, 60)[number % 2])
        capture = source.capture(wired, np.random.default_rng([seed, number]))
        made.append(Trial(source.speaker, capture, source.truth))
    return made


def pooled(tracks: Iterable[rs.PitchTrack], cases: Sequence[Trial]) -> rs.PitchErrors:
    """The errors over all the frames of all the cases."""
    estimate = np.concatenate(
        [track.at(case.truth.times).f0 for track, case in zip(tracks, cases, strict=True)]
    )
    truth, times = np.concatenate([case.truth.f0 for case in cases]), np.arange(len(estimate))
    return rs.compare_pitch(rs.PitchTrack(times, estimate), rs.PitchTrack(times, truth))


def score(tracker: Tracker, cases: Sequence[Trial]) -> rs.PitchErrors:
    return pooled((tracker(case.capture) for case in cases), cases)


def only_i(capture: rs.Capture) -> rs.PitchTrack:
    return rs.track_pitch(rs.Capture(capture.samples.real, capture.rate))


def live(capture: rs.Capture) -> rs.PitchTrack:
    tracker = rs.PitchTracker.live(capture.rate)
    return rs.PitchTrack.join([part for part in (tracker.feed(capture.samples), tracker.flush()) if part])


@cache
def _for_peers(capture: rs.Capture) -> rs.Audio:
    """Demodulated, and cut below 60 Hz, which keeps a jaw's Doppler from them."""
    from scipy import signal

    vibration = rs.demodulate(capture, remove_hum=False)
    high_pass = signal.butter(4, 60, "high", fs=vibration.rate, output="sos")
    return rs.Audio(signal.sosfiltfilt(high_pass, vibration.samples), vibration.rate).normalized(0.5)


def praat(capture: rs.Capture, voicing: float = 0.45, silence: float = 0.03) -> rs.PitchTrack:
    return rs.praat_pitch(
        _for_peers(capture), fmin=60, fmax=450, voicing_threshold=voicing, silence_threshold=silence
    )


@cache
def _swift_reading(capture: rs.Capture) -> rs.PitchTrack:
    vibration = _for_peers(capture)
    found = _swift_detector()(vibration.samples, int(vibration.rate), fmin=60, fmax=450)
    return rs.PitchTrack(found.timestamps, found.pitch_hz, confidence=found.confidence)


@cache
def _swift_detector() -> Callable:
    from swift_f0 import SwiftF0

    return SwiftF0(threads=1, spin=False).detect


def swift(capture: rs.Capture, threshold: float = 0.5) -> rs.PitchTrack:
    track = _swift_reading(capture)
    return replace(track, f0=np.where(track.confidence >= threshold, track.f0, np.nan))


PEERS: dict[str, list[Tracker]] = {  # each with its defaults first
    "Praat": [
        partial(praat, voicing=voicing, silence=silence)
        for voicing in (0.45, 0.25, 0.35, 0.6, 0.7)
        for silence in (0.03, 0.1, 0.2)
    ],
    "SwiftF0": [partial(swift, threshold=threshold) for threshold in (0.5, 0.1, 0.2, 0.35, 0.65, 0.8, 0.9)],
}
OURS: dict[str, Tracker] = {"Default": rs.track_pitch, "Default, live": live, "Default, one channel": only_i}


def against_laryngograph(data: Path) -> dict[str, list[str]]:
    """For each tracker, its F0 frame error in each condition."""
    from fitting.voicing import examples, fit

    sentences, lessons = laryngograph_sentences(data / "pitch"), examples(data)
    speakers = sorted({source.speaker for source in sentences})
    without = {speaker: fit([each for each in lessons if each.speaker != speaker]) for speaker in speakers}

    def held_out(tracker: Tracker, case: Trial) -> rs.PitchTrack:
        with patch("radarspeech.radar.voicing.shipped_weights", lambda: without[case.speaker]):
            return tracker(case.capture)

    rows: dict[str, list[str]] = {}
    for scene in CONDITIONS.values():
        cases, humless = trials(sentences, scene), trials(sentences, replace(scene, hum_db=-np.inf))
        errors = {name: pooled(map(partial(held_out, OURS[name]), cases), cases) for name in OURS}
        errors["Default, shipped weights"] = score(rs.track_pitch, cases)
        errors["Paper"] = score(partial(rs.track_pitch, method="paper"), cases)
        for name, settings in PEERS.items():
            tried = [score(tracker, humless) for tracker in settings]
            errors[f"{name}, no hum"], errors[f"{name}, no hum, best settings"] = (
                tried[0],
                min(tried, key=lambda each: each.ffe),
            )
            errors[f"{name}, with the hum"] = score(settings[0], cases)
        for speaker in speakers:
            own, clean = ([case for case in group if case.speaker == speaker] for group in (cases, humless))
            errors[f"{speaker}: default"] = pooled(map(partial(held_out, rs.track_pitch), own), own)
            errors[f"{speaker}: Praat, no hum"] = score(praat, clean)
        for name, each in errors.items():
            rows.setdefault(name, []).append(f"{each.ffe:.1f}")
    return rows


def against_microphone(data: Path) -> dict[str, list[str]]:
    """For recorded throats, the frames over 50 cents off, and the mean F0 error."""
    sources, rows = throats(data / "throat"), {"Default": [], "Praat, no hum": []}
    for scene in CONDITIONS.values():
        scenes = scene, replace(scene, hum_db=-np.inf)
        for cells, tracker, seen in zip(rows.values(), (rs.track_pitch, praat), scenes, strict=True):
            errors = score(tracker, trials(sources, seen))
            cells.append(f"{errors.frames_wrong:.1f} ({errors.relative_error:.2f})")
    return rows


def main(data: Path) -> None:
    for title, measure in (
        ("F0 frame error, %, against a laryngograph", against_laryngograph),
        ("Frames wrong, % (mean F0 error, %), against Praat on a microphone", against_microphone),
    ):
        print(f"\n{title}; simulated radar\n")
        rows = ([name, *cells] for name, cells in measure(data).items())
        for row in (["", *CONDITIONS], ["---"] * (1 + len(CONDITIONS)), *rows):
            print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
