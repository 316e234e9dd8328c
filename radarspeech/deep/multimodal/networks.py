"""An encoder for each stream, and the BiLSTM that turns their codes into a log-mel spectrogram."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from radarspeech.deep.multimodal.streams import Stream

CODE, HIDDEN, CONTENT_EMBEDDING, MEL_BANDS = 64, 128, 12, 80
FILTERS = 48
DILATIONS = (1, 2, 4)  # with kernels of 5, these see 0.35 s each way


class Encoder(nn.Module):
    """From a stream on the grid to a code for each frame. A waveform first meets a learned filter bank."""

    def __init__(self, stream: Stream) -> None:
        super().__init__()
        hop = stream.rows_per_frame
        self.filters = (
            nn.Conv1d(1, 2 * FILTERS, 2 * hop, hop, hop // 2, bias=False) if stream.is_waveform else None
        )
        self.projection = nn.Linear(FILTERS if stream.is_waveform else stream.channels, CODE)
        self.norms = nn.ModuleList(nn.LayerNorm(CODE) for _ in DILATIONS)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(CODE, CODE, 5, padding=2 * d, dilation=d) for d in DILATIONS
        )
        self.last_norm = nn.LayerNorm(CODE)

    def forward(self, rows: Tensor) -> Tensor:
        if self.filters:
            # The power of a pair of filters need not depend on the phase, as that of one would.
            rows = self.filters(rows.mT).mT.unflatten(2, (FILTERS, 2)).square().sum(dim=3).mul(10).log1p()
        code = self.projection(rows)
        for norm, convolution in zip(self.norms, self.convolutions, strict=True):
            code = code + functional.gelu(convolution(norm(code).mT)).mT
        return self.last_norm(code)


class RecoveryNetwork(nn.Module):
    """The whole system. `contents` is the size of the content embedding's table, and 0 for none."""

    def __init__(self, streams: Sequence[Stream], contents: int) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(map(Encoder, streams))
        self.content = nn.Embedding(contents, CONTENT_EMBEDDING) if contents else None
        fused = CODE * len(streams) + (CONTENT_EMBEDDING if contents else 0)
        self.lstm = nn.LSTM(fused, HIDDEN, batch_first=True, bidirectional=True)
        self.dense = nn.Sequential(
            nn.Linear(2 * HIDDEN, 2 * HIDDEN), nn.GELU(), nn.Linear(2 * HIDDEN, MEL_BANDS)
        )

    def forward(self, content: Tensor, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the encoders' codes, the BiLSTM's states and the standardised spectrogram."""
        fused = codes = torch.cat([encode(x) for encode, x in zip(self.encoders, inputs, strict=True)], dim=2)
        if self.content:
            fused = torch.cat([codes, self.content(content)[:, None].expand(-1, codes.shape[1], -1)], dim=2)
        states = self.lstm(functional.dropout(fused, 0.1, self.training))[0]
        return codes, states, self.dense(states).float()


class Pretraining(nn.Module):
    """Stage I: each encoder with a classifier of its own, which is thrown away with this module."""

    def __init__(self, encoders: nn.ModuleList, classes: int) -> None:
        super().__init__()
        self.encoders = encoders
        self.heads = nn.ModuleList(nn.Sequential(nn.Dropout(0.2), nn.Linear(CODE, classes)) for _ in encoders)

    def forward(self, pooling: Tensor, labels: Tensor, *inputs: Tensor) -> Tensor:
        """Return the mean cross-entropy of the spans that `pooling` averages. A label of -1 is padding."""
        losses = [
            functional.cross_entropy(head(pooling @ encode(x)).mT, labels, ignore_index=-1)
            for encode, head, x in zip(self.encoders, self.heads, inputs, strict=True)
        ]
        return torch.stack(losses).mean()
