"""Sharing work among the cores. Work is cut up by its size alone, so results never depend on the thread count."""

import os
import sys
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, ExitStack
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import numba

from stepmeans.core.runtime.progress import QUIET, Progress

Item = TypeVar("Item")
Value = TypeVar("Value")

count: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_pool = ThreadPoolExecutor(max(1, count - 1), thread_name_prefix="kernel")


def each(work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """Return `work(item)` for every item, in order.

    The caller works too and never waits for a helper that has not begun, so calls may nest.
    """
    pending = list(enumerate(items))[::-1]
    results: list[Any] = [None] * len(pending)

    def drain() -> None:
        try:
            while True:
                try:
                    index, item = pending.pop()
                except IndexError:
                    return
                results[index] = work(item)
        finally:
            pending.clear()  # After an error the other threads stop too.

    # A canceled task stays in the busy pool's queue, where it must not keep the work's arrays alive.
    task = weakref.proxy(drain)
    helpers = [_pool.submit(task) for _ in range(min(count, len(pending)) - 1)]
    try:
        drain()
    finally:
        errors = [helper.exception() for helper in helpers if not helper.cancel()]
    for error in filter(None, errors):
        raise error
    return results


def each_range(
    work: Callable[[int, int], Value], rows: int, cost_per_row: int = 8, progress: Progress = QUIET
) -> list[Value]:
    """Return `work(start, stop)` for ranges that cover the rows, each about a million units of cost."""
    size = max(256, 2**20 // max(cost_per_row, 1))

    def run(start: int) -> Value:
        progress.check()
        return work(start, min(start + size, rows))

    return [run(0)] if 0 < rows <= size else each(run, range(0, rows, size))


class _SingleBlasThread(ContextDecorator):
    """The cores belong to our own threads. Those of the BLAS would spin beside them, and change the last digits.

    Uses can overlap, on any threads. The caller's own setting comes back when the last of them ends.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._limits = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if os.environ.get("OPENBLAS_NUM_THREADS") != "1":  # The launcher sets this, which costs no time.
                self._limits.enter_context(_blas_libraries("scipy.linalg" in sys.modules).limit(limits=1))

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limits.close()


@cache
def _blas_libraries(with_scipy: bool) -> Any:
    """Looking for them is slow, so that is done again only once scipy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


single_blas_thread = _SingleBlasThread()
