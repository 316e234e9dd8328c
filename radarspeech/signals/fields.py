"""Checks and conventions that the signal types share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from radarspeech.errors import RadarSpeechError, require_numbers

Array = NDArray[Any]

FRAME_RATE = 100
"""Frames per second of every track that the package makes from a waveform."""
MAX_DURATION = 48 * 3600


def frame_times(duration: float) -> Array:
    """Return 0, 0.01, 0.02, ... up to `duration` seconds."""
    if duration > MAX_DURATION:
        raise RadarSpeechError(f"A track runs to {duration:g} s; count its times from the recording's start.")
    return np.arange(int(duration * FRAME_RATE + 1e-6) + 1) / FRAME_RATE


def interpolate(times: Array, known_times: Array, rows: Array) -> Array:
    """Like `numpy.interp`, for `rows` of any shape with time on the first axis."""
    position = np.interp(times, known_times, np.arange(len(known_times)))
    before = position.astype(int)
    after = np.minimum(before + 1, len(rows) - 1)
    share = (position - before).astype(np.result_type(rows, np.float32)).reshape(-1, *[1] * (rows.ndim - 1))
    return (1 - share) * rows[before] + share * rows[after]


def freeze(signal: object, **fields: Any) -> None:
    """Set the checked fields of a frozen signal, arrays as read-only views."""
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            value = value.view()
            value.flags.writeable = False
        object.__setattr__(signal, name, value)


def sealed(array: Array) -> Array:
    """Make read-only an array that was just built, so that a signal can keep it without a copy."""
    for each in (array, array.base):
        if isinstance(each, np.ndarray):
            each.flags.writeable = False
    return array


def owned(array: Array, dtype: np.dtype[Any]) -> Array:
    """Return `array` itself if it is `sealed`, as those of every signal are, and otherwise a sealed copy."""
    owner = array.base if isinstance(array.base, np.ndarray) else array
    can_change = array.flags.writeable or owner.flags.writeable or not owner.flags.owndata
    return sealed(array.astype(dtype, copy=can_change))


def as_array(name: str, values: ArrayLike, dtype: type | None = None) -> Array:
    """Like `numpy.asarray`, with an error that names the argument. Complex numbers are never made real."""
    try:
        array = np.asarray(values)
        if values is not None and not (dtype and np.iscomplexobj(array)):
            return np.asarray(array, dtype)
    except (TypeError, ValueError):
        pass
    raise RadarSpeechError(f"{name} is no array of {'real ' if dtype else ''}numbers; give one.")


def checked_span(start: float, end: float | None) -> tuple[float, float]:
    """Return the two times of a cut, with infinity for no end."""
    end = np.inf if end is None else end
    require_numbers(start=start, end=end)
    if not 0 <= start < end:
        raise RadarSpeechError(f"Cannot cut from {start:g} to {end:g} s; give rising times from 0 on.")
    return float(start), float(end)


def checked_times(times: ArrayLike) -> Array:
    """Return a copy of `times`, which must be finite and strictly rising."""
    times = as_array("times", times, float).copy()
    if times.ndim != 1 or not len(times):
        raise RadarSpeechError(f"times has shape {times.shape}; give one time for each frame, in seconds.")
    is_right = np.isfinite(times)
    is_right[1:] &= times[1:] > times[:-1]
    if not is_right.all():
        wrong = int(is_right.argmin())
        raise RadarSpeechError(
            f"Frame {wrong + 1} is at {times[wrong]:g} s; times must be finite, and rise at each frame."
        )
    return times


def per_frame(name: str, values: ArrayLike, shape: tuple[int, ...], *, gaps: bool = False) -> Array:
    """Return a copy of `values` spread to `shape`, so that a constant serves for every frame."""
    values = as_array(name, values, float)
    try:
        values = np.array(np.broadcast_to(values, shape))
    except ValueError:
        raise RadarSpeechError(f"{name} must be numbers of shape {shape}, a row for each time.") from None
    if np.isinf(values).any() or (not gaps and np.isnan(values).any()):
        raise RadarSpeechError(f"{name} holds values that are not finite; replace them with numbers.")
    return values
