"""The selected rows beside the rest and, for a cluster, its name and its most telling rows."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.narration import row_name
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, aligned
from stepmeans.analysis.results.selected_rows import against_the_rest
from stepmeans.analysis.results.traits import TellingRow, telling_rows
from stepmeans.core.arrays import Mask
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.jobs import Job
from stepmeans.model.playback import Playback
from stepmeans.model.selection import Selection
from stepmeans.views.tables.answer import Answer
from stepmeans.views.tables.table_view import TableView, whole_table
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, button, column, holding, named, row
from stepmeans.views.widgets.panel import Panel

_TELLING_ROWS = 5
_USES = {"copy-selection": "Copy", "export-selection": "Export…", "leave-out": "Leave out"}
_Found = tuple[ResultTable, tuple[list[TellingRow], ...]]


class SelectedRows(Panel):
    def __init__(self, playback: Playback, selection: Selection, actions: Actions) -> None:
        self._document, self._playback, self._selection = playback.document, playback, selection
        super().__init__(selection.changed, self._document.fit_changed)
        self._job, self._rows = Job(self._document.jobs), dict[TableView, list[TellingRow]]()
        self._named: int | None = None
        self.name = named(QLineEdit(placeholderText="Name this cluster"), "Name of the cluster")
        self.name.editingFinished.connect(self._rename)
        self.profile = Answer("The selected rows against the rest", role="")
        self.typical, self.unusual = whole_table("Typical rows"), whole_table("Unusual rows")
        for table in self.typical, self.unusual:
            table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
            table.line_chosen.connect(partial(self._select, table))
        self.telling = holding(column(self.typical, self.unusual))
        uses = row(*(button(text, actions[id].trigger) for id, text in _USES.items()), STRETCH, spacing=4)
        self.setLayout(column(self.name, self.profile, uses, self.telling, STRETCH))

    def refresh(self) -> None:
        fit, chosen, cluster = self._document.fit, self._selection.rows, self._selection.cluster
        self._job.cancel()
        self.name.setVisible(cluster is not None)
        if fit is None or chosen is None or fit.table is not self._document.table:
            return
        if cluster is not None and cluster < fit.k and not (self.name.isModified() and cluster == self._named):
            self._named = cluster
            self.name.setText(fit.cluster_names[cluster])
        is_final = self._playback.index == self._playback.last and cluster is not None and cluster < fit.k
        self._job.start(partial(_describe, fit, chosen, cluster if is_final else None), partial(self._show, fit))

    def _show(self, fit: Fit, found: _Found) -> None:
        self.profile.show_result(found[0])
        self.telling.setVisible(bool(found[1]))
        self._rows = dict(zip((self.typical, self.unusual), found[1], strict=False))
        for (table, telling), title in zip(self._rows.items(), ("Most typical", "Most unusual"), strict=False):
            distances = [each.distance for each in telling]
            names = ResultColumn(title, [row_name(fit, each.row) for each in telling], tip="Click for its working")
            reasons = [ResultColumn("Mostly for", [each.reason for each in telling])] if table is self.unusual else []
            table.show_columns([names, ResultColumn("Distance", distances, aligned(distances, 3)), *reasons])

    def _select(self, table: TableView, line: int) -> None:
        self._document.select(self._rows[table][line].row)

    def _rename(self) -> None:
        if self._named is not None and self.name.isModified():
            self.name.setModified(False)
            self._document.rename(self._named, self.name.text().strip())


def _describe(fit: Fit, chosen: Mask, cluster: int | None, progress: Progress) -> _Found:
    telling = () if cluster is None else telling_rows(fit, _TELLING_ROWS, progress, [cluster])[0]
    return against_the_rest(fit, chosen, progress), telling
