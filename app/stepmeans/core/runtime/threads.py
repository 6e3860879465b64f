"""Sharing work among the cores. Work is cut up by its size alone, so results never depend on the thread count."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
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

    helpers = [_pool.submit(drain) for _ in range(min(count, len(pending)) - 1)]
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

    return each(run, range(0, rows, size))
