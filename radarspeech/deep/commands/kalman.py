"""A Kalman filter that takes sensor noise out of motion."""

import numpy as np

from radarspeech.deep.series import Series
from radarspeech.errors import RadarSpeechError, require_numbers, require_type


def kalman_filter(motion: Series, *, bandwidth: float = 10.0) -> Series:
    """Filter each channel as a position whose velocity wanders. Only past readings are used.

    The gains depend on the ratio of process noise to measurement noise alone, so channels need no common
    unit. Uneven times and gaps are taken into account.

    Parameters
    ----------
    motion : Series
        The noisy readings.
    bandwidth : float
        The filter's natural frequency in hertz, at a high sampling rate. It sets the ratio of the noises.

    Returns
    -------
    Series
        At the same times.

    Examples
    --------
    >>> from radarspeech import deep
    >>> noise = deep.Series(np.arange(1000) / 1000, np.random.default_rng(0).normal(size=1000))
    >>> bool(deep.kalman_filter(noise).values.std() < 0.4)
    True
    """
    require_type("motion", motion, Series)
    require_numbers(bandwidth=bandwidth)
    if not 0 < bandwidth < np.inf:
        raise RadarSpeechError(f"bandwidth is {bandwidth:g}; give a frequency in hertz, such as 10.")
    if len(motion.times) < 2:
        return motion
    steps = np.diff(motion.times)
    wander = (2 * np.pi * bandwidth) ** 4 * np.median(steps)  # for a measurement variance of 1
    state = np.array([motion.values[0], np.zeros_like(motion.values[0])], float)
    covariance = np.diag([1, 1e6 * (2 * np.pi * bandwidth) ** 2])  # the first velocity is unknown
    filtered = [motion.values[0]]
    for step, reading in zip(steps, motion.values[1:], strict=True):
        move = np.array([[1, step], [0, 1]])
        state = move @ state
        covariance = move @ covariance @ move.T
        covariance += wander * np.array([[step**3 / 3, step**2 / 2], [step**2 / 2, step]])
        gain = covariance[:, :1] / (covariance[0, 0] + 1)
        state += gain * (reading - state[0])
        covariance -= gain * covariance[0]
        filtered.append(state[0])
    return Series(motion.times, filtered)
