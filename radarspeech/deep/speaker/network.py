"""The network from the radar's cues and pictures of the mouth to the spectral envelope."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from radarspeech.deep.speaker.inputs import FRAMES_PER_PICTURE, PICTURE, RADAR_CUES
from radarspeech.vocoder.envelope import ENVELOPE_HZ

BANDS = len(ENVELOPE_HZ)
FRAMES_PER_STEP = 2  # the LSTM runs at 50 Hz, and gives two frames a step
DROPOUT = 0.15


@dataclass(frozen=True)
class Shape:
    """The sizes of an `EnvelopeNetwork`: the mouth's features, classes of sound, and LSTM units each way."""

    appearance: int
    sounds: int
    hidden: int = 160


class EnvelopeNetwork(nn.Module):
    """An encoder for each input, whose sum a two-layer BiLSTM reads.

    Beside the envelope it scores classes of sound, which are clusters of the microphone's envelopes and
    need no labels. Having to choose between them keeps the network from blurring sounds that look alike.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, both_ways = shape.hidden, 2 * shape.hidden
        self.picture = nn.Sequential(
            nn.Conv2d(3, 16, 4, stride=2, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(16, 32, 3, stride=2, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 64, 3, stride=2, padding=1),
            nn.ReLU(inplace=True),
            nn.Flatten(),
            nn.Linear(64 * (PICTURE[0] // 8) * (PICTURE[1] // 8), 96),
            nn.LayerNorm(96),
            nn.Dropout(DROPOUT),
        )
        self.motion = nn.ConvTranspose1d(
            96, width, 6, stride=FRAMES_PER_PICTURE // FRAMES_PER_STEP, padding=2
        )
        # Stored weights know this encoder of the appearance by its name.
        self.look = nn.Conv1d(shape.appearance, width, 10, stride=FRAMES_PER_STEP, padding=4)
        self.radar = nn.Conv1d(RADAR_CUES, width, 14, stride=FRAMES_PER_STEP, padding=6)
        self.mix = nn.Sequential(nn.GELU(), nn.Linear(width, width), nn.LayerNorm(width))
        self.lstm = nn.LSTM(width, shape.hidden, 2, batch_first=True, bidirectional=True, dropout=DROPOUT)
        self.read_out = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(both_ways + width, both_ways), nn.GELU())
        self.envelope = nn.Linear(both_ways, FRAMES_PER_STEP * BANDS)
        self.sounds = nn.Linear(both_ways, shape.sounds)

    def forward(self, radar: Tensor, appearance: Tensor, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Return the standardised envelope of each frame, and the scores of the sounds at each step.

        The arguments are batches of the fields of `Inputs`.
        """
        seen = self.picture(pictures.flatten(0, 1).permute(0, 3, 1, 2)).unflatten(0, pictures.shape[:2])
        sensed = self.mix((self.radar(radar.mT) + self.look(appearance.mT) + self.motion(seen.mT)).mT)
        state = self.read_out(torch.cat([self.lstm(sensed)[0], sensed], dim=2))
        return self.envelope(state).reshape(len(radar), -1, BANDS).float(), self.sounds(state).float()
