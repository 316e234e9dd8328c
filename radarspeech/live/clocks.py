"""Relating the clocks of devices to `time.perf_counter`, the one clock that is fine on every system."""

import time
from collections import deque
from dataclasses import dataclass, field
from math import inf

SETTLING = 0.3
"""Seconds of signal after which the start time is final."""

_FASTEST_CLOCK = 1.002  # a real card is within 1.0001
_FOLLOWED_S = 4  # a card drifts by under a millisecond in this time


class RunningMinimum:
    """The least value of the last `window` seconds."""

    def __init__(self, window: float) -> None:
        self._window, self._elapsed = window, 0.0
        self._rising: deque[tuple[float, float]] = deque()

    def add(self, value: float, *, after: float) -> float:
        """Take a value, so many seconds `after` the last one, and return the minimum."""
        self._elapsed += after
        while self._rising and self._rising[-1][1] >= value:
            self._rising.pop()
        self._rising.append((self._elapsed, value))
        while self._rising[0][0] < self._elapsed - self._window:
            self._rising.popleft()
        return self._rising[0][1]


@dataclass
class SampleClock:
    """Places the samples of an input in time. Blocks arrive late but never early, so the earliest counts.

    Attributes
    ----------
    start : float
        When sample 0 was taken.
    origin : float
        The same as the last few seconds would have it. It moves as the card's clock drifts, so that a recent
        sample n was taken at ``origin + n / rate``.
    length : int
        Samples so far, lost ones included.
    overflows : int
    """

    rate: float
    start: float = inf
    origin: float = inf
    length: int = 0
    overflows: int = 0
    _earliest: RunningMinimum = field(default_factory=lambda: RunningMinimum(_FOLLOWED_S), repr=False)

    def advance(self, count: int, *, now: float) -> None:
        """Count a block that arrived at `now`."""
        self.length += count
        self.origin = self._earliest.add(now - self.length / self.rate, after=count / self.rate)
        if self.start == inf or self.length <= SETTLING * self.rate:
            self.start = self.origin

    def skip(self, count: int) -> None:
        """Count an overflow, and the samples that it lost."""
        self.length += count
        self.overflows += 1


class Pacer:
    """Holds back a virtual device, which has no clock and unchecked would fill the disk in seconds.

    A real one never waits, if `lead` covers the seconds by which its callback runs ahead of its converter.
    """

    def __init__(self, rate: float, *, lead: float = 0.0) -> None:
        self._rate, self._due = rate, time.perf_counter() - lead

    def wait(self, count: int) -> None:
        """Return once `count` more samples can have passed."""
        self._due += count / self._rate / _FASTEST_CLOCK
        sleep_until(self._due)


def sleep_until(due: float) -> None:
    """Return at the time `due`, or at once if it has passed."""
    if (early := due - time.perf_counter()) > 0:
        time.sleep(early)
