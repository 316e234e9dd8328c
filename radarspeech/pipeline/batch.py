"""One function over many inputs, on all cores, carrying on past those that fail."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from radarspeech.errors import RadarSpeechError, RadarSpeechWarning

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[float], None]
"""Called with the share of the work that is done, from 0 to 1."""


@dataclass(frozen=True)
class Outcome(Generic[Item, Result]):
    """What became of one input: a result or an error message, and any warnings."""

    item: Item
    result: Result | None
    error: str | None
    warnings: tuple[str, ...]


def run_each(
    function: Callable[[Item], Result], items: Sequence[Item], *, jobs: int = -1
) -> Iterator[Outcome[Item, Result]]:
    """Yield the outcome of ``function(item)`` for each item, in order.

    Work goes to the active joblib backend, with `jobs` workers; -1 means every core.
    """
    if jobs == 1 or len(items) < 2:
        return (_attempt(function, item) for item in items)

    from joblib import Parallel, delayed

    return Parallel(jobs, return_as="generator")(delayed(_attempt)(function, item) for item in items)


def _attempt(function: Callable[[Item], Result], item: Item) -> Outcome[Item, Result]:
    result, error = None, None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RadarSpeechWarning)
        try:
            result = function(item)
        except (RadarSpeechError, OSError) as failure:
            error = str(failure)
    return Outcome(item, result, error, tuple(dict.fromkeys(str(warning.message) for warning in caught)))
