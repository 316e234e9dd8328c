"""Which channel of a file is I, which is Q, and which is a microphone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.microphones import is_microphone, traits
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


def stated_wiring(channels: str | Sequence[str], count: int, clocks: Sequence[int] = ()) -> Wiring:
    """Read roles such as ``"i,q,mic"``, one for each of the file's `count` channels.

    The columns at `clocks`, which are no channels, may be left out or given as ``skip``.
    """
    listed = channels.split(",") if isinstance(channels, str) else channels
    if not isinstance(listed, Sequence | np.ndarray) or not all(isinstance(role, str) for role in listed):
        raise RadarSpeechError(
            f"channels is {channels!r}; give each channel's role, as in {_example(count)!r}."
        )
    roles = [role.strip().lower() for role in listed]
    if clocks and len(roles) == count + len(clocks):
        if misused := [index for index in clocks if roles[index] != "skip"]:
            raise RadarSpeechError(
                f"column {misused[0] + 1} holds times or row numbers, so it is no channel; give the roles of "
                f"the other {count}, as in --channels {_example(count)}."
            )
        roles = [role for index, role in enumerate(roles) if index not in clocks]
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
    signals = list(range(len(head)))
    microphone = next((index for index in signals if names and names[index] in ("mic", "microphone")), None)
    signals = [index for index in signals if index != microphone]
    if names.count("i") == names.count("q") == 1:
        pair = names.index("i"), names.index("q")
        wiring = _check_pair(head, rate, *pair, microphone=microphone)
        if wiring.fault or not (
            others := [names[index] or f"channel {index + 1}" for index in signals if index not in pair]
        ):
            return wiring
        fault = (
            f"I and Q are taken by name, so {', '.join(others)} is not used; --channels gives each a role."
        )
        return replace(wiring, fault=fault)
    if not signals:
        raise RadarSpeechError("no column holds a radar's samples; save I and Q as plain numbers.")
    if len(signals) == 1:
        return Wiring(signals[0], None, microphone)
    if len(signals) != 2:
        raise RadarSpeechError(
            f"there are {len(head)} channels; say which is which, as in --channels {_example(len(head))}."
        )
    return _check_pair(head, rate, *signals, microphone=microphone)


def hears_sound(head: Array, rate: float, wiring: Wiring) -> bool:
    """Whether what the wiring takes for the radar is a microphone."""
    return is_microphone(head[[index for index in (wiring.i, wiring.q) if index is not None]], rate)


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
    found = {index: traits(head[index], rate) for index in (i, q)}
    for radar, other in ((i, q), (q, i)):
        (motion, bursts), (other_motion, other_bursts) = found[radar], found[other]
        if (motion > 0.6 and other_motion < 0.03 and other_bursts > 2) or (
            bursts < 2 and other_motion < 0.3 and other_bursts > 50
        ):
            stated = ",".join({i: "i", q: "q"}.get(index, "skip") for index in range(len(head)))
            fault = (
                f"channel {other + 1} sounds like a microphone, so only channel {radar + 1} is used as radar"
            )
            return Wiring(radar, None, other, f"{fault}; if they are I and Q, say --channels {stated}.")
    return Wiring(i, q, microphone)


def _example(count: int) -> str:
    return ",".join((["i", "q", "mic"] + ["skip"] * count)[:count])
