"""What the user can ask of model points, from the tab or from the menus."""

from collections.abc import Callable
from pathlib import Path

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.recipe import ModelPointSettings
from stepmeans.core.runtime.progress import Progress
from stepmeans.views.dialogs.file_names import TABLE_FILTERS, WRITTEN_TABLES, filters, named_after
from stepmeans.views.shell.workbench import Workbench

_FORMATS = filters(*WRITTEN_TABLES)


class PointActions:
    """Made at start-up, so the analysis behind each action is imported only when it is asked for."""

    def __init__(self, workbench: Workbench, show_tab: Callable[[], object]) -> None:
        self._workbench, self._document, self._show_tab = workbench, workbench.document, show_tab
        add = workbench.add_action
        add("Run/tasks", "Pick m&odel points…", show_tab, needs="table")
        self._while_on = [
            add("Run/tasks", "Model point settings…", self.open_settings, needs=""),
            add("Run/tasks", "Check model points on a file…", self.ask_check, needs=""),
            add("Run/tasks", "Discard model points", lambda: self.edit(None, "discarding model points"), needs=""),
        ]
        self.exports = [
            add("File/export", "Export model points…", self._ask_points, needs=""),
            add("File/export", "Export model points with another file's columns…", self._ask_source, needs=""),
            add("File/export", "Export each policy's model point…", self._ask_map, needs=""),
        ]
        self._document.recipe_changed.connect(self._enable)
        self._enable()

    @property
    def settings(self) -> ModelPointSettings | None:
        return self._document.recipe.notes.model_points

    def edit(self, settings: ModelPointSettings | None, text: str) -> None:
        self._document.edit(self._document.recipe.with_notes(model_points=settings), text)

    def open_settings(self) -> None:
        from stepmeans.views.dialogs.model_points import SettingsDialog

        self._show_tab()
        SettingsDialog(self._workbench.window, self._document).open()

    def ask_check(self) -> None:
        self._workbench.ask_path("Check the model points on a file", TABLE_FILTERS, self.add_check)

    def add_check(self, path: Path) -> None:
        if settings := self.settings:
            self._show_tab()
            checks = tuple(dict.fromkeys((*settings.checks, str(path.absolute()))))
            self.edit(settings.but(checks=checks), f"the check on {path.name}")

    def remove_check(self, path: str) -> None:
        if settings := self.settings:
            checks = tuple(check for check in settings.checks if check != path)
            self.edit(settings.but(checks=checks), f"removing the check on {Path(path).name}")

    def _enable(self) -> None:
        for action in self._while_on + self.exports:
            action.setEnabled(self.settings is not None)
            action.setVisible(self.settings is not None)  # Six dead entries would crowd everyone else's menus.

    def _ask_source(self) -> None:
        self._workbench.ask_path("Take the model points' rows from", TABLE_FILTERS, self._ask_points)

    def _ask_points(self, source: Path | None = None) -> None:
        name = self._suggested("model points", source)
        self._workbench.ask_path("Export model points", _FORMATS, lambda path: self._export(path, False, source), name)

    def _ask_map(self) -> None:
        title, name = "Export each policy's model point", self._suggested("model point of each policy")
        self._workbench.ask_path(title, _FORMATS, lambda path: self._export(path, True), name)

    def _suggested(self, what: str, source: Path | None = None) -> str:
        table = source or self._document.table
        return named_after(table.name if table else "portfolio", f" {what}.csv")

    def _export(self, path: Path, as_map: bool, source: Path | None = None) -> None:
        def write(fit: Fit, progress: Progress) -> list[str]:
            from stepmeans.analysis.model_points.saved import model_points
            from stepmeans.analysis.recipe.columns import key_of
            from stepmeans.files.export.model_points import export_map, export_points

            points, key = model_points(fit, progress), key_of(fit.table, fit.recipe)
            if as_map:
                return export_map(points, key, path, progress=progress)
            return export_points(points, key, path, source=source, progress=progress)

        self._workbench.export(path, write, lambda _: "each policy's model point" if as_map else "the model points")
