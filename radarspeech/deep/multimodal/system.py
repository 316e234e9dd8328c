"""A trained multimodal model: from streams to a spectrogram, and on to sound."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import torch

from radarspeech.deep.files import TensorFormat
from radarspeech.deep.multimodal.networks import MEL_BANDS, RecoveryNetwork
from radarspeech.deep.multimodal.streams import GRID_RATE, Stream
from radarspeech.deep.multimodal.trials import Streams
from radarspeech.deep.scaling import Scaler
from radarspeech.deep.spectra import MelScale
from radarspeech.deep.weights import Weights, with_weights
from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array, Audio

MEL = MelScale(16_000, MEL_BANDS, window=0.05, hop=1 / GRID_RATE, floor=1e-6)


class Layers(NamedTuple):
    """What the model holds at each depth, a row for each frame of the grid."""

    codes: Array
    states: Array
    log_mel: Array


@dataclass(frozen=True, eq=False, repr=False)
class MultimodalModel:
    """The result of `fit_multimodal`. `contents` is empty unless it has the content embedding."""

    streams: list[Stream]
    frames: int
    mel_scaler: Scaler
    contents: list[str]
    weights: Weights

    def recover(self, streams: Streams, *, content: str = "") -> Audio:
        """Return speech as long as the longest stream. Only a model with the embedding reads `content`."""
        return MEL.griffin_lim(self.layers(streams, content=content).log_mel)

    def layers(self, streams: Streams, *, content: str = "") -> Layers:
        """Return the encoders' codes, the BiLSTM's states and the log-mel spectrogram."""
        if self.contents and content not in self.contents:
            raise RadarSpeechError(
                f"This model has the content embedding, and knows no {content!r}; "
                f"give a content such as {self.contents[0]!r}."
            )
        number = torch.tensor([self.contents.index(content) if self.contents else 0])
        covered = max(stream.frames_in(streams) for stream in self.streams)
        inputs = [stream.on_grid(streams, frames=max(covered, self.frames)) for stream in self.streams]
        outputs = self._network(number, *(torch.from_numpy(x)[None] for x in inputs))
        codes, states, mel = (output[0, :covered].numpy() for output in outputs)
        return Layers(codes, states, self.mel_scaler.mean + self.mel_scaler.deviation * mel)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the model at exactly `path`."""
        MODEL_FILE.write(path, self, overwrite=overwrite)

    @staticmethod
    def load(path: str | Path) -> "MultimodalModel":
        """Read what `save` wrote."""
        return MODEL_FILE.read(path)

    @cached_property
    def _network(self) -> RecoveryNetwork:
        return with_weights(partial(RecoveryNetwork, self.streams, len(self.contents)), weights=self.weights)


MODEL_FILE = TensorFormat(
    "multimodal model",
    2,
    {"multimodal model": MultimodalModel, "stream": Stream, "scaler": Scaler},
    MultimodalModel,
    {"MultimodalModel": MultimodalModel, "Stream": Stream, "Scaler": Scaler},
)
