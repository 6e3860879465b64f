"""Running pyarrow and numpy calls, which release the GIL, on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Thread
from typing import TypeVar

import pyarrow as pa

from stepmeans.core.runtime.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = min(os.cpu_count() or 1, 8)
_PIECE_ROWS = 20_000


def in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, but on threads, and only a few items ahead so that memory stays flat and a cancel is prompt."""
    pool = ThreadPoolExecutor(_THREADS)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * _THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def cancelable(call: Callable[[], Result], progress: Progress) -> Result:
    """Run a library's call that cannot be interrupted on a thread that a cancel leaves behind."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:  # A panic in Rust is no Exception.
            future.set_exception(error if isinstance(error, Exception) else RuntimeError(str(error)))

    Thread(target=run, daemon=True).start()
    while not wait([future], 0.05).done:
        progress.check()
    return future.result()


def pieces(cells: pa.ChunkedArray) -> Iterator[tuple[int, pa.Array]]:
    """A column as contiguous runs, each with its first row: long enough to be quick, short enough to cancel between."""
    start = stop = 0
    run: list[pa.Array] = []
    for chunk in cells.chunks:
        for offset in range(0, len(chunk), 4 * _PIECE_ROWS):
            run.append(chunk[offset : offset + 4 * _PIECE_ROWS])
            stop += len(run[-1])
            if stop - start >= _PIECE_ROWS or stop == len(cells):
                yield start, run[0] if len(run) == 1 else pa.concat_arrays(run)
                start, run = stop, []
