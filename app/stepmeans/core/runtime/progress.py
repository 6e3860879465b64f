"""How long work says where it is, and learns that it should stop."""

from collections.abc import Callable
from threading import Event

from stepmeans.core.errors import Canceled

Listener = Callable[[str, float | None], None]


class Progress:
    """Passed down into long work, which calls `report` or `check` at least ten times a second, from any thread."""

    def __init__(self, listener: Listener | None = None, stop: Event | None = None) -> None:
        self._listener = listener
        self._stop = stop or Event()

    def cancel(self) -> None:
        self._stop.set()

    def check(self) -> None:
        if self._stop.is_set():
            raise Canceled

    def report(self, stage: str, fraction: float | None = None) -> None:
        """Name the current stage, with the share of it that is done where that is known."""
        self.check()
        if self._listener:
            self._listener(stage, fraction)

    def muted(self) -> "Progress":
        """For inner work that should stop with this one but whose own stages would only be noise."""
        return Progress(stop=self._stop)


QUIET = Progress()
