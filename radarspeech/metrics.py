"""Errors between an estimate and a reference.

A figure is NaN where there is no frame to take it over. The estimate is read at the times of the reference,
so the two must be on one clock, and it counts as unvoiced beyond its ends. Several recordings are pooled by
adding their `tally`, so that each frame counts once.
"""

from dataclasses import astuple, dataclass, fields
from os import PathLike
from pathlib import Path

import numpy as np

from radarspeech.errors import require_type
from radarspeech.io.tracks import read_pitch
from radarspeech.signals import Array, PitchTrack

GROSS = 0.2
"""The relative error beyond which an F0 is grossly wrong, by the literature's convention."""
CLOSE_CENTS = 50


@dataclass(frozen=True, repr=False)
class PitchErrors:
    """How an F0 track differs from a reference. All but the last are percentages.

    Attributes
    ----------
    relative_error : float
        The mean of ``abs(estimate - reference) / reference`` where both are voiced: the paper's measure.
    gross_errors : float
        Of the frames where both are voiced, those more than 20 % off. Also `gpe`.
    voicing_errors : float
        Of all frames, those voiced in just one track. Also `vde`.
    within_50_cents : float
        Of the frames voiced in the reference, those that the estimate has within 50 cents.
    frames_wrong : float
        Of all frames, those with a voicing error or more than 50 cents off.
    frame_errors : float
        Of all frames, those with a voicing error or a gross one. Also `ffe`.
    fine_error : float
        The standard deviation of the error in cents, where both are voiced and it is not gross.

    Examples
    --------
    >>> times = [0, 0.01, 0.02, 0.03]
    >>> errors = rs.compare_pitch(rs.PitchTrack(times, [100, 100, 200, np.nan]), rs.PitchTrack(times, 100))
    >>> errors.vde, errors.ffe
    (25.0, 50.0)
    """

    relative_error: float
    gross_errors: float
    voicing_errors: float
    within_50_cents: float
    frames_wrong: float
    frame_errors: float = np.nan
    fine_error: float = np.nan

    @property
    def gpe(self) -> float:
        """The gross pitch error, in percent."""
        return self.gross_errors

    @property
    def vde(self) -> float:
        """The voicing decision error, in percent."""
        return self.voicing_errors

    @property
    def ffe(self) -> float:
        """The F0 frame error, in percent."""
        return self.frame_errors

    def __repr__(self) -> str:
        shares = f"FFE {self.ffe:.2f} %, GPE {self.gpe:.2f} %, VDE {self.vde:.2f} %"
        return f"<PitchErrors: {shares}, fine error {self.fine_error:.1f} cents>"

    def __str__(self) -> str:
        units = ("%", "% (GPE)", "% (VDE)", "%", "%", "% (FFE)", "cents")
        return "\n".join(
            f"{field.name.replace('_', ' '):16}{value:6.2f} {unit}"
            for field, value, unit in zip(fields(self), astuple(self), units, strict=True)
        )


def compare_pitch(estimate: PitchTrack | str | Path, reference: PitchTrack | str | Path) -> PitchErrors:
    """Score an F0 track against a reference on the same clock. `compare` lines up those that are not.

    Parameters
    ----------
    estimate : PitchTrack, str or Path
        It is read at the reference's times, and is unvoiced beyond its own.
    reference : PitchTrack, str or Path
        Such as Praat's reading of a microphone. Each of its frames counts.

    Returns
    -------
    PitchErrors

    Examples
    --------
    >>> simulation = rs.simulate(rs.PitchTrack([0, 1], [110, 140]), rng=0)
    >>> rs.compare_pitch(rs.track_pitch(simulation.capture), simulation.pitch)
    <PitchErrors: FFE ... %, GPE 0.00 %, VDE ... %, fine error ... cents>
    """
    return errors_of(tally(_as_track(estimate), _as_track(reference)))


def tally(estimate: PitchTrack, reference: PitchTrack) -> Array:
    """Return the counts and sums from which `errors_of` makes every figure."""
    require_type("estimate", estimate, PitchTrack)
    require_type("reference", reference, PitchTrack)
    estimate = estimate.at(reference.times)
    ratios = (estimate.f0 / reference.f0)[estimate.voiced & reference.voiced]
    cents = 1200 * np.log2(ratios)
    fine = cents[np.abs(ratios - 1) <= GROSS]
    counts = [len(reference.times), reference.voiced.sum(), (estimate.voiced != reference.voiced).sum()]
    counts += [len(ratios), len(fine), (np.abs(cents) < CLOSE_CENTS).sum()]
    return np.array([*counts, np.abs(ratios - 1).sum(), fine.sum(), fine @ fine])


def errors_of(sums: Array) -> PitchErrors:
    """Return the figures of a `tally`, or of the sum of several."""
    frames, voiced, in_one, in_both, fine, close, relative, cents, squared_cents = sums.tolist()

    def mean(total: float, count: float) -> float:
        return total / count if count else np.nan

    return PitchErrors(
        relative_error=100 * mean(relative, in_both),
        gross_errors=100 * mean(in_both - fine, in_both),
        voicing_errors=100 * mean(in_one, frames),
        within_50_cents=100 * mean(close, voiced),
        frames_wrong=100 * mean(in_one + in_both - close, frames),
        frame_errors=100 * mean(in_one + in_both - fine, frames),
        fine_error=abs(mean(squared_cents, fine) - mean(cents, fine) ** 2) ** 0.5,
    )


def _as_track(track: PitchTrack | str | Path) -> PitchTrack:
    return read_pitch(track) if isinstance(track, str | PathLike) else track
