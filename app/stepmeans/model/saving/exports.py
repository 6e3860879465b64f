"""Files that the window is writing. Every export goes through here, so that none is lost and no input is replaced."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from PySide6.QtCore import QObject

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.write.atomic import writing_together
from stepmeans.library.outputs import Output, write_outputs
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.model.notices import Notices


class Exports(QObject):
    def __init__(self, document: Document, notices: Notices) -> None:
        super().__init__(document)
        self._document, self._notices = document, notices
        self._jobs: dict[Path, Job] = defaultdict(lambda: Job(document.jobs, "Exporting"))
        self._locks: dict[Path, Any] = defaultdict(Lock)
        self._waiting: list[Path] = []
        self.written = 0
        """How many exports have ended well."""
        document.jobs.refused.connect(self._forget_waiting)

    @property
    def unfinished(self) -> list[Path]:
        """The files that are being written, or that wait for their fit."""
        return [*self._waiting, *(path for path, job in self._jobs.items() if job.is_running)]

    @property
    def inputs(self) -> list[Path]:
        return self._document.sources.paths(self._document.recipe) if self._document.sources else []

    def export(self, output: Output, what: str, key: str | None = None) -> None:
        """Write from the finished Fit of the current settings. `key` stands in for that of the Recipe."""
        (path,) = output.paths

        def start(fit: Fit) -> None:
            self._waiting.remove(path)
            work = self._document.work(fit).under(fit.recipe.but(key=key or fit.recipe.key))
            on_main = partial(_on_main, self._jobs[path.resolve()])
            self.write(path, what, lambda progress: write_outputs(work, [output], progress, partial(on_main, progress)))

        self._waiting.append(path)
        self._document.when_current(start)

    def write(
        self,
        path: Path,
        what: str,
        write: Callable[[Progress], list[str]],
        told: Callable[[str], object] | None = None,
    ) -> None:
        """A later export to the same path cancels this one, and never lands before it. `told` gets the outcome."""
        inputs, lock = self.inputs, self._locks[path.resolve()]

        def work(progress: Progress) -> list[str]:
            with lock, writing_together(inputs):
                notes = write(progress)
                progress.check()
            return notes

        def done(notes: list[str]) -> None:
            self.written += 1
            news = f"Exported {what} to {path.name}."
            if told:
                told(" ".join([news, *notes]))
            else:
                self._notices.say(news)
                self._notices.warn(" ".join(notes))

        def refused(refusal: Refusal) -> None:
            (told or self._notices.warn)(str(refusal))

        self._jobs[path.resolve()].start(work, done, refused)

    def _forget_waiting(self) -> None:
        if not self._document.is_awaited:
            self._waiting.clear()


def _on_main(job: Job, progress: Progress, call: Callable[[], Any]) -> Any:
    """From within the job's work. A canceled job's call is never made, so the wait listens for that."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    job.publish(progress, run)
    while not wait([future], timeout=0.05).done:
        progress.check()
    return future.result()
