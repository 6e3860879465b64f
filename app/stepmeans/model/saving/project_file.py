"""Which project file the Document belongs to, whether it has unsaved changes, and saving it. Main thread only."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock

from PySide6.QtCore import QObject, Signal

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.project.project import Work, save_project
from stepmeans.files.project.sources import file_stamp
from stepmeans.library.study import fit_recipe
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.model.notices import Notices


class ProjectFile(QObject):
    changed = Signal()
    """The work, or what is saved of it."""
    used = Signal(Path)
    """A project or a table was saved or opened."""

    def __init__(self, document: Document, notices: Notices) -> None:
        super().__init__(document)
        self._document, self._notices = document, notices
        self.path: Path | None = None
        self.is_lesson = False
        """A lesson asks for changes, and nobody wants to be asked to save those."""
        self._paths: list[Path] = []
        """The file that is being saved, and any that wait for their turn."""
        self.job = Job(document.jobs, "Saving", self._paths.clear)
        self._saved: object = None
        self._seen: tuple[Path, object] | None = None
        """The project's file as this window last saw it."""
        self._writing = Lock()
        document.table_changed.connect(self._start_afresh)
        for signal in document.recipe_changed, document.baseline_changed, document.scoring_changed:
            signal.connect(self.changed)

    @property
    def state(self) -> object:
        """All that a project holds besides the data. It is equal only while nothing has been edited."""
        document = self._document
        return (document.recipe, *_extras(document)) if document.sources else None

    @property
    def is_modified(self) -> bool:
        return self.state != self._saved

    @property
    def was_changed_elsewhere(self) -> bool:
        if self.path is None or self.job.is_running or not (stamp := file_stamp(self.path)):
            return False
        return self._seen != (self.path, stamp)

    def adopt(self, path: Path | None, is_saved: bool, is_seen: bool = True) -> None:
        """The work that was just opened came from this project, whole or not."""
        self.path, self._saved = path, self.state if is_saved else None
        self._seen = (path, file_stamp(path)) if path and is_seen else None
        self.changed.emit()

    def write(self, path: Path) -> None:
        """A running save to the same path is outdated by this one. One to another path is finished first."""
        waits = self.job.is_running and self._paths != [path]
        self._paths[:] = [*self._paths, path] if waits else [path]
        if not waits:
            self._start(path)

    def _start(self, path: Path) -> None:
        document = self._document
        work = document.work(document.fit if document.is_current else None)
        recipe, naming, is_hopeless = document.recipe, document.naming, bool(document.problem)
        extras = _extras(document)

        def save(progress: Progress) -> Work:
            saved = work
            if work.fit is None and not is_hopeless:
                with suppress(Refusal):  # Settings that give no fit are still worth keeping.
                    fit = fit_recipe(work.sources, recipe, progress)
                    fit = naming.onto(fit) if naming else fit
                    saved = replace(work, recipe=fit.recipe, fit=fit)
            with self._writing:  # An earlier save that is still being written must not land after this one.
                save_project(path, saved if saved.fit else replace(saved, recipe=recipe), progress)
                self._seen = path, file_stamp(path)
            return saved

        def ended() -> None:
            del self._paths[0]
            if self._paths:
                self._start(self._paths[0])

        def done(saved: Work) -> None:
            if document.sources is work.sources:
                self.path, self.is_lesson = path, False
                self._saved = (saved.recipe if saved.fit else recipe, *extras)
                self.changed.emit()
            self.used.emit(path)
            self._notices.say(f"Saved {path.name}{'' if saved.fit else ', with settings that have no fit yet'}.")
            ended()

        def refused(refusal: Refusal) -> None:
            self._notices.warn(f"The project was not saved. {refusal}")
            ended()

        self.job.start(save, done, refused)

    def _start_afresh(self) -> None:
        self.is_lesson = False
        self.adopt(None, is_saved=True)


def _extras(document: Document) -> tuple[object, object]:
    return document.baseline, document.scoring if document.is_scoring_asked else None
