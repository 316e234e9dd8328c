"""How several F0 trackers did on several captures.

A pooled figure is taken over all frames, so a long capture weighs more than a short one. Its interval is
Student's, from a jackknife over the captures, since the frames of one capture are not independent.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.metrics import PitchErrors, errors_of, tally
from radarspeech.pipeline.alignment import Alignment
from radarspeech.signals import Array, Audio, PitchTrack, VoiceQuality
from radarspeech.signals.tables import data_frame

if TYPE_CHECKING:
    from pandas import DataFrame

FIGURES = {
    "ffe": ("ffe_percent", "FFE, %"),
    "gpe": ("gpe_percent", "GPE, %"),
    "vde": ("vde_percent", "VDE, %"),
    "fine_error": ("fine_error_cents", "Fine error, cents"),
    "relative_error": ("relative_error_percent", "Relative error, %"),
    "within_50_cents": ("within_50_cents_percent", "Within 50 cents, %"),
    "frames_wrong": ("frames_wrong_percent", "Frames wrong, %"),
}
"""For each attribute of `PitchErrors`, its column in a file and its heading on a page."""
MAIN_FIGURES = ("ffe", "gpe", "vde", "fine_error")


class Interval(NamedTuple):
    """A figure and its 95 % interval, which is NaN with one capture."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        if np.isnan(self.low):
            return "-" if np.isnan(self.value) else f"{self.value:.1f}"
        return f"{self.value:.1f} ({self.low:.1f} to {self.high:.1f})"


