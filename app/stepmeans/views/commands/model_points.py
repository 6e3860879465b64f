"""What the user can ask of model points, from the tab or from the menus."""

from collections.abc import Callable
from pathlib import Path

from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.inputs import Input
from stepmeans.files.project.sources import AmbiguousInput
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.views.commands.opening import Opening
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.dialogs.model_points import SettingsDialog
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.file_names import TABLE_FILTERS


class PointActions:
    def __init__(
        self, document: Document, opening: Opening, files: FileChooser, actions: Actions, show_tab: Callable[[], object]
    ) -> None:
        self._document, self._opening, self._files, self._show_tab = document, opening, files, show_tab
        self._reading = Job(document.jobs, "Opening")
        actions.on("pick-points", show_tab)
        actions.on("point-settings", self.open_settings)
        actions.on("check-points", lambda: files.ask("Check the model points on a file", TABLE_FILTERS, self.add_check))
        actions.on("discard-points", lambda: document.change("discarding model points", model_points=None))

    def open_settings(self) -> None:
        self._show_tab()
        SettingsDialog(self._files.window, self._document).open()

    def add_check(self, path: Path, choices: ImportChoices | None = None, replaced: Input | None = None) -> None:
        """A file that can be read in two ways is asked about first."""
        sources = self._document.sources
        assert sources

        def read(choices: ImportChoices, progress: Progress) -> Input:
            try:
                sources.read(file := Input.at(path, choices), progress)
            except AmbiguousInput as doubt:
                raise doubt.doubt from None
            return file

        def add(file: Input) -> None:
            checks = self._document.recipe.checks
            kept = [file if check == replaced else check for check in checks]
            self._set_checks(tuple(dict.fromkeys([*kept, file])), f"the check on {path.name}")

        self._show_tab()
        self._opening.read(self._reading, path, choices or ImportChoices(), read, add)

    def read_differently(self, file: Input) -> None:
        if file.path:
            path = Path(file.path)
            self._opening.ask_how(path, file.choices, lambda choices: self.add_check(path, choices, file))

    def remove_check(self, file: Input) -> None:
        self._set_checks(
            tuple(c for c in self._document.recipe.checks if c != file), f"removing the check on {file.name}"
        )

    def _set_checks(self, checks: tuple[Input, ...], text: str) -> None:
        if settings := self._document.recipe.model_points:
            self._document.change(text, model_points=settings.but(checks=checks))
