"""Telling a microphone from a radar by its signal."""

import numpy as np

from radarspeech.signals import Array

_LEAST_RATE = 6000  # below it, the treble that tells them apart is not in the file


def traits(channel: Array, rate: float) -> tuple[float, float]:
    """What tells a radar from a microphone: the share of power that is slow, and bursts of treble.

    A throat has almost nothing above 1 kHz, so there a radar shows only its steady noise.
    """
    width = 1 << int(np.log2(rate / 50))
    count = len(channel) // width
    if count < 10 or not np.ptp(channel):
        return 0.0, 1.0
    pieces = channel[: count * width].reshape(count, width)
    motion = pieces.mean(axis=1).var() / pieces[:, ::8].var().clip(1e-30)
    window = (np.hanning(width) ** 2).astype(np.float32)
    pieces = pieces[:: 1 + count // 100]
    spectra = np.abs(np.fft.rfft((pieces - pieces.mean(axis=1, keepdims=True)) * window))
    treble = (spectra[:, round(min(1200, 0.35 * rate) * width / rate) : round(4000 * width / rate)] ** 2).sum(
        axis=1
    )
    quiet, loud = np.quantile(treble, [0.1, 0.9])
    return float(motion), float((loud + 1e-30) / (quiet + 1e-30))


def is_microphone(channels: Array, rate: float) -> bool:
    """Whether one or two channels, shape (channels, n), all hold speech from the air.

    Speech has bursts of treble with peaks in them. In 123 recordings the bursts were over 28 dB, and the
    treble at most 25 dB under the band below it. Four real radars had bursts of 5 dB at most.
    """
    width = 1 << int(np.log2(rate / 25))
    count = channels.shape[1] // width
    if rate < _LEAST_RATE or count < 10:
        return False
    pieces = channels[:, : count * width].reshape(len(channels), count, width)
    means = pieces[:, :, ::4].mean(axis=2)
    if (means.var(axis=1) >= 0.85 * pieces[:, :, ::16].var(axis=(1, 2))).any():
        return False  # nearly all is slow, as a body's motion is
    if any(np.mean(np.abs(channel) == np.abs(channel).max()) > 0.01 for channel in channels[:, ::7]):
        return False  # clipping makes bursts of treble too
    step = 1 + count // 200
    spectra = np.fft.rfft((pieces[:, ::step] - means[:, ::step, None]) * np.hanning(width) ** 2)
    hertz = np.fft.rfftfreq(width, 1 / rate)
    powers = np.abs(spectra) ** 2 + 1e-60
    # A target that moves fast has treble too, but with Q a quarter of a turn from I.
    turning = np.abs((spectra[0] * spectra[-1].conj()).imag.sum(axis=1)).sum()
    if turning > 0.85 * np.sqrt(powers[0].sum() * powers[-1].sum()):
        return False
    for power in powers:
        treble, low = power[:, (hertz > 1200) & (hertz < min(4000, 0.45 * rate))], power[:, hertz <= 1200]
        levels = treble.sum(axis=1)
        quiet, loud = np.quantile(levels, [0.1, 0.95])
        bursts = treble[levels >= loud]
        # Noise that a gate lets through comes in bursts too, but is flat: this is 0.56 for white noise.
        flatness = np.median(np.exp(np.log(bursts).mean(axis=1)) / bursts.mean(axis=1))
        if loud < 6 * quiet or flatness > 0.45 or levels.sum() < 0.001 * low.sum():
            return False
    return True
