"""The speaker model's description of the mouth, as the motion of a command."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarspeech.deep.commands.features import MOTION_AXES
from radarspeech.deep.series import Series
from radarspeech.errors import RadarSpeechError
from radarspeech.regression.projection import Projection, leading_axes, thin
from radarspeech.signals import LipTrack, frame_times, interpolate
from radarspeech.speaker import tuning
from radarspeech.speaker.appearance import Detrending, MouthDescriptor

PICTURES_FOR_AXES, TAKES_FOR_AXES = 3000, 120


@dataclass(frozen=True, eq=False)
class MouthMotion:
    """Describes each crop, projects it, and takes out what differs from day to day.

    The axes are those in which the mouth varies most, since the speaker model's need a microphone.
    """

    descriptor: MouthDescriptor
    axes: Projection
    detrending: Detrending

    def __call__(self, lips: LipTrack) -> Series:
        """Return a row for each frame that shows a mouth."""
        if lips.crops is None:
            raise RadarSpeechError("The lip track has no mouth crops; give one that the tracker made.")
        mouth = self.descriptor.project(lips, self.axes)
        times = mouth.times[0] + frame_times(np.ptp(mouth.times))
        return Series(mouth.times, interpolate(mouth.times, times, self.detrending(mouth, times)))

    @classmethod
    def fit(cls, tracks: Sequence[LipTrack], rng: np.random.Generator) -> "MouthMotion":
        """Find the axes from the changes within each track."""
        tracks = tracks[:: len(tracks) // TAKES_FOR_AXES + 1]
        pixels = [
            tuning.DESCRIPTOR(thin(lips.crops[lips.found], PICTURES_FOR_AXES // len(tracks)))
            for lips in tracks
            if lips.crops is not None
        ]
        means = [rows.mean(axis=0) for rows in pixels]
        changes = np.vstack([rows - mean for rows, mean in zip(pixels, means, strict=True)])
        axes = leading_axes(changes, MOTION_AXES, rng)
        # The classifier standardises each channel, which would lift a weak axis's noise to the level of
        # the strongest. So each channel is made a mixture of them all.
        mixed = axes @ np.linalg.qr(rng.standard_normal((axes.shape[1],) * 2, np.float32))[0]
        return cls(tuning.DESCRIPTOR, Projection(np.mean(means, axis=0), mixed), tuning.DETRENDING)
