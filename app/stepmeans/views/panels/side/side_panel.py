"""The right-hand panel as a whole, with the notes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from stepmeans.data.table import table_notes
from stepmeans.model.playback import Playback
from stepmeans.views.panels.side.clusters import Centroids, ClusterList
from stepmeans.views.panels.side.inspector import Inspector
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import column, named
from stepmeans.views.widgets.panel import Tabs


class SidePanel(QWidget):
    def __init__(self, playback: Playback, actions: Actions) -> None:
        super().__init__()
        self._document = playback.document
        self.clusters, self.centroids, self.inspector = (
            ClusterList(playback),
            Centroids(playback),
            Inspector(playback),
        )
        self.notes = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Notes")
        self.notes.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.notes.document().setDocumentMargin(10)
        self.tabs = Tabs()
        for page, title in (self.centroids, "Centroids"), (self.inspector, "Row"), (self.notes, "Notes"):
            self.tabs.addTab(page, title)
        self.setLayout(column(self.clusters, (self.tabs, 1), spacing=2))
        self.setFocusProxy(self.clusters)
        actions.on("notes", lambda: self.tabs.setCurrentWidget(self.notes))
        self._document.selection_changed.connect(self._follow_selection)
        self._document.fit_changed.connect(self._show_notes)
        self.clusters.table.line_chosen.connect(self.centroids.scroll_to)

    def _follow_selection(self) -> None:
        if self._document.selected is not None:
            self.tabs.setCurrentWidget(self.inspector)
        elif self.tabs.currentWidget() is self.inspector:
            self.tabs.setCurrentWidget(self.centroids)

    def _show_notes(self) -> None:
        fit, table = self._document.fit, self._document.table
        notes = fit.notes if fit else table_notes(table) if table else []
        self.notes.setPlainText("\n\n".join(notes) or "Nothing was assumed, set aside or left out.")
        self.tabs.setTabText(self.tabs.indexOf(self.notes), f"Notes ({len(notes)})" if notes else "Notes")
