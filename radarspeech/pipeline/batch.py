"""One function over many inputs, on all cores, carrying on past those that fail."""

import atexit
import gc
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Generic, TypeVar

from radarspeech.errors import RadarSpeechError, RadarSpeechWarning, require_functions, require_type, warn
from radarspeech.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcome(Generic[Item, Result]):
    """What became of one input: a result or an error message, and any warnings."""

    item: Item
    result: Result | None
    error: str | None
    warnings: tuple[str, ...]


Runner = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Outcome[Any, Any]]]
remote_runner: ContextVar[Runner | None] = ContextVar("remote_runner", default=None)
"""Takes the place of joblib inside `on_cluster`."""


def run_each(
    function: Callable[[Item], Result], items: Sequence[Item], *, jobs: int = -1
) -> Iterator[Outcome[Item, Result]]:
    """Yield the outcome of ``function(item)`` for each item, in order.

    Work goes to `jobs` joblib workers, where -1 means every core; inside `on_cluster`, to the cluster.
    """
    require_type("jobs", jobs, Integral)
    if not jobs:
        raise RadarSpeechError("jobs is 0; give a number of workers, or -1 for every core.")
    if run_remotely := remote_runner.get():
        return run_remotely(function, items)
    if jobs == 1 or len(items) < 2:
        return (attempt(function, item) for item in items)
    return _in_workers(function, items, jobs)


def run_reporting(
    function: Callable[[Item], Result], items: Sequence[Item], *, jobs: int, progress: Progress
) -> Iterator[Outcome[Item, Result]]:
    """Like `run_each`, for a library call: give each item's warnings again here, and report progress."""
    require_functions(progress=progress)
    for done, outcome in enumerate(run_each(function, items, jobs=jobs), start=1):
        for message in outcome.warnings:
            warn(message)
        yield outcome
        progress(done / len(items))


def attempt_in(folder: Path, function: Callable[[Item], Result], item: Item) -> Outcome[Item, Result]:
    """Like `attempt`, in a worker, where relative paths must mean what they do to the caller."""
    os.chdir(folder)
    return attempt(function, item)


def attempt(function: Callable[[Item], Result], item: Item) -> Outcome[Item, Result]:
    """Call ``function(item)``, and keep its warnings and any complaint about the input."""
    result, error = None, None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RadarSpeechWarning)
        try:
            result = function(item)
        except (RadarSpeechError, OSError) as failure:
            error = str(failure)
    return Outcome(item, result, error, tuple(dict.fromkeys(str(warning.message) for warning in caught)))


def _in_workers(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[Outcome[Item, Result]]:
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed, effective_n_jobs

    count = min(effective_n_jobs(jobs), len(items))
    workers = Parallel(count, return_as="generator", initializer=_start_worker, initargs=(os.getpid(),))
    try:
        # joblib keeps its workers between calls, and with them the folder that they started in.
        yield from workers(delayed(attempt_in)(Path.cwd(), function, item) for item in items)
    except BrokenExecutor as error:
        raise RadarSpeechError("A worker died, most likely for lack of memory; use fewer --jobs.") from error


def _start_worker(parent: int) -> None:
    # joblib gives each worker its share of the cores through variables that OpenCV does not read.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", os.environ.get("OMP_NUM_THREADS", "1"))
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor is there any point in collecting on the way out
    _end_with_parent(parent)


def _end_with_parent(pid: int) -> None:
    """Have this worker watch the process that started it, which cannot clean up if it is killed."""
    from multiprocessing import parent_process

    def watch() -> None:
        if os.name == "nt" and (parent := parent_process()):
            parent.join()
        else:  # here joblib gives its workers nothing to wait on, but an orphan gets a new parent
            while os.getppid() == pid:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
