"""New rows under a fit: where they lie, how the shares changed, and their export."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QSizePolicy, QWidget

from stepmeans.analysis.results.fit_tables import applied_table
from stepmeans.files.export.labels import export_labels
from stepmeans.model.jobs import Chaser, Jobs
from stepmeans.model.saving.exports import Exports
from stepmeans.model.tooltips import tip
from stepmeans.plots.maps.new_rows_map import MOST_RINGS, NewRowsMap, Placed, draw_layers
from stepmeans.views.commands.in_place import InPlace
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.tables.table_view import TableView
from stepmeans.views.widgets.controls import STRETCH, Banner, button, column, row
from stepmeans.views.widgets.file_names import WRITTEN_TABLES, filters, named_after
from stepmeans.views.widgets.text import Line, label

_MOST_NOTES = 3


class AppliedView(QWidget):
    def __init__(self, jobs: Jobs, exports: Exports, files: FileChooser, *buttons: QWidget) -> None:
        super().__init__()
        self._exports, self._files, self._drawing = exports, files, Chaser(jobs)
        self.placed: Placed | None = None
        self.headline, self.source = Line(role="heading"), Line(role="muted")
        self.legend, self.notes = Line(role="muted"), label(role="muted", wrap=True)
        self.outcome = Banner(role="hint")
        self.export_button = button("Export their labels…", self._ask_path)
        self.map, self.table = NewRowsMap(), TableView("Shares of the new rows", most_lines=12)
        self.map.setMinimumHeight(260)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.map.plotItem.vb.sigResized.connect(self._draw)
        self.destroyed.connect(self._drawing.cancel)
        top = row((column(self.headline, self.source, spacing=0), 1), *buttons, self.export_button)
        self.setLayout(column(top, self.outcome, (self.map, 1), self.legend, self.table, self.notes, spacing=6))

    def show_placed(self, placed: Placed) -> None:
        self.placed, applied = placed, placed.applied
        table, farther = applied_table(applied), int(applied.farther.sum())
        self.headline.setText(table.headline.rstrip("."))
        self.source.setText(applied.labeling.table.name)
        rings = "Rings mark " + (f"the farthest {MOST_RINGS} of the rows" if farther > MOST_RINGS else "rows")
        self.legend.setText(
            f"New rows are in color{'' if placed.fitted_xy is None else ', fitted rows in gray'}. "
            + (f"{rings} that are farther out." if farther else "")
        )
        for part in self.map, self.legend:
            part.setVisible(placed.xy is not None)
        self.table.show_result(table)
        notes, more = applied.notes, len(applied.notes) - _MOST_NOTES
        self.notes.setText(" ".join(notes[:_MOST_NOTES]) + (f" Point here for {more:,} more." if more > 0 else ""))
        self.notes.setToolTip(tip("\n".join(notes)) if more > 0 else "")
        self.notes.setVisible(bool(notes))
        self.outcome.hide()
        self._draw()

    def export(self, path: Path) -> None:
        assert self.placed
        labeling = self.placed.applied.labeling
        self._exports.write(
            path, "the labels", lambda progress: export_labels(labeling, path, progress=progress), self.outcome.say
        )

    def _ask_path(self) -> None:
        if self.placed:
            name = named_after(self.placed.applied.labeling.table.name, " labels.csv")
            self._files.ask("Export the new rows' labels", filters(*WRITTEN_TABLES), self.export, name, self.window())

    def _draw(self) -> None:
        if (placed := self.placed) and placed.xy is not None:
            room = self.map.measure()
            self._drawing.request(
                lambda: draw_layers(placed, room), lambda layers: self.map.show_layers(placed, layers)
            )


class AppliedDialog(QDialog):
    """For a saved fit whose own data is gone, so that the window has nothing to open."""

    def __init__(self, jobs: Jobs, exports: Exports, files: FileChooser, placed: Placed) -> None:
        super().__init__(files.window)
        self._exports = exports
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("The saved fit on the changed data")
        self.view, self.close_button = AppliedView(jobs, exports, files), button("Close", self.reject)
        self.setLayout(column((self.view, 1), row(STRETCH, self.close_button), margin=16))
        self.resize(files.window.size() * 0.85)
        if menu := files.window.findChild(InPlace):
            self.installEventFilter(menu)
        self.view.show_placed(placed)

    def reject(self) -> None:
        """Not while an export is under way, whose outcome is shown here."""
        if self._exports.unfinished:
            self.view.outcome.say("The export is still being written.")
        else:
            super().reject()
