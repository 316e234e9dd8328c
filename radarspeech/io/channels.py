"""Which channel of a file is I, which is Q, and which is a microphone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array

_ROLES = ("i", "q", "mic", "skip")


@dataclass(frozen=True)
class Wiring:
    """The index of the channel in each role, and what was wrong with the others, if anything."""

    i: int
    q: int | None = None
    microphone: int | None = None
    fault: str | None = None

    def radar(self, block: Array) -> Array:
        """Take I + jQ, or the one radar channel, from a block of shape (channels, n)."""
        if self.q is None:
            return block[self.i]
        samples = np.empty(block.shape[1], np.result_type(block, np.complex64))
        samples.real, samples.imag = block[self.i], block[self.q]
        return samples


def stated_wiring(channels: str | Sequence[str], count: int) -> Wiring:
    """Read roles such as ``"i,q,mic"``, one for each of the file's `count` channels."""
    roles = [
        role.strip().lower() for role in (channels.split(",") if isinstance(channels, str) else channels)
    ]
    used = [role for role in roles if role != "skip"]
    if len(roles) != count or "i" not in used or len(set(used)) < len(used) or set(roles) - set(_ROLES):
        raise RadarSpeechError(
            f"channels is {','.join(roles)!r}, for {count} channel(s); give each in turn one of "
            f"{', '.join(_ROLES)}, with i once, as in {_example(count)!r}."
        )
    index = {role: position for position, role in enumerate(roles)}
    return Wiring(index["i"], index.get("q"), index.get("mic"))


def infer_wiring(head: Array, rate: float, names: Sequence[str] = ()) -> Wiring:
    """Work the roles out from the first seconds of the channels, shape (channels, n), and their names."""
    signals = [index for index, channel in enumerate(head) if not _is_clock(channel)]
    microphone = next((index for index in signals if names and names[index] in ("mic", "microphone")), None)
    if names.count("i") == names.count("q") == 1:
        signals = [names.index("i"), names.index("q")]
    signals = [index for index in signals if index != microphone]
    if not signals:
        raise RadarSpeechError("no column holds a radar's samples; save I and Q as plain numbers.")
    if len(signals) == 1:
        return Wiring(signals[0], None, microphone)
    if len(signals) != 2:
        raise RadarSpeechError(
            f"there are {len(head)} channels; say which is which, as in --channels {_example(len(head))}."
        )
    return _check_pair(head, rate, *signals, microphone=microphone)


def _check_pair(head: Array, rate: float, i: int, q: int, *, microphone: int | None) -> Wiring:
    sample = head[:, :: 1 + head.shape[1] // 20_000].astype(float)
    spread = sample.std(axis=1)
    for live, other in ((i, q), (q, i)):
        if spread[other] < 0.003 * spread[live]:
            fault = f"channel {other + 1} is dead, so one channel is used, which fades as the body moves"
            return Wiring(live, None, microphone, f"{fault}; check the cable, and use a stereo line input.")
    # Vibration makes I and Q highly correlated, so only a difference near the converter's noise counts.
    alike = 0 < 0.7 * spread[i] < spread[q] < 1.4 * spread[i]
    if alike and np.std(sample[i] / spread[i] - sample[q] / spread[q]) < 0.003:
        fault = "both channels hold the same signal, so one is used, which fades as the body moves"
        return Wiring(
            i, None, microphone, f"{fault}; the input is probably mono, so use a stereo line input."
        )
    traits = {index: _traits(head[index], rate) for index in (i, q)}
    for radar, other in ((i, q), (q, i)):
        (motion, bursts), (other_motion, other_bursts) = traits[radar], traits[other]
        if (motion > 0.6 and other_motion < 0.03 and other_bursts > 2) or (
            bursts < 2 and other_motion < 0.3 and other_bursts > 50
        ):
            stated = ",".join({i: "i", q: "q"}.get(index, "skip") for index in range(len(head)))
            fault = (
                f"channel {other + 1} sounds like a microphone, so only channel {radar + 1} is used as radar"
            )
            return Wiring(radar, None, other, f"{fault}; if they are I and Q, say --channels {stated}.")
    return Wiring(i, q, microphone)


def _traits(channel: Array, rate: float) -> tuple[float, float]:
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


def _is_clock(channel: Array) -> bool:
    """Whether a column is a time or a row number: it never falls, and rises evenly overall."""
    rise = channel[-1] - channel[0]
    middle = channel[len(channel) // 2] - channel[0]
    return bool(
        len(channel) > 2
        and abs(middle - rise / 2) < 0.01 * rise + rise / len(channel)
        and (np.diff(channel) >= 0).all()
    )


def _example(count: int) -> str:
    return ",".join((["i", "q", "mic"] + ["skip"] * count)[:count])
