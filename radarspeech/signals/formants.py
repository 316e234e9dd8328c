"""What the vocal tract does over time: every control of the synthesizer but F0."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from radarspeech.errors import RadarSpeechError
from radarspeech.signals.fields import Array, checked_times, freeze, interpolate, per_frame

FRICATION_HZ = (1800, 2700, 3600, 4600, 5700, 7000)
"""Centre frequencies of the synthesizer's parallel resonators."""


@dataclass(frozen=True, eq=False, init=False)
class FormantTrack:
    """Resonances and source levels, frame by frame.

    A constant, or one row, serves for every frame. Levels are the RMS that the source has in the output,
    where full scale is 1, so moving a formant does not change the loudness.

    Attributes
    ----------
    times : ndarray, shape (n,)
        Seconds.
    frequencies, bandwidths : ndarray, shape (n, formants)
        The cascade's resonators, in hertz. Bandwidths default to 50 Hz plus 4 % of the frequency.
    voice : ndarray, shape (n,)
        Level of the glottal pulses through the cascade. They sound only where the pitch track is voiced.
    aspiration : ndarray, shape (n,)
        Level of noise through the cascade.
    frication : ndarray, shape (n, 6)
        Level of noise through each parallel resonator, at `FRICATION_HZ`.
    glottis : ndarray, shape (n, 2)
        Frequency and bandwidth of the resonator that shapes the source: the quality of the voice.
    nasal : ndarray, shape (n, 4)
        Frequency and bandwidth of the nasal resonator, then of the antiresonator. When equal, they cancel.
    """

    times: Array
    frequencies: Array
    bandwidths: Array
    voice: Array
    aspiration: Array
    frication: Array
    glottis: Array
    nasal: Array

    def __init__(
        self,
        times: ArrayLike,
        frequencies: ArrayLike,
        bandwidths: ArrayLike | None = None,
        voice: ArrayLike = 0.1,
        aspiration: ArrayLike = 0,
        frication: ArrayLike = 0,
        glottis: ArrayLike = (0, 200),
        nasal: ArrayLike = (270, 150, 270, 150),
    ) -> None:
        times = checked_times(times)
        n = len(times)
        frequencies = per_frame("frequencies", frequencies, (n, np.atleast_1d(frequencies).shape[-1]))
        bandwidths = 50 + 0.04 * frequencies if bandwidths is None else bandwidths
        controls = {
            "frequencies": frequencies,
            "bandwidths": per_frame("bandwidths", bandwidths, frequencies.shape),
            "voice": per_frame("voice", voice, (n,)),
            "aspiration": per_frame("aspiration", aspiration, (n,)),
            "frication": per_frame("frication", frication, (n, len(FRICATION_HZ))),
            "glottis": per_frame("glottis", glottis, (n, 2)),
            "nasal": per_frame("nasal", nasal, (n, 4)),
        }
        for name, values in controls.items():
            if (values < 0).any():
                raise RadarSpeechError(f"{name} holds {values.min():g}; it cannot be negative.")
        if not all(
            b.all() for b in (controls["bandwidths"], controls["glottis"][:, 1], controls["nasal"][:, 1::2])
        ):
            raise RadarSpeechError("A bandwidth of 0 Hz would ring for ever; try 100.")
        freeze(self, times=times, **controls)

    @classmethod
    def join(cls, tracks: Sequence["FormantTrack"]) -> "FormantTrack":
        """Put tracks that follow one another in time into one."""
        return cls(
            *(np.concatenate([getattr(track, field.name) for track in tracks]) for field in fields(cls))
        )

    def at(self, times: ArrayLike) -> "FormantTrack":
        """Read the track at other times, holding its first and last frames beyond its ends."""
        times = checked_times(times)
        controls = {name: values for name, values in vars(self).items() if name != "times"}
        return FormantTrack(
            times, **{name: interpolate(times, self.times, v) for name, v in controls.items()}
        )
