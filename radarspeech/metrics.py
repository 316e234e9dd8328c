"""Errors between an estimate and a reference.

Every figure is a percentage, and is NaN where there is no frame to take it over. The estimate is read at the
times of the reference, so the two must be on one clock, and it counts as unvoiced beyond its ends.
"""

from dataclasses import dataclass, fields

import numpy as np

from radarspeech.signals import Array, PitchTrack


@dataclass(frozen=True)
class PitchErrors:
    """How an F0 track differs from a reference, in percent.

    Attributes
    ----------
    relative_error : float
        The mean of ``abs(estimate - reference) / reference`` where both are voiced: the paper's measure.
    gross_errors : float
        Of the frames where both are voiced, those more than 20 % off.
    voicing_errors : float
        Of all frames, those voiced in just one track.
    within_50_cents : float
        Of the frames voiced in the reference, those that the estimate has within 50 cents.
    frames_wrong : float
        Of all frames, those with a voicing error or more than 50 cents off.
    """

    relative_error: float
    gross_errors: float
    voicing_errors: float
    within_50_cents: float
    frames_wrong: float

    def __str__(self) -> str:
        return "\n".join(
            f"{field.name.replace('_', ' '):16}{getattr(self, field.name):6.2f} %" for field in fields(self)
        )


def compare_pitch(estimate: PitchTrack, reference: PitchTrack) -> PitchErrors:
    """Score an F0 track against a reference on the same clock, such as Praat's reading of a microphone."""
    estimate = estimate.at(reference.times)
    both, either = estimate.voiced & reference.voiced, estimate.voiced | reference.voiced
    ratio = estimate.f0 / reference.f0
    close = np.abs(1200 * np.log2(ratio)) < 50
    return PitchErrors(
        relative_error=_percent(np.abs(ratio[both] - 1)),
        gross_errors=_percent(np.abs(ratio[both] - 1) > 0.2),
        voicing_errors=_percent(either & ~both),
        within_50_cents=_percent(close[reference.voiced]),
        frames_wrong=_percent(either & ~close),
    )


def _percent(values: Array) -> float:
    return 100 * float(values.mean()) if len(values) else np.nan
