"""Starts that are given: centroids typed or loaded, and a grouping column."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.recipe.parts import Start
from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.core.errors import Refusal
from stepmeans.files.export.centroids import read_centroids
from stepmeans.model.grid import Editing
from stepmeans.model.jobs import Job
from stepmeans.model.placement import Placement
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.tables.table_view import TableView
from stepmeans.views.widgets.controls import Choice, button, read_number
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.file_names import TABLE_FILTERS


class GroupingDialog(FormDialog):
    def __init__(self, parent: QWidget, placement: Placement) -> None:
        about = (
            "The run begins with an update step. The column's values, in sorted order, become clusters 1, 2 and so on."
        )
        super().__init__(parent, "Start from a grouping", about, "Start")
        self._placement, table = placement, placement.document.table
        self.column = Choice("Column", [(name, name) for name in table.names] if table else [])
        self.column.set_value(placement.document.recipe.start.column or (table and table.names[-1]))
        self.form.addRow("&Column", self.column)

    def apply(self) -> None:
        self._placement.start_with("the start", start=Start("grouping", column=self.column.value))


class CentroidsDialog(FormDialog):
    def __init__(self, files: FileChooser, placement: Placement, frame: Frame) -> None:
        about = "In the data's own units. They begin as the centroids on the map; type over any of them."
        super().__init__(files.window, "Starting centroids", about, "Start")
        self._files, self._placement, space = files, placement, frame.fit.space
        self._loading = Job(placement.document.jobs, "Reading the centroids")
        self.table = TableView("Starting centroids")
        self.table.grid.editing = Editing(range(1, 2**31), self._type)
        self.form.addRow(self.table)
        self.buttons.addButton(button("Load from a file…", self._choose_file), QDialogButtonBox.ButtonRole.ResetRole)
        self.finished.connect(self._loading.cancel)
        self.resize(620, 340)
        self._show(dict(zip(space.coordinate_names, space.to_data_units(frame.centroids).T.tolist(), strict=True)))

    def apply(self) -> None:
        self.ok.setFocus()  # Commits a cell that is still being typed.
        if self.problem.isVisible() and self._mistyped:
            raise Refusal(self.problem.message.text())
        start = Start("centroids", {name: tuple(values) for name, values in self._values.items()})
        self._placement.start_with("the starting centroids", start=start)

    def load(self, path: Path) -> None:
        table, recipe = self._placement.document.table, self._placement.document.recipe
        if table:
            read = partial(read_centroids, path, table, recipe)
            self._loading.start(lambda _: read(), self._show, lambda refusal: self.problem.say(str(refusal)))

    def _choose_file(self) -> None:
        self._files.ask("Load centroids", TABLE_FILTERS, self.load, parent=self)

    def _show(self, values: dict) -> None:
        self._values, self._mistyped = {name: list(column) for name, column in values.items()}, False
        self.problem.say("")
        clusters = range(len(next(iter(values.values()))))
        series = [ResultColumn(name, column, "{:.8g}".format) for name, column in self._values.items()]
        self.table.show_columns([ResultColumn("Cluster", [str(c + 1) for c in clusters], swatches=clusters), *series])

    def _type(self, cluster: int, place: int, text: str) -> None:
        try:
            list(self._values.values())[place - 1][cluster] = read_number(text)
        except Refusal as refusal:
            self._mistyped = True
            self.problem.say(str(refusal))
        else:
            self._show(self._values)
