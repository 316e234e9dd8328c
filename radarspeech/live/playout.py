"""The buffer between speech that comes on the radar's clock and an output that takes it on its own."""

import threading

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from radarspeech.live.clocks import RunningMinimum
from radarspeech.signals import Array
from radarspeech.vocoder.resonators import SPEECH_RATE

RESERVE = 0.02
"""Seconds of speech that are kept in hand, for a block that takes longer than those before it."""

HEAD_START = 0.02
"""Seconds allowed at first for the devices' blocks, until they have been measured."""

_WATCHED_S = 2  # the reserve is the least of this long
_SETTLING_S = 5  # time constant of the control; clocks 200 ppm apart then move the delay by 1 ms
_MOST_TRIM = 0.005  # of the speed: 9 cents
_SHORTEN_PAUSES_AT, _DROP_SPEECH_AT = 0.02, 0.5  # seconds of delay too many
_MOST_WAITING_S = 3
_QUIET = 0.003  # -50 dB of full scale
_TAPS, _PHASES = 24, 1024


class Playout:
    """Resamples speech for an output at `rate`, and holds its delay at `latency` and a small reserve.

    Drift is taken up by playing a little faster or slower. The delay that a stall leaves behind is taken out
    of the next pauses or, if it is long, out of the speech. `write` and `read` may run in different threads,
    and each is told the time.

    Attributes
    ----------
    dry_spells : int
        Times that `read` found too little speech, and gave silence.
    drops : int
        Times that speech was left out to catch up.
    """

    def __init__(self, rate: float, *, latency: float) -> None:
        self.dry_spells = self.drops = 0
        self._rate, self._target = rate, latency + RESERVE
        self._filters = _interpolation_filters(cutoff=min(1, rate / SPEECH_RATE))
        self._lock = threading.Lock()
        self._waiting = np.zeros(_TAPS // 2 - 1, np.float32)  # what the first filter sees of the past
        self._phase = 0.0  # the fraction of a sample by which the next output is further on
        self._lag = self._excess = self._skipped = 0.0
        self._written_at: float | None = None
        self._read_at = self._read_until = -np.inf
        self._least_delay = RunningMinimum(_WATCHED_S)
        self._is_fed = self._is_dry = False

    @property
    def waiting(self) -> float:
        """Seconds of speech that are still to be read."""
        return max(0, len(self._waiting) - _TAPS) / SPEECH_RATE

    def write(self, speech: Array, *, lag: float, now: float) -> float:
        """Append speech at 16 kHz, maybe none, whose end is `lag` seconds behind the radar.

        Returns the seconds until the output reaches that end.
        """
        with self._lock:
            if self._written_at is None:
                silence = np.zeros(round(max(0, self._target + HEAD_START - lag) * SPEECH_RATE))
                speech, self._is_fed = np.concatenate([silence, speech]), True
            elif self._read_at > -np.inf:
                self._measure(since_read=now - self._read_at, since_write=now - self._written_at)
            self._waiting = np.concatenate([self._waiting, speech], dtype=np.float32)
            self._lag, self._written_at = lag, now
            if self.waiting > self._target + _MOST_WAITING_S:  # the output has stopped reading
                self._skip(self.waiting + lag - self._target)
            return self.waiting + max(0, self._read_until - now)

    def end(self) -> None:
        """Say that no more will come, so that running out is no fault and nothing more is left out."""
        with self._lock:
            self._is_fed = False

    def read(self, count: int, *, now: float) -> Array:
        """Return the next `count` samples for the output."""
        with self._lock:
            self._read_at, self._read_until = now, now + count / self._rate
            step = SPEECH_RATE / self._rate * (self._steer() if self._is_fed else 1)
            places = self._phase + step * np.arange(count + 1)
            ready = min(count, int(np.searchsorted(places, len(self._waiting) - _TAPS)))
            starts = places[:ready].astype(int)
            phases = ((places[:ready] - starts) * _PHASES).astype(int)
            samples = np.zeros(count, np.float32)
            if ready:
                windows = sliding_window_view(self._waiting, _TAPS)[starts]
                samples[:ready] = np.einsum("ij,ij->i", windows, self._filters[phases])
            used, self._phase = divmod(float(places[ready]), 1)
            self._waiting = self._waiting[int(used) :]
            self.dry_spells += self._is_fed and ready < count and not self._is_dry
            self._is_dry = ready < count
            return samples

    def _measure(self, *, since_read: float, since_write: float) -> None:
        """Find what would be left had the output read just before this write, as some day it will."""
        # With what was skipped added back, the older values stay true after a skip.
        delay = self._lag + self.waiting - since_read + self._skipped
        self._excess = self._least_delay.add(delay, after=since_write) - self._skipped - self._target

    def _steer(self) -> float:
        """Skip ahead if the delay is far too long, and return the speed at which to play."""
        if self._excess > _DROP_SPEECH_AT:
            self._skip(self._excess)
        elif self._excess > _SHORTEN_PAUSES_AT:
            self._skip(min(self._excess, self._pause_ahead()))
        return 1 + min(max(self._excess / _SETTLING_S, -_MOST_TRIM), _MOST_TRIM)

    def _pause_ahead(self) -> float:
        """Seconds for which the speech stays quiet, less the filter's length."""
        loud = np.flatnonzero(np.abs(self._waiting) > _QUIET)
        return max(0, int(loud[0]) - _TAPS) / SPEECH_RATE if len(loud) else self.waiting

    def _skip(self, seconds: float) -> None:
        seconds = min(seconds, self.waiting)
        self.drops += seconds > self._pause_ahead()
        count = int(seconds * SPEECH_RATE)
        self._waiting = self._waiting[count:]
        self._skipped += count / SPEECH_RATE
        self._excess -= count / SPEECH_RATE


def _interpolation_filters(*, cutoff: float) -> Array:
    """A windowed sinc for each fraction of a sample.

    soxr's good filters hold back 58 ms at these rates, and its variable rate is marked as experimental.
    """
    distances = np.arange(_TAPS) - (_TAPS // 2 - 1) - (np.arange(_PHASES)[:, None] + 0.5) / _PHASES
    filters = np.sinc(cutoff * distances) * np.i0(7 * np.sqrt(1 - (2 * distances / _TAPS) ** 2))
    return np.asarray(filters / filters.sum(axis=1, keepdims=True), np.float32)
