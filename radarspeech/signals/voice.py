"""How regular a voice is, from one glottal cycle to the next."""

from dataclasses import dataclass, fields

import numpy as np

from radarspeech.errors import RadarSpeechError, require_numbers
from radarspeech.signals.fields import Array, as_array, freeze

LONGEST_PERIOD = 0.02
PERIOD_FACTOR = 1.3
AMPLITUDE_FACTOR = 1.6
"""Praat's defaults: a longer period in seconds, or a greater ratio of neighbours, is left out."""


@dataclass(frozen=True, eq=False, repr=False)
class VoiceQuality:
    """Cycle marks, and the measures of Praat's voice report. One that has too few cycles is NaN.

    Attributes
    ----------
    marks : ndarray, shape (cycles,)
        Seconds: the same point of each cycle, which need not be the closure of the glottis.
    jitter : float
        "Local": the mean difference of consecutive periods, in percent of the mean period.
    jitter_rap, jitter_ppq5 : float
        Likewise, the mean difference of a period from the mean of the 3, or 5, around it.
    shimmer : float
        "Local": the mean difference of consecutive amplitudes, in percent of the mean amplitude.
    shimmer_db : float
        The mean difference of consecutive amplitudes in decibels.
    hnr : float
        The harmonics-to-noise ratio in decibels, as a mean over the voiced time.

    Examples
    --------
    >>> quality = rs.voice_quality("data_samples/test/take09.radar.wav")
    >>> print(quality)
    1... cycles, jitter ... %, shimmer ... %, HNR ... dB
    """

    marks: Array
    jitter: float = np.nan
    jitter_rap: float = np.nan
    jitter_ppq5: float = np.nan
    shimmer: float = np.nan
    shimmer_db: float = np.nan
    hnr: float = np.nan

    def __post_init__(self) -> None:
        marks = as_array("marks", self.marks, float).copy()
        if marks.ndim != 1 or not (np.diff(marks, prepend=-np.inf) > 0).all():
            raise RadarSpeechError("marks must be a row of rising times, in seconds.")
        require_numbers(**{field.name: getattr(self, field.name) for field in fields(self)[1:]})
        freeze(self, marks=marks)

    def __repr__(self) -> str:
        return f"<VoiceQuality: {self}>"

    def __str__(self) -> str:
        measures = f"jitter {self.jitter:.2f} %, shimmer {self.shimmer:.1f} %, HNR {self.hnr:.1f} dB"
        return f"{len(self.marks)} cycles, {measures}"
