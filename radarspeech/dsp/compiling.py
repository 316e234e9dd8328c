"""Compiling inner loops with Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit`, releasing the GIL, and keeping the machine code on disk where that is allowed."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # neither the package nor the home can be written, so each run compiles
            dispatcher.enable_caching()
        return dispatcher

    return decorate
