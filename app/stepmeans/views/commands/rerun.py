"""Running the open project's settings on newer files, as for next quarter."""

from pathlib import Path

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.saved_fit import saved_fit
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.inputs import Input
from stepmeans.files.project.file_format import Analysis, Project
from stepmeans.files.project.project import Work, read_for
from stepmeans.files.project.reusing import reused_recipe
from stepmeans.files.project.sources import Sources
from stepmeans.model.document import Document
from stepmeans.model.notices import Notices
from stepmeans.views.commands.opening import Opening
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.file_names import TABLE_FILTERS


class Rerun:
    def __init__(
        self, document: Document, opening: Opening, notices: Notices, files: FileChooser, actions: Actions
    ) -> None:
        self._document, self._opening, self._notices, self._files = document, opening, notices, files
        self._actions = actions
        actions.on("rerun", lambda: document.when_current(self._choose))

    def _choose(self, fit: Fit) -> None:
        if self._opening.may_discard():
            title = f"Choose the new {fit.table.name}. The other files are taken from beside it"
            self._files.ask(title, TABLE_FILTERS, lambda path: self._run(fit, path))

    def _run(self, fit: Fit, path: Path) -> None:
        old = self._document.work(fit).sources

        def read(choices: ImportChoices, progress: Progress) -> tuple[Work, list[str]]:
            project = Project(Input.of(old.table), Analysis(fit.recipe, saved_fit(fit)), inputs=old.as_read(fit.recipe))
            sources = Sources(read_for(project, path, choices, progress))
            sources.protected |= set(old.paths(fit.recipe))
            recipe, notes = reused_recipe(project, sources, progress)
            return Work(sources, recipe), notes

        def show(found: tuple[Work, list[str]]) -> None:
            work, notes = found
            if self._opening.show(work):
                self._files.folder = path.absolute().parent
                if work.recipe.model_points:
                    self._actions.show_tab("Model points")
                self._notices.warn(" ".join(notes))

        self._opening.read(self._opening.job, path, ImportChoices(), read, show)
