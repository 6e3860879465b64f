"""Opening a project, also where its data has moved or changed. What is open stays until the new work is good."""

from collections.abc import Callable, Mapping
from pathlib import Path

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.table import Table
from stepmeans.files.project.file_format import Project
from stepmeans.files.project.project import DataChanged, DataMissing, Work, open_project, project_rule, read_project
from stepmeans.files.project.reusing import Relocation, apply_to, reused_recipe
from stepmeans.files.project.sources import Sources, file_stamp
from stepmeans.files.write.atomic import PROJECT_SUFFIX
from stepmeans.model.notices import Notices
from stepmeans.model.saving.project_file import ProjectFile
from stepmeans.plots.maps.new_rows_map import Placed, place_rows
from stepmeans.views.commands.opening import Opening
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.dialogs.question import Question
from stepmeans.views.widgets.file_names import TABLE_FILTERS

LOCATE, APPLY, REFIT = "Locate the file…", "Apply the saved fit", "Refit"


class ProjectOpening:
    def __init__(
        self,
        opening: Opening,
        project: ProjectFile,
        notices: Notices,
        files: FileChooser,
        show_applied: Callable[[Placed], object],
    ) -> None:
        self._opening, self._project, self._notices, self._files = opening, project, notices, files
        self._show_applied = show_applied

    def choose(self) -> None:
        filters = TABLE_FILTERS.replace("Tables (", "Tables and projects (").replace(")", f" *{PROJECT_SUFFIX})", 1)
        self._files.ask("Open", filters, self.open_path)

    def open_path(self, path: Path) -> None:
        """Open a table or a project."""
        if self._opening.may_discard():
            (self.open if path.suffix.lower() == PROJECT_SUFFIX else self._opening.open_table)(path)

    def open(self, path: Path, recovered: Callable[[], object] | None = None) -> None:
        """With `recovered`, the file is a copy of unsaved work, and that is called once the work is open."""

        def load(project: Project) -> None:
            def opened(is_same: bool, is_whole: bool) -> None:
                # With no path, Save cannot replace the old fit unasked.
                own = (
                    None
                    if not is_same
                    else (project.copy_of and Path(project.copy_of))
                    if recovered
                    else path.absolute()
                )
                is_seen = not (recovered and own) or (file_stamp(own) or ()) < (file_stamp(path) or ())
                self._project.adopt(own or None, is_saved=is_whole and not recovered, is_seen=is_seen)
                if recovered:
                    recovered()
                else:
                    self._files.folder = path.absolute().parent
                    self._project.used.emit(path)

            self._load(project, None, opened)

        self._opening.job.start(lambda _: read_project(path), load)

    def _load(self, project: Project, data: Path | None, opened: Callable[[bool, bool], object]) -> None:
        def locate() -> None:
            self._files.ask(
                f"Locate {project.data.name}", TABLE_FILTERS, lambda found: self._load(project, found, opened)
            )

        def refused(refusal: Refusal) -> None:
            if isinstance(refusal, DataMissing):
                where = (
                    f"The project expects it at {project.data.path}."
                    if project.data.path
                    else "It was fitted in Python."
                )
                detail = f"{where} You can also choose another file to label."
                self._ask("Data not found", f"{project.data.name} is not where it was.", detail, {LOCATE: locate})
            elif isinstance(refusal, DataChanged):
                self._ask_about_change(project, refusal.table, str(refusal), opened)
            else:
                self._notices.warn(f"The project was not opened. {refusal}")

        def show(work: Work) -> None:
            if self._opening.show(work):
                opened(True, data is None)  # A new place for the data is unsaved.

        self._opening.job.start(lambda progress: open_project(project, progress, data), show, refused)

    def _ask_about_change(
        self, project: Project, table: Table, news: str, opened: Callable[[bool, bool], object]
    ) -> None:
        def settings(progress: Progress) -> Work:
            return Work(sources := Sources(table), reused_recipe(project, sources, progress)[0])

        def labels(progress: Progress) -> Placed:
            sources = Sources(table)
            files = Relocation(project.data, project.inputs, sources, progress)
            return place_rows(apply_to(project_rule(project), sources, files, progress))

        recipe, job = project.analysis.recipe, self._opening.job
        unnamed = ", but without the names" if any(recipe.cluster_names) and not recipe.start.is_given else ""
        detail = f"Refit finds new clusters with the saved settings{unnamed}. The saved project stays as it is."
        answers = {REFIT: lambda: job.start(settings, lambda work: self._opening.show(work) and opened(False, False))}
        if project.analysis.fit:
            detail = f"The saved fit labels these rows with the clusters as they were. {detail}"
            answers = {APPLY: lambda: job.start(labels, self._show_applied), **answers}
        self._ask("The data has changed", news, detail, answers)

    def _ask(self, title: str, headline: str, detail: str, answers: Mapping[str, Callable[[], object]]) -> None:
        question = Question(self._files.window, title, headline, detail, list(answers))
        question.accepted.connect(lambda: answers[question.answer]())
        question.open()
