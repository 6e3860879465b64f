"""Opening a project, also where its data has moved or changed. What is open stays until the new work is good."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.table import Table
from stepmeans.model.jobs import Job
from stepmeans.views.commands.saving import SUFFIX, Saving
from stepmeans.views.dialogs.file_names import TABLE_FILTERS
from stepmeans.views.dialogs.question import Question
from stepmeans.views.shell.workbench import Workbench

if TYPE_CHECKING:
    from stepmeans.files.project.file_format import Project
    from stepmeans.files.project.project import Work

LOCATE, APPLY, REFIT = "Locate the file…", "Apply the saved fit", "Refit"


class ProjectOpening(QObject):
    def __init__(self, workbench: Workbench, saving: Saving) -> None:
        super().__init__(workbench)
        self._workbench, self._saving = workbench, saving
        workbench.openers[SUFFIX] = self.open

    def open(self, path: Path, recovered: Callable[[], object] | None = None) -> None:
        """With `recovered`, the file is not the user's own project, and that is called once its work is open."""

        def read(_: Progress) -> "Project":
            from stepmeans.files.project.project import read_project

            return read_project(path)

        def opened() -> None:
            if recovered:
                recovered()
            else:
                self._workbench.opening.folder = path.absolute().parent
                self._saving.used.emit(path)

        own = None if recovered else path.absolute()
        self._workbench.opening.job.start(read, lambda project: self._load(project, own, None, opened))

    def _load(self, project: "Project", path: Path | None, data: Path | None, opened: Callable[[], object]) -> None:
        from stepmeans.files.project.project import DataChanged, DataMissing, open_project

        def show(work: "Work") -> None:
            self._workbench.document.open(work.table, work.recipe, work.fit, work.baseline)
            self._saving.adopt(path, is_saved=bool(path) and data is None)  # A new place for the data is unsaved.
            opened()

        def locate() -> None:
            title = f"Locate {project.data.name}"
            self._workbench.ask_path(title, TABLE_FILTERS, lambda found: self._load(project, path, found, opened))

        def refused(refusal: Refusal) -> None:
            if isinstance(refusal, DataMissing):
                headline = f"{project.data.name} is not where it was."
                detail = f"The project expects it at {project.data.path}. You can also choose another file to label."
                self._ask("Data not found", headline, detail, {LOCATE: locate})
            elif isinstance(refusal, DataChanged):
                self._ask_about_change(project, refusal.table, str(refusal), opened)
            else:
                self._workbench.warn(f"The project was not opened. {refusal}")

        self._workbench.opening.job.start(lambda progress: open_project(project, progress, data), show, refused)

    def _ask_about_change(self, project: "Project", table: Table, news: str, opened: Callable[[], object]) -> None:
        def refit() -> None:
            from stepmeans.files.project.project import project_recipe

            try:
                recipe = project_recipe(project, table)
            except Refusal as refusal:
                self._workbench.warn(str(refusal))
                return
            self._workbench.document.open(table, recipe)
            self._saving.adopt(None, is_saved=False)  # With no path, Save cannot replace the old fit unasked.
            opened()

        recipe = project.analysis.recipe
        unnamed = ", but without the names" * (any(recipe.notes.cluster_names) and not recipe.start.is_given)
        detail = f"Refit finds new clusters with the saved settings{unnamed}. The saved project stays as it is."
        answers = {REFIT: refit}
        if project.analysis.fit:
            detail = f"The saved fit labels these rows with the clusters as they were. {detail}"
            answers = {APPLY: lambda: self._apply(project, table), **answers}
        self._ask("The data has changed", news, detail, answers)

    def _apply(self, project: "Project", table: Table) -> None:
        from stepmeans.analysis.fit.applying import apply_rule
        from stepmeans.files.project.project import project_rule
        from stepmeans.plots.new_rows_map import place_rows
        from stepmeans.views.panels.validate.applied_view import AppliedDialog

        Job(self._workbench.jobs, "Labeling").start(
            lambda progress: place_rows(apply_rule(project_rule(project), table, progress)),
            lambda placed: AppliedDialog(self._workbench, placed).open(),
        )

    def _ask(self, title: str, headline: str, detail: str, answers: Mapping[str, Callable[[], object]]) -> None:
        question = Question(self._workbench.window, title, headline, detail, list(answers))
        question.accepted.connect(lambda: answers[question.answer]())
        question.open()
