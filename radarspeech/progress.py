"""Reporting how far a long call has got."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share of the work that is done, from 0 to 1."""


def part_of(progress: Progress, *, part: int, parts: int) -> Progress:
    """Return the progress function for one of several equal parts of the work, counted from 0."""
    return lambda share: progress((part + share) / parts)
