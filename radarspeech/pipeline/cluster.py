"""Running batches on a Dask cluster whose workers see the same files."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import radarspeech
from radarspeech.errors import RadarSpeechError, require_numbers, require_type, warn
from radarspeech.io.output import require_writable
from radarspeech.pipeline.batch import Item, Outcome, Result, attempt_in, remote_runner

_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def on_cluster(address: str, *, timeout: float = 30) -> Iterator[None]:
    """Send the work on each take, inside the ``with`` block, to the workers of a Dask scheduler.

    Workers need this version of radarspeech, and the current folder and every file at the same path.

    Parameters
    ----------
    address : str
        Such as ``"tcp://10.0.0.1:8786"``.
    timeout : float
        Seconds to wait for the scheduler, and then for its first worker.

    Returns
    -------
    context manager

    Examples
    --------
    This needs a running ``dask scheduler`` and its workers.

    >>> with rs.on_cluster("tcp://127.0.0.1:8786"):  # doctest: +SKIP
    ...     model = rs.train("data_samples/train")
    """
    require_type("address", address, str)
    require_numbers(timeout=timeout)
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError as error:
        raise RadarSpeechError(
            "A cluster needs Dask; install the extra: pip install '.[cluster]'."
        ) from error
    try:
        resolve_address(address)  # a client with a malformed address hangs when it is collected
        client = Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RadarSpeechError(
            f"No Dask scheduler answers at {address}; give the address that 'dask scheduler' printed."
        ) from error
    with client:
        _check_workers(client, timeout)
        token = remote_runner.set(partial(_run_each, client))
        try:
            yield
        finally:
            remote_runner.reset(token)


def _check_workers(client: Any, timeout: float) -> None:
    try:
        client.wait_for_workers(1, timeout=timeout)
    except TimeoutError as error:
        address = client.scheduler.address
        raise RadarSpeechError(
            f"{address} has no workers; start some with 'dask worker {address}'."
        ) from error

    # Lambdas travel whole, so that a worker without the package can run them.
    versions = client.run(lambda: __import__("radarspeech").__version__, on_error="return")
    for worker, version in versions.items():
        if version != radarspeech.__version__:
            raise RadarSpeechError(
                f"Worker {worker} lacks radarspeech {radarspeech.__version__}; install it."
            )
    require_writable(Path.cwd())
    # A folder of the same name on a worker's own disk would swallow the results.
    with tempfile.TemporaryDirectory(prefix=".radarspeech-", dir=Path.cwd()) as mark:
        for worker, is_shared in client.run(Path(mark).exists).items():
            if not is_shared:
                raise RadarSpeechError(
                    f"Worker {worker} does not see {Path.cwd()}; work in a folder that all machines mount "
                    "at the same path."
                )
    if max(client.nthreads().values()) > 1:
        warn("A worker does one take at a time; start them with '--nworkers CORES --nthreads 1'.")


def _run_each(
    client: Any, function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Outcome[Item, Result]]:
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    # Bound beforehand, or Dask would look inside lists, tuples and dataclasses for tasks of its own.
    futures = [client.submit(partial(_alone, Path.cwd(), function, item), pure=False) for item in items]
    for item, future in zip(items, futures, strict=True):
        try:
            yield future.result()
        except KilledWorker:
            yield Outcome(item, None, "Every worker that tried it died; give them more memory.", ())
        except FutureCancelledError as error:
            raise RadarSpeechError(
                f"The scheduler went away at {item}; start it, and run this again."
            ) from error
        future.release()


def _alone(folder: Path, function: Callable[[Item], Result], item: Item) -> Outcome[Item, Result]:
    """The current folder and the capture of warnings belong to a whole process, not to one of its threads."""
    with _ONE_AT_A_TIME:
        return attempt_in(folder, function, item)
