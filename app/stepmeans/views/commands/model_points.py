"""What the user can ask of model points, from the tab or from the menus."""

from functools import partial

from stepmeans.data.inputs import Input
from stepmeans.data.table import Table
from stepmeans.library.outputs import PointOutput
from stepmeans.model.document import Document
from stepmeans.model.saving.exports import Exports
from stepmeans.views.commands.other_files import OtherFiles
from stepmeans.views.dialogs.model_points import PointSettingsDialog
from stepmeans.views.dialogs.point_export import PointExportDialog
from stepmeans.views.widgets.actions import Actions


class PointActions:
    def __init__(self, document: Document, others: OtherFiles, exports: Exports, actions: Actions) -> None:
        self._document, self._others, self._exports = document, others, exports
        self._show_tab = partial(actions.show_tab, "Model points")
        actions.on("pick-points", self._show_tab)
        actions.on("point-settings", self.open_settings)
        actions.on("check-points", lambda: others.choose("Check the model points on a file", self.add_check))
        actions.on("export-points", self._ask_export)
        actions.on("discard-points", lambda: document.change_steps("discarding model points", model_points=None))

    def open_settings(self) -> None:
        self._show_tab()
        PointSettingsDialog(self._others.chooser.window, self._document).open()

    def add_check(self, file: Input, _: Table, replaced: Input | None = None) -> None:
        kept = [file if check == replaced else check for check in self._document.recipe.checks]
        self._set_checks(tuple(dict.fromkeys([*kept, file])), f"the check on {file.name}")
        self._show_tab()

    def read_differently(self, file: Input) -> None:
        self._others.read_differently(file, partial(self.add_check, replaced=file))

    def remove_check(self, file: Input) -> None:
        kept = tuple(check for check in self._document.recipe.checks if check != file)
        self._set_checks(kept, f"removing the check on {file.name}")

    def _set_checks(self, checks: tuple[Input, ...], text: str) -> None:
        if settings := self._document.recipe.model_points:
            self._document.change(text, model_points=settings.but(checks=checks))

    def _ask_export(self) -> None:
        def export(output: PointOutput) -> None:
            self._exports.export(output, "the model points")

        choose = partial(self._others.choose, "Take the model points' rows from")
        PointExportDialog(self._others.chooser, self._document, choose, export).open()
