"""F0, level and set-up faults from the sound card as they happen, for aiming the radar."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from radarspeech.io.capture import Channels
from radarspeech.io.channels import Wiring
from radarspeech.live.clocks import SampleClock
from radarspeech.live.devices import Device
from radarspeech.live.sound import FULL_SCALE, SoundCard, radar_card
from radarspeech.radar.diagnosis import diagnose
from radarspeech.radar.tracker import PitchTracker
from radarspeech.signals import Array, Capture, PitchTrack

_LATENCY_S = 0.1
_DIAGNOSED_S = 4
_DIAGNOSIS_EVERY_S = 1
_NEAR_FULL_SCALE = 0.98


@dataclass(frozen=True, eq=False)
class Reading:
    """What the radar saw in the last 40 ms.

    Attributes
    ----------
    pitch : PitchTrack
        The new frames, timed from the start of the stream. `PitchTrack.join` makes one track of many.
    peak : float
        The largest sample of I or Q since the last reading; full scale is 1.
    snr_db : float or None
        As in `Diagnosis`, for the last four seconds.
    faults : dict of str to str
        As in `Diagnosis`, for the last four seconds, and ``overflow``. Clipping shows at once, and the
        others within a second.
    """

    pitch: PitchTrack
    peak: float
    snr_db: float | None
    faults: dict[str, str]

    @property
    def time(self) -> float:
        """Seconds from the start of the stream to the newest frame."""
        return float(self.pitch.times[-1])

    @property
    def f0(self) -> float:
        """Hertz in the newest frame; NaN if it is unvoiced."""
        return float(self.pitch.f0[-1])

    @property
    def level_db(self) -> float:
        """The vibration in the newest frame, against full scale; NaN if there is none."""
        return float(20 * np.log10(self.pitch.level[-1] or np.nan))


def monitor(
    device: Device = None,
    *,
    channels: Channels = None,
    rate: float | None = None,
    fmin: float | None = None,
    fmax: float | None = None,
) -> Generator[Reading, None, None]:
    """Yield a reading every 40 ms until the loop is left, from the tracker that `track_pitch` uses.

    A loop that falls 2 s behind loses samples, which shows as the fault ``overflow``.

    Parameters
    ----------
    device : int or str, optional
        The radar's input, by number or a part of its name. By default the system's.
    channels : str, optional
        What each of its channels is, as in ``"skip,i,q"``. By default I and Q.
    rate : float, optional
        Its samples per second; by default its own.
    fmin, fmax : float, optional
        The range of F0 in hertz, as for `track_pitch`.

    Returns
    -------
    generator of Reading
        The input is open from the first reading until the generator is closed.

    Examples
    --------
    This needs a sound card.

    >>> for reading in rs.monitor("USB"):  # doctest: +SKIP
    ...     print(reading.time, reading.f0)
    """
    card, wiring = radar_card(device, channels=channels, rate=rate)
    PitchTracker.live(card.rate, fmin=fmin, fmax=fmax)  # a bad range is refused now, not at the first reading
    return _monitor(card, wiring, fmin=fmin, fmax=fmax)


def _monitor(
    card: SoundCard, wiring: Wiring, *, fmin: float | None, fmax: float | None
) -> Generator[Reading, None, None]:
    _warm_up(card.rate, is_quadrature=wiring.q is not None)
    clock = SampleClock(card.rate)
    with card.stream(clock, latency=_LATENCY_S) as blocks:
        radar = (wiring.radar(block.astype(np.float32) / FULL_SCALE) for block in blocks)
        for reading in readings(radar, rate=card.rate, fmin=fmin, fmax=fmax):
            if clock.overflows:
                reading.faults["overflow"] = (
                    f"samples were lost {clock.overflows} time(s); close other programs."
                )
            yield reading


def readings(
    blocks: Iterable[Array], *, rate: float, fmin: float | None = None, fmax: float | None = None
) -> Iterator[Reading]:
    """Do what `monitor` does to blocks of I + jQ, or of one channel, from a source of your own."""
    tracker = PitchTracker.live(rate, fmin=fmin, fmax=fmax)
    recent: deque[Array] = deque()
    held = undiagnosed = 0
    peak, snr_db, faults = 0.0, None, dict[str, str]()
    for block in blocks:
        recent.append(block)
        held, undiagnosed = held + len(block), undiagnosed + len(block)
        while held - len(recent[0]) >= _DIAGNOSED_S * rate:
            held -= len(recent.popleft())
        peak = max(peak, float(np.abs([block.real, block.imag]).max(initial=0)))
        if (pitch := tracker.feed(block)) is None:
            continue
        if peak >= _NEAR_FULL_SCALE:
            faults["clipping"] = "the input reaches full scale; turn the input gain down."
        yield Reading(pitch, peak, snr_db, dict(faults))
        peak = 0.0
        # Straight after a reading, there is time for this before the next one is due.
        if undiagnosed >= _DIAGNOSIS_EVERY_S * rate:
            diagnosis = diagnose(Capture(np.concatenate(recent), rate))
            undiagnosed, snr_db, faults = 0, diagnosis.snr_db, diagnosis.faults


def _warm_up(rate: float, *, is_quadrature: bool) -> None:
    """Load the compiled loops now; it takes long enough to overflow an open stream."""
    deque(
        readings(np.array_split(practice_vowel(rate, is_quadrature=is_quadrature), 30), rate=rate), maxlen=0
    )


def practice_vowel(rate: float, *, is_quadrature: bool) -> Array:
    """Return simulated radar to warm up on: 1.6 s, with a voice in the middle."""
    from radarspeech.radar.simulation import RadarScene, simulate

    vowel = PitchTrack(np.arange(160) / 100, np.repeat([np.nan, 120, np.nan], [40, 70, 50]))
    scene = RadarScene(rate=rate, channels=2 if is_quadrature else 1)
    return simulate(vowel, scene=scene, rng=np.random.default_rng(0)).capture.samples
