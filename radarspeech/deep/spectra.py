"""Log-mel spectrograms, and the way back to sound by Griffin and Lim's method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import fft

from radarspeech.signals import Array, Audio, interpolate

MOMENTUM = 0.99  # of the fast variant (Perraudin, Balazs and Sondergaard 2013)
OVERLAP = 4  # windows over each sample while the phase is sought


@dataclass(frozen=True)
class MelScale:
    """The settings of a spectrogram. `window` and `hop` are seconds; frame k is centred at k hops.

    Power is scaled so that white noise of unit power gives 1 in each band, and `floor` is added to it.
    """

    rate: float
    bands: int
    window: float
    hop: float
    floor: float

    def log_mel(self, audio: Audio) -> Array:
        """Return the natural log of power; shape (frames, bands)."""
        spectra = self._stft(audio.resampled(self.rate).samples, round(self.hop * self.rate))
        return np.log(np.abs(spectra) ** 2 @ self._filters + self.floor, dtype=np.float32)

    def griffin_lim(self, log_mel: Array, *, iterations: int = 32) -> Audio:
        """Return a sound with about this spectrogram. It starts from a fixed random phase."""
        hop, length = len(self._taper) // OVERLAP, round(len(log_mel) * self.hop * self.rate)
        frames = np.arange(length // hop + 1) * hop / (self.hop * self.rate)
        power = np.maximum(np.exp(interpolate(frames, np.arange(len(log_mel)), log_mel)) - self.floor, 0)
        magnitude = np.sqrt(self._unfiltered(power), dtype=np.float32)
        phase = np.exp(2j * np.pi * np.random.default_rng(0).random(magnitude.shape)).astype(np.complex64)
        before = np.zeros_like(phase)
        for _ in range(iterations):
            consistent = self._stft(self._istft(magnitude * phase, hop, length), hop)
            pushed, before = consistent + MOMENTUM * (consistent - before), consistent
            phase = pushed / (np.abs(pushed) + 1e-12)
        return Audio(self._istft(magnitude * phase, hop, length), self.rate)

    @cached_property
    def _taper(self) -> Array:
        taper = np.hamming(OVERLAP * round(self.window * self.rate / OVERLAP) + 1)[:-1]
        return (taper / np.linalg.norm(taper)).astype(np.float32)

    @cached_property
    def _filters(self) -> Array:
        """Triangles that are even on the mel scale, each with a sum of 1; shape (bins, bands)."""
        # transformers has such a bank, but importing it for that costs 0.9 s.
        corners = 700 * (np.geomspace(1, 1 + self.rate / 2 / 700, self.bands + 2) - 1)
        hz = fft.rfftfreq(len(self._taper), 1 / self.rate)
        triangles = np.array([np.interp(hz, corners[k : k + 3], [0, 1, 0]) for k in range(self.bands)]).T
        return (triangles / np.maximum(triangles.sum(axis=0), 1e-9)).astype(np.float32)

    def _unfiltered(self, power: Array) -> Array:
        """A spectrum, nowhere negative, that the filters turn into `power` (Richardson-Lucy steps)."""
        shares = self._filters.T / np.maximum(self._filters.sum(axis=1), 1e-9)
        spectrum = power @ shares
        for _ in range(10):
            spectrum *= (power / (spectrum @ self._filters + 1e-20)) @ shares
        return spectrum

    def _stft(self, samples: Array, hop: int) -> Array:
        signal, taper = torch.tensor(samples, dtype=torch.float32), torch.from_numpy(self._taper)
        spectra = torch.stft(signal, len(taper), hop, window=taper, pad_mode="constant", return_complex=True)
        return spectra.numpy().T

    def _istft(self, spectra: Array, hop: int, length: int) -> Array:
        taper = torch.from_numpy(self._taper)
        return torch.istft(torch.from_numpy(spectra.T), len(taper), hop, window=taper, length=length).numpy()


def mfcc(log_mel: Array, *, count: int) -> Array:
    """Return the first `count` mel-frequency cepstral coefficients of each frame."""
    return fft.dct(log_mel, norm="ortho")[:, :count]
