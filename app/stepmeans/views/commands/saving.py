"""Saving the project, the modified mark, and the question before unsaved work is lost."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock

from PySide6.QtCore import QEventLoop, QObject, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QProgressDialog

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.jobs import Job
from stepmeans.views.dialogs.file_names import file_stamp, filters, named_after
from stepmeans.views.dialogs.question import Question
from stepmeans.views.shell.workbench import Workbench

SUFFIX = ".stepmeans"
SAVE, DISCARD, SAVE_AS, REPLACE = "Save", "Don't save", "Save as…", "Replace it"


class Saving(QObject):
    changed = Signal()
    """The work, or what is saved of it."""
    used = Signal(Path)
    """A project was saved or opened."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench, self._document = workbench, workbench.document
        self.path: Path | None = None
        self._saved: tuple[Recipe, Fit | None] | None = None
        """The Recipe and the baseline that could be had again if the window closed now."""
        self._written: tuple[Path, object] | None = None
        """The project's file as this window last saw it."""
        self._source: tuple[Path | None, str | None] | None = None
        self._let_go = False
        """Whether the user has just agreed to part with this work."""
        self._is_lesson = False
        """A lesson asks for changes, and nobody wants to be asked to save those."""
        self._job, self._writing = Job(workbench.jobs, "Saving"), Lock()
        workbench.add_action("File/save", "&Save", self.save, QKeySequence.StandardKey.Save, "save", "table")
        workbench.add_action("File/save", "Save &as…", self.ask_path, "Ctrl+Shift+S", needs="table")
        workbench.guards.append(self._may_discard)
        workbench.actions["Read this table differently"].triggered.connect(self._show_state)
        workbench.opening.lesson_opened.connect(self._mark_lesson)
        self._document.table_changed.connect(self._start_afresh)
        self._document.recipe_changed.connect(self._show_state)
        self._document.baseline_changed.connect(self._show_state)

    @property
    def is_modified(self) -> bool:
        document = self._document
        return document.table is not None and self._saved != (document.recipe, document.baseline)

    def adopt(self, path: Path | None, is_saved: bool) -> None:
        """The work that was just opened came from this project, whole or not."""
        if path != self.path or is_saved:
            self._written = (path, file_stamp(path)) if path else None
        self.path, self._saved = path, (self._document.recipe, self._document.baseline) if is_saved else None
        self._show_state()

    def save(self) -> None:
        self._find_place(self.write)

    def ask_path(self, chosen: Callable[[Path], object] | None = None) -> QFileDialog:
        table = self._document.table
        name = str(self.path or named_after(table.name if table else "project", SUFFIX))
        use = chosen or self.write
        # "Motor v1.2" has an ending of its own, so the dialog adds none.
        return self._workbench.ask_path("Save the project", filters(SUFFIX), lambda path: use(_with_suffix(path)), name)

    def write(self, path: Path, ended: Callable[[], object] = lambda: None) -> None:
        document = self._document
        table, recipe, baseline = document.table, document.recipe, document.baseline
        assert table
        known, hopeless = document.fit if document.is_current else None, bool(document.problem)
        naming = document.naming

        def work(progress: Progress) -> Fit | None:
            from stepmeans.files.project.project import Work, save_project

            fit = known
            if fit is None and not hopeless:
                with suppress(Refusal):  # Settings that give no fit are still worth keeping.
                    fit = make_fit(table, recipe, progress)
                    fit = naming.onto(fit) if naming else fit
            with self._writing:  # An earlier save that is still being written must not land after this one.
                save_project(path, Work(table, fit.recipe if fit else recipe, fit, baseline), progress)
                self._written = path, file_stamp(path)
            return fit

        def done(fit: Fit | None) -> None:
            if document.table is table:
                self.path, self._saved, self._is_lesson = path, (fit.recipe if fit else recipe, baseline), False
                self._show_state()
            self.used.emit(path)
            self._workbench.say(f"Saved {path.name}{'' if fit else ', with settings that have no fit yet'}.")
            ended()

        def refused(refusal: Refusal) -> None:
            self._workbench.warn(f"The project was not saved. {refusal}")
            ended()

        self._job.start(work, done, refused)

    def _find_place(self, chosen: Callable[[Path], object]) -> QFileDialog | None:
        """The project's own file, unless that would replace someone else's save unasked."""
        if self.path is None:
            return self.ask_path(chosen)
        answer = REPLACE
        if not self._job.is_running and (stamp := file_stamp(self.path)) and self._written != (self.path, stamp):
            headline = f"{self.path.name} has changed since this window opened or saved it."
            detail = "Another window or a colleague may have saved it. Replacing it loses their changes."
            question = Question(self._workbench.window, "The project has changed", headline, detail, [SAVE_AS, REPLACE])
            question.exec()
            answer = question.answer
        if answer == REPLACE:
            chosen(self.path)
        return self.ask_path(chosen) if answer == SAVE_AS else None

    def _may_discard(self) -> bool:
        self._let_go = not self.is_modified or self._is_lesson or self._ask_to_save()
        return self._let_go

    def _ask_to_save(self) -> bool:
        table, window = self._document.table, self._workbench.window
        headline = (
            f"Save the changes to {self.path.name}?" if self.path else f"Save your work on {table and table.name}?"
        )
        question = Question(window, "Unsaved work", headline, "The settings are lost otherwise.", [SAVE, DISCARD])
        question.exec()
        if question.answer != SAVE:
            return question.answer == DISCARD
        paths: list[Path] = []
        if dialog := self._find_place(paths.append):
            choosing = QEventLoop()
            dialog.finished.connect(choosing.quit, Qt.ConnectionType.QueuedConnection)
            choosing.exec()
        if paths:
            waiting = QProgressDialog("Saving the project…", "Cancel", 0, 0, window)
            waiting.setWindowTitle("Stepmeans")
            self.write(paths[0], waiting.accept)
            waiting.exec()
            self._job.cancel()
            waiting.deleteLater()
        return not self.is_modified

    def _mark_lesson(self) -> None:
        self._is_lesson = True

    def _start_afresh(self) -> None:
        """Unless the same table was only read another way, with its settings kept."""
        table, before = self._document.table, self._source
        self._source = (table.path, table.pasted) if table else None
        self._is_lesson = False
        if self._source == before and not self._let_go:
            self.adopt(self.path, is_saved=False)
        else:
            self.adopt(None, is_saved=True)

    def _show_state(self) -> None:
        self._let_go = False
        window, table = self._workbench.window, self._document.table
        if table:
            window.setWindowTitle(f"{(self.path or table).name.replace('[*]', '')}[*] – Stepmeans")
        window.setWindowModified(self.is_modified)
        self.changed.emit()


def _with_suffix(path: Path) -> Path:
    """A name that is taken stays as typed, and is refused: nobody was asked about replacing that file."""
    completed = path.with_name(path.name + SUFFIX)
    return path if path.suffix.lower() == SUFFIX or completed.exists() else completed