@dataclass(frozen=True, eq=False, repr=False)
class ComparedCapture:
    """What became of one capture. All times are on its clock.

    Attributes
    ----------
    name : str
    tracks : dict of PitchTrack
        By tracker. That of a tracker that failed is unvoiced throughout.
    reference : PitchTrack or None
        The frames that count, or None if the capture could not be scored.
    source : str
        Where the reference came from.
    alignment : Alignment or None
    voices : dict of VoiceQuality
        Ours of the ``radar``, and Praat's of the ``microphone`` if there is one, over the scored stretch.
    start : float
    sounds : dict of Audio
        Up to 15 s of the ``radar`` and the ``microphone``, from `start` seconds.
    faults, notes : list of str
        Why it was not scored, or which tracker failed; and what else a reader should know.
    is_simulated : bool
        Whether the file has the tag of our simulator.
    """

    name: str
    tracks: dict[str, PitchTrack] = field(default_factory=dict)
    reference: PitchTrack | None = None
    source: str = ""
    alignment: Alignment | None = None
    voices: dict[str, VoiceQuality] = field(default_factory=dict)
    start: float = 0.0
    sounds: dict[str, Audio] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_simulated: bool = False

    def __repr__(self) -> str:
        return (
            f"<ComparedCapture {self.name!r}, {f'against {self.source}' if self.reference else 'not scored'}>"
        )

    def errors(self, tracker: str) -> PitchErrors:
        """Return the errors of a tracker, which are NaN if the capture was not scored."""
        if self.reference is None:
            return PitchErrors(*[np.nan] * 5)
        return errors_of(tally(self.tracks[tracker], self.reference))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. Printed, it is the table of pooled figures.

    Attributes
    ----------
    captures : list of ComparedCapture
        Every one, scored or not. Each has its ``name``, ``tracks``, ``reference``, ``alignment``, ``voices``,
        ``faults`` and ``notes``, and gives ``errors(tracker)``.
    trackers : dict of str
        For each tracker's name, what it is and what it was given.
    settings : str
        Those that Praat ran with.

    Examples
    --------
    >>> comparison = rs.compare("data_samples/test", trackers=["default"], jobs=1)
    >>> value, low, high = comparison.pooled("default")["ffe"]
    >>> low <= value <= high
    True
    """

    captures: list[ComparedCapture]
    trackers: dict[str, str]
    settings: str = ""

    @property
    def scored(self) -> list[ComparedCapture]:
        """The captures that count in the pooled figures."""
        return [capture for capture in self.captures if capture.reference]

    @property
    def is_simulated(self) -> bool:
        """Whether any capture that counts came from our simulator."""
        return any(capture.is_simulated for capture in self.scored)

    def pooled(self, tracker: str) -> dict[str, Interval]:
        """Return a tracker's figures over all scored frames, by their names in `PitchErrors`."""
        tallies, intervals = self._tallies(tracker), {}
        for name in FIGURES:
            value, low, high = _jackknife(tallies, lambda sums, name=name: getattr(errors_of(sums), name))  # type: ignore[misc]
            ceiling = np.inf if name.endswith("_error") else 100
            intervals[name] = Interval(value, *np.clip([low, high], 0, ceiling).tolist())
        return intervals

    def difference(self, tracker: str, other: str) -> Interval:
        """Return the FFE of `tracker` less that of `other`, in points, paired by capture."""
        tallies = np.stack([self._tallies(tracker), self._tallies(other)], axis=1)
        return _jackknife(tallies, lambda sums: errors_of(sums[0]).ffe - errors_of(sums[1]).ffe)

    def rows(self) -> list[dict[str, Any]]:
        """Return the rows of ``summary.csv``: one for each capture and tracker."""
        return [
            {
                "take": capture.name,
                "tracker": tracker,
                "frames": len(capture.reference.times) if capture.reference else 0,
                **{column: getattr(errors, name) for name, (column, _) in FIGURES.items()},
                "offset_s": capture.alignment.offset if capture.alignment else np.nan,
                "reference": capture.source,
                "radar": "simulated" if capture.is_simulated else "",
                "note": " ".join(capture.faults + capture.notes),
            }
            for capture in self.captures
            for tracker in self.trackers
            for errors in [capture.errors(tracker)]
        ]

    def to_pandas(self) -> "DataFrame":
        """Return `rows` as a pandas table."""
        rows = self.rows()
        return data_frame({column: [row[column] for row in rows] for column in rows[0]})

    def summary(self) -> str:
        """Say in a sentence or two what the figures rest on."""
        frames = sum(len(capture.reference.times) for capture in self.captures if capture.reference)
        text = f"Scored {len(self.scored)} of {len(self.captures)} captures, {frames:,} frames."
        if simulated := sum(capture.is_simulated for capture in self.scored):
            text += (
                f" The radar is simulated in {'all' if simulated == len(self.scored) else simulated} of them."
            )
        if left_out := [capture.name for capture in self.captures if not capture.reference]:
            text += f" Not scored: {', '.join(left_out)}."
        return text

    def __repr__(self) -> str:
        captures = f"{len(self.scored)} of {len(self.captures)} captures"
        return f"<Comparison of {len(self.trackers)} trackers on {captures}>"

    def __str__(self) -> str:
        rows = [["Tracker", *(FIGURES[name][1] for name in MAIN_FIGURES)]]
        for tracker in self.trackers:
            pooled = self.pooled(tracker)
            rows.append([tracker, *(str(pooled[name]) for name in MAIN_FIGURES)])
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
        lines = ["".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        intervals = ["In brackets, 95 % intervals over the captures."] * (len(self.scored) > 1)
        return "\n".join([self.summary(), *lines, *intervals])

    def _tallies(self, tracker: str) -> Array:
        if tracker not in self.trackers:
            raise RadarSpeechError(
                f"There is no tracker {tracker!r}; choose from {', '.join(self.trackers)}."
            )
        return np.array(
            [tally(each.tracks[tracker], each.reference) for each in self.captures if each.reference]
        )


def _jackknife(tallies: Array, figure: Callable[[Array], float]) -> Interval:
    from scipy.special import stdtrit

    count = len(tallies)
    if count < 2:
        return Interval(figure(tallies[0]) if count else np.nan, np.nan, np.nan)
    value = figure(total := tallies.sum(axis=0))
    error = np.std([figure(total - one) for one in tallies]) * np.sqrt(count - 1)
    reach = float(stdtrit(count - 1, 0.975) * error)
    return Interval(value, value - reach, value + reach)
