"""Opening tables: from a file, the clipboard, the sample or a lesson. What is open stays until the new one is good."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtGui import QGuiApplication

from stepmeans.analysis.recipe.columns import carried_over, default_recipe, require_features
from stepmeans.bundled import resource
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.table import Table
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.tables import read_pasted, read_table
from stepmeans.model.examples import lesson_setup, sample_setup
from stepmeans.model.jobs import Job
from stepmeans.model.lessons import Lesson
from stepmeans.views.dialogs.file_names import TABLE_FILTERS

if TYPE_CHECKING:
    from stepmeans.views.shell.workbench import Workbench

_UNCHOSEN = ImportChoices()


class Opening(QObject):
    opened = Signal(Path)
    """A table that the user chose."""
    lesson_opened = Signal(str)

    def __init__(self, workbench: "Workbench") -> None:
        super().__init__(workbench)
        self._workbench, self._document = workbench, workbench.document
        self.job = Job(workbench.jobs, "Opening")
        """For whatever replaces the open work, so that only the latest request does."""
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        self.folder = documents if documents.is_dir() else Path.home()

    def choose(self) -> None:
        projects = "".join(f" *{suffix}" for suffix in self._workbench.openers)
        filters = TABLE_FILTERS.replace("Tables (", "Tables and projects (").replace(")", f"{projects})", 1)
        self._workbench.ask_path("Open", filters, self._workbench.open_path)

    def open_table(self, source: Path | str, choices: ImportChoices = _UNCHOSEN, keep_settings: bool = False) -> None:
        """A string is pasted text."""

        def show(table: Table) -> None:
            recipe = carried_over(self._document.recipe, table) if keep_settings else default_recipe(table)
            try:
                if choices is _UNCHOSEN:
                    require_features(table, recipe, "File > Open with options")
            except Refusal as refusal:
                self._workbench.warn(str(refusal))
                return
            before, names = self._document.table, recipe.notes.cluster_names
            same_rows = bool(names) and before is not None and before.row_count == table.row_count
            naming = self._document.naming if same_rows else None
            self._document.open(table, recipe if same_rows else recipe.with_notes(cluster_names=()), naming=naming)
            if any(names) and not same_rows:
                self._workbench.say("The table now has other rows, so the clusters' names came off.")
            if isinstance(source, Path):
                self.folder = source.resolve().parent
                self.opened.emit(source)

        self.read(self.job, source, choices, show)

    def read(self, job: Job, source: Path | str, choices: ImportChoices, done: Callable[[Table], object]) -> None:
        """Read in the background, and ask if the file is ambiguous."""

        def work(progress: Progress) -> Table:
            if isinstance(source, Path):
                return read_table(source, choices, progress)
            return read_pasted(source, choices, progress)

        def refused(refusal: Refusal) -> None:
            if isinstance(refusal, Ambiguous):
                self.ask_how(source, choices, lambda chosen: self.read(job, source, chosen, done), refusal)
            else:
                self._workbench.warn(str(refusal))

        job.start(work, done, refused)

    def ask_how(
        self,
        source: Path | str,
        choices: ImportChoices,
        chosen: Callable[[ImportChoices], object],
        question: Ambiguous | None = None,
    ) -> None:
        from stepmeans.views.dialogs.importing import ImportDialog

        dialog = ImportDialog(self._workbench.window, self._workbench.jobs, source, choices, question)
        dialog.accepted.connect(lambda: chosen(dialog.choices))
        dialog.open()

    def choose_with_options(self) -> None:
        def ask(path: Path) -> None:
            if self._workbench.may_discard():
                self.ask_how(path, _UNCHOSEN, lambda choices: self.open_table(path, choices))

        self._workbench.ask_path("Open with options", TABLE_FILTERS, ask)

    def read_again(self) -> None:
        if (table := self._document.table) and (source := table.path or table.pasted):
            self.ask_how(source, table.choices, lambda choices: self.open_table(source, choices, keep_settings=True))

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        if not text.strip():
            self._workbench.warn("The clipboard holds no cells. Copy a range in your spreadsheet, titles included.")
        elif self._workbench.may_discard():
            self.open_table(text)

    def open_sample(self) -> None:
        if self._workbench.may_discard():
            path = resource("samples/synthetic_motor.csv")
            self.job.start(lambda progress: sample_setup(path, progress), lambda setup: self._document.open(*setup))

    def open_lesson(self, lesson: Lesson) -> None:
        def show(setup: tuple) -> None:
            self._document.open(*setup)
            self._document.select(lesson.selected)
            self._workbench.playback.begin_at_first_step()
            self.lesson_opened.emit(lesson.text)

        if self._workbench.may_discard():
            self.job.start(lambda _: lesson_setup(lesson), show)
