"""Background work. Everything here is called on the main thread, except the `work` functions."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from stepmeans.core.errors import Canceled, Refusal
from stepmeans.core.runtime.progress import Progress

Value = TypeVar("Value")


def _give_way() -> None:
    """Let painting go first when every core is busy. Only on Linux does this apply to the one thread."""
    if sys.platform == "linux":
        os.nice(7)


class Jobs(QObject):
    """Knows what is running, and carries results back to the main thread."""

    changed = Signal()
    refused = Signal(str)
    """A Refusal that its job did not handle."""
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        # Idle threads are reused, since starting one holds up the main thread.
        self._pool = ThreadPoolExecutor(256, "job", _give_way)
        self._queue = ThreadPoolExecutor(1, "queued-job", _give_way)
        self._futures: list[Future[None]] = []
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def shown(self) -> "Job | None":
        """The latest of the running jobs that have a title."""
        return next((job for job in reversed(self.running) if job.title), None)

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: have the main thread make this call."""
        self._posted.emit(call)

    def spawn(self, target: Callable[[], None], queued: bool) -> None:
        if not self._closed:
            self._futures = [future for future in self._futures if not future.done()]
            self._futures.append((self._queue if queued else self._pool).submit(target))

    def close(self) -> None:
        """Cancel everything and wait, so that no half-written temporary file is left behind."""
        self._closed = True
        for job in list(self.running):
            job.cancel()
        self._pool.shutdown()
        self._queue.shutdown()

    def join(self) -> None:
        wait(self._futures)

    def _call(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()


class Job:
    """One kind of work, of which only the latest request counts. With a title, it shows progress and can be canceled.

    Each start has a number, and whatever arrives under an old number is dropped.
    """

    def __init__(
        self, jobs: Jobs, title: str = "", on_cancel: Callable[[], object] | None = None, queued: bool = False
    ) -> None:
        self.title, self.stage = title, title
        self.fraction: float | None = None
        self._jobs, self._on_cancel, self._queued = jobs, on_cancel, queued
        self._number = 0
        self._progress = Progress()

    @property
    def is_running(self) -> bool:
        return self in self._jobs.running

    def start(
        self,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        refused: Callable[[Refusal], object] | None = None,
    ) -> None:
        """`work` runs on its own thread and must touch no widget. `done` and `refused` run on the main thread."""
        self.cancel()
        post, number = self._jobs.post, self._number
        progress = self._progress = Progress(lambda *stage: post(partial(self._advance, number, *stage)))

        def run() -> None:
            outcome: Callable[[], object]
            try:
                outcome = partial(done, work(progress))
            except Canceled:
                return
            except Exception as error:
                outcome = partial(self._fail, error, refused)
            post(partial(self._finish, number, outcome))

        self.stage, self.fraction = self.title, None
        self._jobs.running.append(self)
        self._jobs.spawn(run, self._queued)
        self._jobs.changed.emit()

    def in_turns(self, steps: Iterator[object]) -> None:
        """For work on widgets, which no other thread may do: one step now, and one in each turn of the event loop."""
        self.cancel()
        self._jobs.running.append(self)
        self._take_turn(self._number, steps)

    def publish(self, progress: Progress, call: Callable[[], object]) -> None:
        """From within `work`: make a call on the main thread, such as showing a partial result, unless outdated."""
        self._jobs.post(lambda: call() if progress is self._progress and self.is_running else None)

    def cancel(self) -> None:
        self._number += 1
        self._progress.cancel()
        if self.is_running:
            self._jobs.running.remove(self)
            self._jobs.changed.emit()

    def cancel_for_user(self) -> None:
        self.cancel()
        if self._on_cancel:
            self._on_cancel()

    def _take_turn(self, number: int, steps: Iterator[object]) -> None:
        is_over = True
        try:
            is_over = number != self._number or next(steps, steps) is steps
        finally:
            if is_over:
                self._finish(number, lambda: None)
            else:
                # With no delay at all, the steps would run ahead of timers and painting.
                QTimer.singleShot(2, self._jobs, partial(self._take_turn, number, steps))

    def _advance(self, number: int, stage: str, fraction: float | None) -> None:
        if number == self._number:
            self.stage, self.fraction = stage, fraction
            self._jobs.changed.emit()

    def _finish(self, number: int, outcome: Callable[[], object]) -> None:
        if number == self._number:
            self.cancel()
            outcome()

    def _fail(self, error: Exception, refused: Callable[[Refusal], object] | None) -> None:
        if isinstance(error, MemoryError):
            error = Refusal("There is not enough memory for this. Close other programs, or use a smaller table.")
        if not isinstance(error, Refusal):
            if refused:
                refused(Refusal("This did not finish, because of an unexpected error."))
            raise error
        if refused:
            refused(error)
        else:
            self._jobs.refused.emit(str(error))


class Chaser:
    """Short work that is asked for faster than it can be done, as while dragging.

    Canceling each request for the next would show nothing until the hand stops. So the one under way is finished and
    shown, and then only the latest of those that came meanwhile.

    Chasers that are `queued` take turns, so that the figures beside the map do not compete with it for the cores.
    """

    def __init__(self, jobs: Jobs, queued: bool = False) -> None:
        self._job = Job(jobs, queued=queued)
        self._waiting: tuple[Callable[[], Any], Callable[[Any], object]] | None = None

    def request(self, work: Callable[[], Value], done: Callable[[Value], object]) -> None:
        self._waiting = work, done
        self._next()

    def cancel(self) -> None:
        self._waiting = None
        self._job.cancel()

    def _next(self) -> None:
        if self._waiting is None or self._job.is_running:
            return
        (work, done), self._waiting = self._waiting, None

        def finish(value: Any) -> None:
            self._next()
            done(value)

        self._job.start(lambda _: work(), finish, lambda _: self._next())
