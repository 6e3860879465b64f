"""New rows under a fit: where they lie, how the shares changed, and their export."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from stepmeans.analysis.fit.applying import share_change
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.words import count, percent
from stepmeans.files.export.labels import export_labels
from stepmeans.files.write.atomic import check_target
from stepmeans.model.grid import Series
from stepmeans.model.jobs import Chaser, Job
from stepmeans.model.tooltips import tip
from stepmeans.plots.new_rows_map import MOST_RINGS, NewRowsMap, Placed, draw_layers
from stepmeans.views.commands.plot_menu import PlotMenu
from stepmeans.views.dialogs.file_names import WRITTEN_TABLES, filters, named_after
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import STRETCH, Banner, button, column, row
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import Line, label

_MOST_NOTES = 3


class AppliedView(QWidget):
    def __init__(self, workbench: Workbench, *buttons: QWidget) -> None:
        super().__init__()
        self._workbench, self._drawing = workbench, Chaser(workbench.jobs)
        self.placed: Placed | None = None
        self.exporting = Job(workbench.jobs)
        self.headline, self.source = Line(role="heading"), Line(role="muted")
        self.legend, self.notes = Line(role="muted"), label(role="muted", wrap=True)
        self.outcome = Banner(role="hint")
        self.export_button = button("Export their labels…", self._ask_path)
        self.map, self.table = NewRowsMap(), TableView("Shares of the new rows", most_lines=7)
        self.map.plotItem.vb.sigResized.connect(self._draw)
        self.destroyed.connect(self._drawing.cancel)
        top = row((column(self.headline, self.source, spacing=0), 1), *buttons, self.export_button)
        self.setLayout(column(top, self.outcome, (self.map, 1), self.legend, self.table, self.notes, spacing=6))

    def show_placed(self, placed: Placed) -> None:
        self.placed, applied = placed, placed.applied
        labeling, k = applied.labeling, applied.rule.k
        labeled, farther = len(labeling.rows), int(applied.farther.sum())
        self.headline.setText(f"{labeled:,} of {count(labeling.table.data_row_count, 'row')} labeled")
        self.source.setText(labeling.table.name)
        rings = "Rings mark " + (f"the farthest {MOST_RINGS} of the rows" if farther > MOST_RINGS else "rows")
        self.legend.setText(
            f"New rows are in color{', fitted rows in gray' * (placed.fitted_xy is not None)}. "
            + f"{rings} that are farther out." * bool(farther)
        )
        beyond = "Rows that are farther from their centroid than any row of that cluster was in the fit."
        self.table.show_series(
            [
                Series("Cluster", [*map(applied.rule.cluster_title, range(k)), "All"], swatches=range(k), strong={k}),
                Series("Rows", np.append(applied.sizes, labeled), strong={k}),
                Series("Share", np.append(applied.shares, 1), percent, strong={k}, tip="Of the labeled rows."),
                Series(
                    "Fitted share", np.append(applied.fitted_shares, 1), percent, strong={k}, tip="Of the fit's rows."
                ),
                Series("Change", np.append(applied.shares - applied.fitted_shares, np.nan), share_change),
                Series("Farther out", np.append(applied.farther_by_cluster, farther), strong={k}, tip=beyond),
            ]
        )
        notes, more = applied.notes, len(applied.notes) - _MOST_NOTES
        self.notes.setText(" ".join(notes[:_MOST_NOTES]) + f" Point here for {more:,} more." * (more > 0))
        self.notes.setToolTip(tip("\n".join(notes)) if more > 0 else "")
        self.notes.setVisible(bool(notes))
        self.outcome.hide()
        self._draw()

    def export(self, path: Path) -> None:
        placed, fitted = self.placed, self._workbench.document.table
        assert placed

        def work(progress: Progress) -> list[str]:
            check_target(path, [fitted.path if fitted else None])
            return export_labels(placed.applied.labeling, path, progress=progress)

        def refused(refusal: Refusal) -> None:
            self.outcome.say(str(refusal))

        self.exporting = Job(self._workbench.jobs, "Exporting")
        self.exporting.start(
            work, lambda notes: self.outcome.say(" ".join([f"Exported {path.name}.", *notes])), refused
        )

    def _ask_path(self) -> None:
        if self.placed:
            name = named_after(self.placed.applied.labeling.table.name, " labels.csv")
            self._workbench.ask_path(
                "Export the new rows' labels", filters(*WRITTEN_TABLES), self.export, name, self.window()
            )

    def _draw(self) -> None:
        if placed := self.placed:
            room = self.map.room()
            self._drawing.request(
                lambda: draw_layers(placed, *room), lambda layers: self.map.show_layers(placed, layers)
            )


class AppliedDialog(QDialog):
    """For a saved fit whose own data is gone, so that the window has nothing to open."""

    def __init__(self, workbench: Workbench, placed: Placed) -> None:
        super().__init__(workbench.window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("The saved fit on the changed data")
        self.view, self.close_button = AppliedView(workbench), button("Close", self.reject)
        self.setLayout(column((self.view, 1), row(STRETCH, self.close_button), margin=16))
        self.resize(workbench.window.size() * 0.85)
        if menu := workbench.findChild(PlotMenu):
            self.installEventFilter(menu)
        self.view.show_placed(placed)

    def reject(self) -> None:
        """Not while an export is under way, whose outcome is shown here."""
        if self.view.exporting.is_running:
            self.view.outcome.say("The export is still being written.")
        else:
            super().reject()
