"""Starts that are given: centroids typed or loaded, and a grouping column."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox

from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.recipe.recipe import Start
from stepmeans.core.errors import Refusal
from stepmeans.files.export.centroids import read_centroids
from stepmeans.model.grid import Series
from stepmeans.model.jobs import Job
from stepmeans.views.dialogs.file_names import TABLE_FILTERS
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import Choice, button, read_number
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.table_view import TableView


class GroupingDialog(FormDialog):
    def __init__(self, workbench: Workbench) -> None:
        about = (
            "The run begins with an update step. The column's values, in sorted order, become clusters 1, 2 and so on."
        )
        super().__init__(workbench.window, "Start from a grouping", about, "Start")
        self._workbench = workbench
        table = workbench.document.table
        self.column = Choice("Column", [(name, name) for name in table.names] if table else [])
        self.column.set_value(workbench.document.recipe.start.column or (table and table.names[-1]))
        self.form.addRow("&Column", self.column)

    def apply(self) -> None:
        recipe, name = self._workbench.document.recipe, self.column.value
        recipe = recipe.with_k(recipe.k).but(start=Start("grouping", column=name), thorough=False, order_by=None)
        self._workbench.placement.start_with(recipe.with_feature(name, enabled=False), "the start")


class CentroidsDialog(FormDialog):
    def __init__(self, workbench: Workbench, frame: Frame) -> None:
        about = "In the data's own units. They begin as the centroids on the map; type over any of them."
        super().__init__(workbench.window, "Starting centroids", about, "Start")
        self._workbench, space = workbench, frame.fit.space
        self._loading = Job(workbench.jobs, "Reading the centroids")
        self.table = TableView("Starting centroids")
        self.form.addRow(self.table)
        self.buttons.addButton(button("Load from a file…", self._choose_file), QDialogButtonBox.ButtonRole.ResetRole)
        self.finished.connect(self._loading.cancel)
        self.resize(620, 340)
        self._show(dict(zip(space.coordinate_names, space.to_data_units(frame.centroids).T.tolist(), strict=True)))

    def apply(self) -> None:
        self.ok.setFocus()  # Commits a cell that is still being typed.
        if self.problem.isVisible() and self._mistyped:
            raise Refusal(self.problem.message.text())
        recipe = self._workbench.document.recipe.with_centroids({n: tuple(v) for n, v in self._values.items()})
        self._workbench.placement.start_with(recipe, "the starting centroids")

    def load(self, path: Path) -> None:
        table, recipe = self._workbench.document.table, self._workbench.document.recipe
        if table:
            read = partial(read_centroids, path, table, recipe)
            self._loading.start(lambda _: read(), self._show, lambda refusal: self.problem.say(str(refusal)))

    def _choose_file(self) -> None:
        self._workbench.ask_path("Load centroids", TABLE_FILTERS, self.load, parent=self)

    def _show(self, values: dict) -> None:
        self._values, self._mistyped = {name: list(column) for name, column in values.items()}, False
        self.problem.say("")
        clusters = range(len(next(iter(values.values()))))
        series = [
            Series(name, column, "{:.8g}".format, rename=partial(self._type, name))
            for name, column in self._values.items()
        ]
        self.table.show_series([Series("Cluster", [str(c + 1) for c in clusters], swatches=clusters), *series])

    def _type(self, name: str, cluster: int, text: str) -> None:
        try:
            self._values[name][cluster] = read_number(text)
        except Refusal as refusal:
            self._mistyped = True
            self.problem.say(str(refusal))
        else:
            self._show(self._values)
