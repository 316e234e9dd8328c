"""Print the accuracy tables of docs/pitch.md: recorded throats through the simulated radar.

    python benchmarks/pitch_accuracy.py FOLDER

FOLDER holds pairs of NAME.accelerometer.flac and NAME.mic.flac, recorded together.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import radarspeech as rs
from radarspeech.radar.salience import harmonic_salience
from radarspeech.radar.simulation import CONDITIONS
from radarspeech.radar.spectra import Spectra
from radarspeech.radar.tracker import PitchTracker
from radarspeech.radar.viterbi import best_path

Tracker = Callable[[rs.Capture], rs.PitchTrack]
SEEDS = range(3)


@dataclass(frozen=True)
class Trial:
    capture: rs.Capture
    reference: rs.PitchTrack


def trials(folder: Path, scene: rs.RadarScene, seed: int) -> list[Trial]:
    """Each throat as the radar would see it, with Praat's F0 of the microphone where that is beyond doubt."""
    made = []
    for number, path in enumerate(sorted(folder.glob("*.accelerometer.flac"))):
        rng = np.random.default_rng([seed, number])
        wired = replace(scene, mains_hz=(50, 60)[(seed + number) % 2])
        simulation = rs.simulate(rs.read_audio(path), scene=wired, kind="accelerometer", rng=rng)
        heard = rs.praat_pitch(rs.read_audio(path.with_name(path.name.replace("accelerometer", "mic"))))
        felt = simulation.pitch.at(heard.times)
        agreed = (np.abs(np.log2(felt.f0 / heard.f0)) < 1 / 24) | ~(felt.voiced | heard.voiced)
        settled = np.convolve(heard.voiced, np.ones(5), "same") % 5 == 0  # no change of voicing within 20 ms
        made.append(Trial(simulation.capture, heard.at(heard.times[agreed & settled])))
    return made


def score(tracker: Tracker, cases: list[Trial]) -> tuple[float, float]:
    """Frames wrong and mean F0 error in percent, over all the frames of all the cases."""
    estimate = np.concatenate([tracker(case.capture).at(case.reference.times).f0 for case in cases])
    reference = np.concatenate([case.reference.f0 for case in cases])
    times = np.arange(len(reference))
    errors = rs.compare_pitch(rs.PitchTrack(times, estimate), rs.PitchTrack(times, reference))
    return errors.frames_wrong, errors.relative_error


def only_i(capture: rs.Capture) -> rs.Capture:
    return rs.Capture(capture.samples.real, capture.rate)


def praat(capture: rs.Capture, *, remove_hum: bool = False, threshold: float = 0.45) -> rs.PitchTrack:
    return rs.praat_pitch(rs.demodulate(capture, remove_hum=remove_hum), voicing_threshold=threshold)


def coarse(capture: rs.Capture, *, remove_hum: bool = True, path: bool = False) -> rs.PitchTrack:
    """The default tracker stopped before VMD, or even before the path."""
    vibration = rs.demodulate(capture, remove_hum=remove_hum)
    salience = harmonic_salience(Spectra.of(vibration.samples), fmin=60, fmax=450)
    best = np.where(
        salience.scores.max(axis=1) > 0, salience.candidates[salience.scores.argmax(axis=1)], np.nan
    )
    return rs.PitchTrack(np.arange(len(best)) / 100, best_path(salience)[0] if path else best)


def live(capture: rs.Capture) -> rs.PitchTrack:
    tracker = PitchTracker.live(capture.rate)
    return rs.PitchTrack.join([part for part in (tracker.feed(capture.samples), tracker.flush()) if part])


TRACKERS: dict[str, Tracker] = {
    "Default": rs.track_pitch,
    "Default, live": live,
    "Default, one channel": lambda capture: rs.track_pitch(only_i(capture)),
    "Paper": lambda capture: rs.track_pitch(capture, method="paper"),
    "Praat, voicing threshold 0.45": praat,
    "Praat, voicing threshold 0.6": lambda capture: praat(capture, threshold=0.6),
    "Praat, after our hum removal": lambda capture: praat(capture, remove_hum=True),
    "Step: harmonic fit on I alone": lambda capture: coarse(only_i(capture), remove_hum=False),
    "Step: + follow the axis": lambda capture: coarse(capture, remove_hum=False),
    "Step: + subtract hum": coarse,
    "Step: + best path": lambda capture: coarse(capture, path=True),
}


def main(folder: Path) -> None:
    cells: dict[str, list[str]] = {name: [] for name in TRACKERS}
    for scene in CONDITIONS.values():
        cases = [case for seed in SEEDS for case in trials(folder, replace(scene, rate=8000), seed)]
        if not cases:
            sys.exit(f"{folder} holds no NAME.accelerometer.flac.")
        for name, tracker in TRACKERS.items():
            cells[name].append("{:.1f} ({:.2f})".format(*score(tracker, cases)))
    print("Frames wrong, % (mean F0 error, %); simulated radar\n")
    for row in [
        ["", *CONDITIONS],
        ["---"] * (1 + len(CONDITIONS)),
        *([name, *row] for name, row in cells.items()),
    ]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
