"""A network in the place of the LSSVMs. The trackers before it and the synthesizer after it are the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import torch

from radarspeech.deep.files import TensorFormat
from radarspeech.deep.speaker.inputs import Inputs, utterance_inputs
from radarspeech.deep.speaker.network import EnvelopeNetwork, Shape
from radarspeech.deep.weights import Weights, with_weights
from radarspeech.signals import Array, FormantTrack, LipTrack, PitchTrack
from radarspeech.speaker.appearance import MouthBasis
from radarspeech.speaker.model import MODEL_FILE
from radarspeech.speaker.postfilter import Contrast, speak_envelopes
from radarspeech.speaker.utterances import split_utterances

SPREAD = 3.0  # nepers of envelope for each unit of the network's output


@dataclass(frozen=True, eq=False)
class DeepTract:
    """Predicts the synthesizer's controls from the `sensors`, which are "lips", "radar" or both."""

    sensors: Sequence[str]
    mouth: MouthBasis
    look_scale: float
    mean_envelope: Array
    shape: Shape
    weights: Weights
    contrast: Contrast

    def predict(self, pitch: PitchTrack, lips: LipTrack) -> FormantTrack:
        """Return the controls at the times of `pitch`, which has 100 frames a second on the video's clock."""
        utterances, look = split_utterances(pitch), self.look_scale * self.mouth.look(lips, pitch.times)
        gather = partial(utterance_inputs, pitch=pitch, lips=lips, look=look, sensors=self.sensors)
        envelopes = [self.contrast(self.envelope(gather(frames))) for frames in utterances]
        return speak_envelopes(pitch, utterances, envelopes)

    def envelope(self, inputs: Inputs) -> Array:
        """Return the network's envelope for one utterance."""
        standardised, _ = self._network(*(torch.from_numpy(part)[None] for part in inputs.whole()))
        return self.mean_envelope + SPREAD * standardised[0, : len(inputs.radar)].numpy()

    @cached_property
    def _network(self) -> EnvelopeNetwork:
        return with_weights(partial(EnvelopeNetwork, self.shape), weights=self.weights)


DEEP_MODEL_FILE = TensorFormat(
    MODEL_FILE.kind, 1, (*MODEL_FILE.classes, DeepTract, Shape), MODEL_FILE.content_type
)
