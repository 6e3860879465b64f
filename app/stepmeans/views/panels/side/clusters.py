"""The clusters at the step on screen, and their centroids."""

from functools import partial

from PySide6.QtCore import QMargins
from PySide6.QtWidgets import QSizePolicy

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.results.fit_tables import centroid_table, cluster_table
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, on_its_side
from stepmeans.model.grid import Editing
from stepmeans.model.jobs import Chaser
from stepmeans.model.playback import Playback
from stepmeans.views.widgets.controls import STRETCH, column, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import label


class ClusterList(Panel):
    def __init__(self, playback: Playback) -> None:
        super().__init__(playback.frame_changed, playback.document.remarks_changed)
        self._document, self._playback = playback.document, playback
        self._summing = Chaser(playback.document.jobs, queued=True)
        self.table = TableView("Clusters", most_lines=8)
        self.setFocusProxy(self.table)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.heading = label("Clusters", "heading")
        heading = row(self.heading, STRETCH, label("Double-click to name", "muted"))
        self.setLayout(column(heading, self.table, margin=QMargins(10, 9, 10, 4), spacing=6))
        self.table.grid.editing = Editing(
            [0], lambda cluster, _, name: self._document.rename(cluster, name.strip()), self._name
        )

    def refresh(self) -> None:
        frame = self._playback.frame
        if frame is None:
            self._summing.cancel()
            self.heading.setText("Clusters")
            self.table.show_columns([])
        else:
            self._summing.request(partial(cluster_table, frame), partial(self._show, frame))

    def _show(self, frame: Frame, table: ResultTable) -> None:
        # The other tabs go on showing the last step, and the figures side by side would otherwise just disagree.
        self.heading.setText("Clusters" if frame.is_last else f"Clusters at step {frame.index + 1:,}")
        remarks = self._document.remarks if frame.is_last and not frame.is_preview else {}
        added = [ResultColumn(heading, texts) for heading, texts in remarks.items() if len(texts) == frame.fit.k]
        self.table.show_columns([*table.columns[:3], *added, *table.columns[3:]])

    def _name(self, cluster: int) -> str:
        return (*self._document.fit.cluster_names, "")[min(cluster, self._document.fit.k)] if self._document.fit else ""


class Centroids(Panel):
    def __init__(self, playback: Playback) -> None:
        super().__init__(playback.frame_changed)
        self._playback = playback
        self._working = Chaser(playback.document.jobs, queued=True)
        self._shown: tuple[Fit, int] | None = None
        self.table = TableView("Centroids", most_lines=1_000)
        self.note = label(role="muted", wrap=True)
        self.setLayout(column(self.table, self.note, STRETCH, margin=10))

    def refresh(self) -> None:
        frame = self._playback.frame
        if frame is None:
            self._working.cancel()
            self._shown = None
            self.table.show_columns([])
            self.note.clear()
            return
        fit = frame.fit

        def show(table: ResultTable) -> None:
            self.note.setText(" ".join(table.notes))
            self.table.show_result(table)

        if not (frame.is_preview and self._shown == (fit, frame.index)):  # A preview holds the centroids still.
            self._shown = fit, frame.index
            self._working.request(lambda: on_its_side(centroid_table(fit, frame.index), "Feature"), show)

    def scroll_to(self, cluster: int) -> None:
        self.table.scrollTo(self.table.grid.index(0, cluster + 1))
