"""A file's own clock: its columns of times or of row numbers, which give the rate and show lost rows.

Rows are taken to be evenly spaced, since most of the scatter in their times comes from stamping and rounding
them. Only what lasts is believed: a jump that is never made up, or a slow change of pace.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.io.headings import Heading, StatedRate
from radarspeech.signals import Array
from radarspeech.signals.waveforms import MIN_RATE

_AGREEMENT = 0.01  # a microcontroller's ceramic resonator is good to about this
_MAX_LOST_ROWS = 20_000_000
_LEAST_STRETCH_S = 0.064  # the tracker's window
_PACE_S = 0.1  # over which the scatter of the times is averaged away
_STRAY_S = 0.002  # a fifth of a frame
_SAMPLED = 20_000


@dataclass(frozen=True)
class Timing:
    """Where the rows of a table lie in time.

    Attributes
    ----------
    rate : float
    rows : ndarray, shape (n,)
        The sample number of each row, which skips where rows were lost.
    stray : ndarray, shape (n,), or None
        How many samples later than that each row was taken, if the pace changes.
    joined : int
        How many times the clock started again.
    """

    rate: float
    rows: Array
    stray: Array | None = None
    joined: int = 0


@dataclass(frozen=True)
class _Fit:
    """A clock as a straight line through the rows, in the clock's own unit."""

    period: float
    doubt: float  # of the period, as a share
    rows: Array
    ticks: Array  # the rows at which the clock moves on
    residuals: Array  # at those, in periods


