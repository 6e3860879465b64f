"""Opening tables: from a file, the clipboard, the sample or a lesson. What is open stays until the new one is good."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from stepmeans.analysis.recipe.defaults import default_recipe, require_features
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.table import Table
from stepmeans.files.project.project import Work
from stepmeans.files.project.reusing import reread_work
from stepmeans.files.project.sources import AmbiguousInput, Sources
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.tables import read_pasted, read_table
from stepmeans.model.document import Document
from stepmeans.model.examples.lessons import LESSONS, Lesson
from stepmeans.model.examples.samples import SAMPLES, Sample
from stepmeans.model.examples.setup import lesson_setup, sample_setup
from stepmeans.model.jobs import Job
from stepmeans.model.notices import Notices
from stepmeans.model.saving.project_file import ProjectFile
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.file_names import TABLE_FILTERS

_UNCHOSEN = ImportChoices()


class Opening(QObject):
    lesson_opened = Signal(object)
    sample_opened = Signal(str)
    """With the tab on which its job begins."""
    was_read_again = Signal()

    def __init__(
        self,
        document: Document,
        project: ProjectFile,
        notices: Notices,
        files: FileChooser,
        may_discard: Callable[[], bool],
    ) -> None:
        super().__init__(document)
        self._document, self._project, self._notices, self._files = document, project, notices, files
        self._ask_about_unsaved, self._given_up = may_discard, project.state
        self.job = Job(document.jobs, "Opening")
        """For whatever replaces the open work, so that only the latest request does."""

    def connect_to(self, actions: Actions) -> None:
        actions.on("open-with-options", self.choose_with_options)
        actions.on("read-again", self.read_again)
        for sample in SAMPLES:
            actions.menus["samples"].addAction(sample.job, partial(self.open_sample, sample))
        self.was_read_again.connect(lambda: actions.show_tab("Data"))
        actions.on("paste", self.paste)

    def may_discard(self) -> bool:
        """Ask about unsaved work before the new is read. `show` asks again if there were edits meanwhile."""
        if agreed := self._ask_about_unsaved():
            self._given_up = self._project.state
        return agreed

    def show(self, work: Work) -> bool:
        """Replace the open work, and return whether the user let that happen."""
        if agreed := self._project.state == self._given_up or self.may_discard():
            self._document.open(work)
            self._given_up = None
        return agreed

    def open_table(self, source: Path | str, choices: ImportChoices = _UNCHOSEN) -> None:
        """A string is pasted text."""

        def read(choices: ImportChoices, progress: Progress) -> Work:
            recipe = default_recipe(table := _read(source, choices, progress))
            if choices is _UNCHOSEN:
                require_features(table, recipe, "File > Open with options")
            return Work(Sources(table), recipe)

        def show(work: Work) -> None:
            if self.show(work) and isinstance(source, Path):
                self._files.folder = source.resolve().parent
                self._project.used.emit(source)

        self.read(self.job, source, choices, read, show)

    def read_with(self, choices: ImportChoices) -> None:
        """Read the open table another way, and keep the settings."""
        document, project, table = self._document, self._project, self._document.table
        if table is None or not (source := table.path or table.pasted):
            return self._notices.warn("This table came from a DataFrame, so it cannot be read again.")
        recipe = document.recipe

        def show(work: Work) -> None:
            if document.recipe != recipe:  # Something was edited meanwhile.
                return self.read_with(choices)
            path, is_seen = project.path, not project.was_changed_elsewhere
            document.open(work, document.naming)
            project.adopt(path, is_saved=False, is_seen=is_seen)
            self.was_read_again.emit()
            if any(recipe.cluster_names) and work.sources.table.row_count != table.as_read.row_count:
                self._notices.say("The table now has other rows, so the clusters' names came off.")

        self.read(
            self.job,
            source,
            choices,
            lambda chosen, progress: reread_work(_read(source, chosen, progress), recipe, progress),
            show,
        )

    def read(
        self,
        job: Job,
        source: Path | str,
        choices: ImportChoices,
        read: Callable[[ImportChoices, Progress], Any],
        done: Callable[[Any], object],
        refused: Callable[[str], object] | None = None,
    ) -> None:
        """Read in the background, and ask if the file is ambiguous."""

        def ask(refusal: Refusal) -> None:
            if isinstance(refusal, Ambiguous) and not isinstance(refusal, AmbiguousInput):
                self.ask_how(
                    source, choices, lambda chosen: self.read(job, source, chosen, read, done, refused), refusal
                )
            else:
                (refused or self._notices.warn)(str(refusal))

        job.start(lambda progress: read(choices, progress), done, ask)

    def ask_how(
        self,
        source: Path | str,
        choices: ImportChoices,
        chosen: Callable[[ImportChoices], object],
        question: Ambiguous | None = None,
    ) -> None:
        from stepmeans.views.dialogs.importing import ImportDialog

        dialog = ImportDialog(self._files.window, self._document.jobs, source, choices, question)
        dialog.accepted.connect(lambda: chosen(dialog.choices))
        dialog.open()

    def choose_with_options(self) -> None:
        def ask(path: Path) -> None:
            if self.may_discard():
                self.ask_how(path, _UNCHOSEN, lambda choices: self.open_table(path, choices))

        self._files.ask("Open with options", TABLE_FILTERS, ask)

    def read_again(self) -> None:
        if (table := self._document.table) and (source := table.path or table.pasted):
            self.ask_how(source, table.choices, self.read_with)

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        if not text.strip():
            self._notices.warn("The clipboard holds no cells. Copy a range in your spreadsheet, titles included.")
        elif self.may_discard():
            self.open_table(text)

    def open_sample(self, sample: Sample = SAMPLES[0]) -> None:
        def show(work: Work) -> None:
            if self.show(work):
                self.sample_opened.emit(sample.tab)

        if self.may_discard():
            self.job.start(partial(sample_setup, sample), show)

    def open_lesson(self, lesson: Lesson) -> None:
        def show(work: Work) -> None:
            if self.show(work):
                self._project.is_lesson = lesson in LESSONS
                self._document.select(lesson.selected)
                self.lesson_opened.emit(lesson)

        if self.may_discard():
            self.job.start(lambda _: lesson_setup(lesson), show)


def _read(source: Path | str, choices: ImportChoices, progress: Progress) -> Table:
    return read_table(source, choices, progress) if isinstance(source, Path) else read_pasted(source, choices, progress)
