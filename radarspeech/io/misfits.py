"""Layouts that look like a column of samples and are not. Read as one, each would give a wrong F0."""

import numpy as np

from radarspeech.errors import RadarSpeechError
from radarspeech.signals import Array

_LEAST_ROWS = 200
_ROWS = 100_000


def refuse_pairs(times: Array, channels: list[Array]) -> None:
    """Refuse two rows for each time, unless the times are only rounded."""
    end = min(len(times), _ROWS) // 2 * 2
    if end < _LEAST_ROWS or (times[:end:2] != times[1:end:2]).any():
        return
    rises = [channel[1:end:2] - channel[:end:2] for channel in channels]
    if all(rise.any() and ((rise >= 0).all() or (rise <= 0).all()) for rise in rises):
        raise RadarSpeechError(
            "it has two rows for each time: a minimum and a maximum, or channels on alternate lines; "
            "turn peak detection off, and save the channels side by side."
        )


def refuse_misfits(channels: list[Array]) -> None:
    """Refuse decibels, and two channels in one column, where only the numbers show it."""
    heads = [channel[:_ROWS][np.isfinite(channel[:_ROWS])] for channel in channels]
    if min(map(len, heads)) < _LEAST_ROWS:
        return
    if all(map(_is_decibels, heads)):
        cause = "its samples look like decibels, which lose their sign; export linear values"
    elif len(heads) == 1 and _is_interleaved(heads[0]):
        cause = "its one column looks like interleaved channels, on alternate lines; save them side by side"
    elif len(heads) == 1 and (size := _block_size(heads[0])):
        cause = f"its one column jumps every {size} rows, as blocks of I and of Q do; save them side by side"
    elif len(heads) == 1 and _jumps_halfway(channels[0]):
        cause = "its one column jumps halfway, as when all of Q follows all of I; save them side by side"
    else:
        return
    roles = "i" if len(heads) == 1 else "i,q"
    raise RadarSpeechError(f"{cause}. If they are plain samples, say --channels {roles}.")


def _is_decibels(values: Array) -> bool:
    """Below full scale throughout, with a sharp dip at each zero crossing."""
    low, high = values.min(), values.max()
    if not -400 < low < high - 20 < -20 + 1e-9 or not (values % 1).any():
        return False
    bends = np.diff(values, 2)
    return bool(bends.std() > 3 and np.mean(bends**3) > 0.3 * bends.std() ** 3)


def _is_interleaved(values: Array) -> bool:
    """Each sample is much nearer to one a few rows on than to the next, or every other step is tiny."""
    steps = np.diff(values) ** 2
    most = np.quantile(steps, 0.98)  # so that a few jumps decide nothing
    small, large = sorted(steps[first::2].clip(max=most).mean() for first in (0, 1))
    strides = {lag: ((values[lag:] - values[:-lag]) ** 2).clip(max=4 * most).mean() for lag in (2, 3, 4)}
    # A voice can repeat after 3 or 4 samples of a low rate, though never so well.
    return bool(large > min(4 * small, 2 * strides[2], 30 * strides[3], 30 * strides[4]))


def _jumps_halfway(values: Array) -> bool:
    half = len(values) // 2
    steps = np.abs(np.diff(values[half - 100 : half + 100]))
    return len(values) % 2 == 0 and bool(steps[99] > 5 * np.delete(steps, 99).max())


def _block_size(values: Array) -> int | None:
    """The number of rows after which the column keeps jumping up and down by turns."""
    steps = np.diff(values)
    jumps = np.flatnonzero(np.abs(steps) > 5 * np.abs(steps).mean())
    if len(jumps) < 6:
        return None
    size = int(np.bincount(np.diff(jumps)).argmax())
    regular = np.bincount(jumps % size).max()
    return size if size >= 8 and regular > max(0.7 * len(jumps), 0.3 * len(values) / size) else None