def is_clock(column: Array, heading: Heading) -> bool:
    """Whether a column holds times or row numbers."""
    if heading.is_time or len(column) < 3:
        return heading.is_time
    with np.errstate(invalid="ignore"):
        steps = np.diff(column[:_SAMPLED])
        usual = np.median(steps)
        if (
            np.mean(np.abs(steps - usual) < abs(usual) / 2) >= 0.9
            and np.mean(np.diff(column) * usual >= 0) > 0.8
        ):
            return True
        if heading.seconds:
            return bool((np.diff(column[:: 1 + len(column) // 10]) > 0).all())
        return bool(
            (steps >= 0).all() and ((rises := np.diff(column)) >= 0).all() and (rises > 0).sum() >= 20
        )


def agreed_rate(own: StatedRate | None, given: float | None) -> float:
    """The file's own rate, which the one that is `given` may confirm or make more exact, or else that one."""
    if own is None:
        if given is None:
            raise RadarSpeechError(
                "it does not say how fast it was sampled; give its rate, as in --rate 8000, "
                "or head its times with their unit, as in time_ms."
            )
        return given
    if given is None:
        return own.hertz
    if not _agree(own, given):
        raise RadarSpeechError(
            f"by its own account it was sampled at {own.hertz:g} Hz, not at {given:g} Hz; "
            "leave --rate out, or mend the file."
        )
    return given if abs(given / own.hertz - 1) <= own.doubt else own.hertz


def find_timing(
    clocks: Sequence[tuple[Array, Heading]],
    length: int,
    *,
    stated: StatedRate | None,
    given: float | None,
    segmented: bool,
) -> Timing:
    """Time `length` rows by their clocks, or failing those by the rate that the file or the user states.

    In a file that is `segmented` by repeated headers, the times may start again.
    """
    rows, times = np.arange(length), []
    for column, heading in clocks:
        if not np.isfinite(column).all():
            raise RadarSpeechError(f"row {np.isfinite(column).argmin() + 1} has no time; mend or delete it.")
        if not heading.seconds and np.median(np.diff(column[:_SAMPLED])) == 1 and not (column % 1).any():
            rows = np.maximum(rows, _counted(column))
        else:
            times.append((column, heading))
    if len(times) > 1:  # the finest is best, of those with a unit
        times.sort(key=lambda clock: (not clock[1].seconds, -np.count_nonzero(np.diff(clock[0]))))
    if times:
        column, heading = times[0]
        column, joined = _unwound(column, segmented=segmented)
        if fit := _fit(column, rows):
            return replace(_timing(fit, column, rows, heading, stated=stated, given=given), joined=joined)
    return Timing(agreed_rate(stated, given), rows)


def _timing(
    fit: _Fit, times: Array, rows: Array, heading: Heading, *, stated: StatedRate | None, given: float | None
) -> Timing:
    expected = given or (stated.hertz if stated else None)
    unit = heading.seconds or _likely_unit(fit.period, expected)
    if unit is None:
        rate = agreed_rate(stated, given)
        if (heading.is_time or (times % 1).any()) and not stated:
            raise RadarSpeechError(
                f"its times rise by {fit.period:g} a row, which is {1 / fit.period:g} Hz in seconds and "
                f"{1e3 / fit.period:g} Hz in milliseconds, not {rate:g} Hz; check --rate."
            )
        return Timing(rate, fit.rows, _stray(fit, rate))
    if gaps := int(np.count_nonzero(np.diff(fit.rows) > np.diff(rows))):
        # Times of arrival come in bursts, and so look like fast samples with gaps between them.
        unbroken = _line(times, rows, fit.ticks, np.zeros(0, int))
        if expected and not _agree(_rate(fit, unit), expected) and _agree(_rate(unbroken, unit), expected):
            fit = unbroken
        elif gaps >= 10 and _is_in_bursts(fit, unit, gaps):
            raise RadarSpeechError(
                f"its rows come in {gaps + 1} bursts, too short or far apart to track; record without "
                f"pauses or, if these are only times of arrival, give --rate {_rate(unbroken, unit).hertz:g}."
            )
    own = _rate(fit, unit)
    if stated and abs(stated.hertz / own.hertz - 1) <= own.doubt:
        own = replace(own, hertz=stated.hertz)
    rate = agreed_rate(own, given)
    return Timing(rate, fit.rows, _stray(fit, rate))


def _is_in_bursts(fit: _Fit, unit: float, gaps: int) -> bool:
    """Whether the gaps are so long, or so frequent, that their own rhythm would be taken for a voice."""
    steps = np.diff(fit.rows)
    stretch = len(fit.rows) / gaps
    lost = np.median(steps[steps > 1] - 1) / stretch
    return bool(lost > 0.5 or (lost > 0.1 and stretch * fit.period * unit < _LEAST_STRETCH_S))


def _agree(own: StatedRate, hertz: float) -> bool:
    return abs(hertz / own.hertz - 1) <= own.doubt + _AGREEMENT


def _likely_unit(period: float, rate: float | None) -> float | None:
    """Times with no unit are in the one that fits the rate, or else in seconds if that is fast enough."""
    for unit in (1, 1e-3, 1e-6, 1e-9):
        if rate and abs(period * unit * rate - 1) < 0.05:
            return unit
    return 1 if period <= (1 + _AGREEMENT) / MIN_RATE else None


def _rate(fit: _Fit, unit: float) -> StatedRate:
    """The roundest rate that the clock allows."""
    hertz = 1 / (fit.period * unit)
    rounded = (float(f"{hertz:.{digits}g}") for digits in range(1, 13))
    return StatedRate(next(each for each in rounded if abs(each / hertz - 1) <= fit.doubt), fit.doubt)


def _counted(counter: Array) -> Array:
    """Sample numbers from a counter, which may overflow or start again."""
    steps = np.diff(counter).astype(int)
    cycle = int(np.ptp(counter)) + 1
    if (wrong := (steps <= 0) & (steps > -cycle / 2)).any():
        raise RadarSpeechError(
            f"the row numbers repeat or go back at row {wrong.argmax() + 2}; mend that, or split the file."
        )
    return _bounded(np.r_[0, np.cumsum(steps % cycle, dtype=float)])


def _bounded(rows: Array) -> Array:
    if rows[-1] - len(rows) > _MAX_LOST_ROWS:
        raise RadarSpeechError(
            f"its clock leaps by {np.diff(rows).max():.3g} samples at row {np.diff(rows).argmax() + 2}; "
            "mend that, or split the file there."
        )
    return rows.astype(int)


def _unwound(times: Array, *, segmented: bool) -> tuple[Array, int]:
    """Times from 0 that carry on where a timer overflows or a segment starts, and how many start."""
    steps, joined = np.diff(times), 0
    falls = np.flatnonzero(steps < 0)
    if not len(falls):
        return times - times[0], 0
    usual = np.median(steps[steps > 0]) if len(falls) < np.count_nonzero(steps > 0) else 0
    falls = falls[steps[falls] < -5 * usual]  # less is jitter
    for row in falls:
        overflow = next((size for size in (2**16, 2**32) if 0.9 * size < -steps[row] < size), None)
        if overflow:
            steps[row] += overflow
        elif segmented and usual and times[row + 1] == times[0]:
            steps[row], joined = np.mean(steps[:row][-100:]), joined + 1
        else:
            raise RadarSpeechError(
                f"the time goes back from {times[row]:g} to {times[row + 1]:g} at row {row + 2}; "
                "sort the rows, or save each recording by itself."
            )
    return np.r_[0, np.cumsum(steps)], joined


def _fit(times: Array, rows: Array) -> _Fit | None:
    """None if the clock hardly moves."""
    ticks = np.flatnonzero(np.diff(times, prepend=np.nan))
    if len(ticks) < len(times):
        ticks = ticks[1:]  # the first row may lie anywhere within its tick
    if len(ticks) < min(3, len(times)) or len(ticks) < 2 or times[-1] <= 0:
        return None
    gaps = _gaps(times[ticks], rows[ticks])
    fit = _line(times, rows, ticks, gaps)
    # Many short stretches give the period roughly, which is enough to count the rows between them.
    return _line(times, fit.rows, ticks, gaps[:0]) if len(gaps) >= 10 else fit


def _gaps(times: Array, rows: Array) -> Array:
    """The ticks that come after lost rows."""
    steps, counts = np.diff(times), np.diff(rows)
    some = np.random.default_rng(0).integers(len(steps), size=_SAMPLED)
    period = np.median(steps[some] / counts[some])
    scatter = 3 * np.quantile(np.abs(steps[some] - period * counts[some]), 0.85, method="lower")
    excess = steps - period * counts
    suspect = excess > np.maximum(scatter, period * (counts - 0.5))
    if suspect.any():
        suspect &= steps > 1.5 * np.median(steps[some])  # a coarse clock's tick may hold few rows
        if _skips_by_rounding(single := suspect & (excess < 1.5 * period), period):
            suspect &= ~single
    if not suspect.any():
        return np.zeros(0, int)
    suspects = 1 + np.flatnonzero(suspect)
    period = steps[~suspect].sum() / counts[~suspect].sum()
    lateness = times - period * rows

    def lasts(tick: int) -> bool:
        """A row that was only held up is followed by others that catch up."""
        ahead = 25 + int(min(2 * excess[tick - 1] / period, len(times)))
        return (
            lateness[tick : tick + ahead].min() - lateness[max(tick - 3, 0) : tick].max()
            > excess[tick - 1] / 3
        )

    return suspects[[lasts(tick) for tick in suspects.tolist()]] if period > 0 else np.zeros(0, int)


def _skips_by_rounding(skips: Array, period: float) -> bool:
    """Times that are rounded to just under the period skip a step at regular intervals."""
    spacings = np.diff(np.flatnonzero(skips))
    if len(spacings) < 4 or period <= 0 or abs(np.log10(period) - round(np.log10(period))) > 1e-4:
        return False
    return bool(np.median(np.abs(spacings / np.median(spacings) - 1)) < 0.2)


def _line(times: Array, rows: Array, ticks: Array, gaps: Array) -> _Fit:
    """Least squares, with one slope for all the stretches between the `gaps`."""
    starts = np.r_[0, gaps]
    sizes = np.diff(starts, append=len(ticks))
    x, y = rows[ticks].astype(float), times[ticks]
    x_means, y_means = (np.add.reduceat(values, starts) / sizes for values in (x, y))
    x -= np.repeat(x_means, sizes)
    y -= np.repeat(y_means, sizes)
    leverage = float(x @ x)
    period = float(x @ y) / leverage
    if not period > 0:
        raise RadarSpeechError("its times do not rise; sort the rows, or delete that column.")
    residuals = y / period - x
    if len(gaps):
        lost = np.zeros(len(rows))
        lost[ticks[gaps]] = np.round(np.diff(y_means / period - x_means)).clip(0)
        rows = _bounded(rows + np.cumsum(lost))
    doubt = 4 * np.sqrt(residuals @ residuals / len(ticks) / leverage)
    return _Fit(period, float(doubt) + 1e-9, rows, ticks, residuals)


def _stray(fit: _Fit, rate: float) -> Array | None:
    """The slow part of the residuals, at each row, if it is more than their scatter explains."""
    size = max(round(_PACE_S * rate * len(fit.ticks) / len(fit.rows)), 10)
    count = len(fit.ticks) // size
    if count < 3 or np.abs(fit.residuals).max() < _STRAY_S * rate:
        return None
    pieces = fit.residuals[: count * size].reshape(count, size)
    slow = pieces.mean(axis=1)
    if np.abs(slow).max() < max(_STRAY_S * rate, 4 * np.diff(fit.residuals).std()):
        return None
    from scipy.interpolate import make_interp_spline

    centres = fit.ticks[: count * size].reshape(count, size).mean(axis=1)
    return make_interp_spline(centres, slow, k=1)(np.arange(len(fit.rows)))
