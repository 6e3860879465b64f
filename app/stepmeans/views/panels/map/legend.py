"""The key to the map's colors. A click selects those rows, and a double click names a cluster."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QMargins, Signal

from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.results.bands import Bands
from stepmeans.analysis.results.fit_tables import share_column
from stepmeans.analysis.results.result_table import ResultColumn, cluster_column
from stepmeans.data.tariff.derived import claim_experience
from stepmeans.model.grid import Editing
from stepmeans.model.jobs import Chaser
from stepmeans.model.playback import Playback
from stepmeans.model.selection import Selection
from stepmeans.plots.palette import band_colors
from stepmeans.views.tables.table_view import TableView
from stepmeans.views.widgets.controls import column
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import label

_WIDEST, _TALLEST_BELOW, _ANY = 340, 150, 100_000
_DOUBT = "Other rows might not give this cluster again. The Validate tab has the figures."


class Legend(Panel):
    resized = Signal()

    def __init__(self, playback: Playback, selection: Selection) -> None:
        super().__init__(playback.frame_changed, playback.document.remarks_changed)
        self._document, self._playback, self._selection = playback.document, playback, selection
        self._summing = Chaser(playback.document.jobs, queued=True)
        self._bands: Bands | None = None
        self.table = TableView("Clusters", most_lines=1_000)
        self.table.setProperty("role", "bare")
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self._naming = Editing([0], lambda cluster, _, name: self._document.rename(cluster, name.strip()), self._name)
        self.trails = label("Solid lines are the paths of the centroids.", "muted", wrap=True)
        self.trails.setContentsMargins(6, 0, 4, 0)
        layout = column((self.table, 1), self.trails, margin=QMargins(0, 4, 0, 4))
        layout.addStretch()
        self.setLayout(layout)
        self.wanted_width = 120
        self.table.line_chosen.connect(self._select)
        selection.changed.connect(self._follow_selection)

    def show_bands(self, bands: Bands | None) -> None:
        """None stands for the clusters."""
        self._bands = bands
        self.invalidate()

    def stand(self, below: bool) -> None:
        """Take the size that suits a place below the map, or beside it."""
        self.setMinimumWidth(0 if below else self.wanted_width)
        self.setMaximumWidth(_ANY if below else self.wanted_width)
        self.setMaximumHeight(_TALLEST_BELOW if below else _ANY)

    def refresh(self) -> None:
        frame, bands = self._playback.frame, self._bands
        self.table.grid.editing = None if bands else self._naming
        if frame is None or (bands and len(bands.codes) != frame.fit.table.row_count):
            self._summing.cancel()
            self.table.show_columns([])
        elif bands:
            self._summing.request(partial(_band_columns, frame, bands), self._show)
        else:
            remarks = self._document.remarks if frame.is_last and not frame.is_preview else {}
            self._summing.request(partial(_cluster_columns, frame, remarks), self._show)

    def _show(self, columns: list[ResultColumn]) -> None:
        self.table.show_columns(columns)
        scrolls = self.table.sizeHint().height() > self.height()
        self.wanted_width = min(_WIDEST, self.table.natural_width + (12 if scrolls else 2))
        self.resized.emit()

    def _select(self, line: int) -> None:
        if bands := self._bands:
            self._selection.select(bands.codes == line, f"{bands.name}: {bands.titles[line]}")
        else:
            self._selection.select_cluster(line)

    def _follow_selection(self) -> None:
        if self._selection.rows is None or not (self._bands or self._selection.cluster is not None):
            self.table.clearSelection()

    def _name(self, cluster: int) -> str:
        return (*self._document.fit.cluster_names, "")[min(cluster, self._document.fit.k)] if self._document.fit else ""


def _cluster_columns(frame: Frame, remarks: dict[str, list[str]]) -> list[ResultColumn]:
    fit, weights = frame.fit, frame.fit.prepared.row_weights
    amounts = frame.sizes if weights is None else np.bincount(frame.labels, weights, fit.k)
    columns = [
        replace(cluster_column(fit.cluster_titles, fit.k), tip="Click to select a cluster, or double-click to name it"),
        replace(share_column(amounts, fit.recipe.row_weight), bars=None),
    ]
    if experience := claim_experience(fit.table):
        relativities = experience.by_cluster(fit.rows, frame.labels, fit.k)
        columns.append(ResultColumn("Relativity", relativities, kind="relativity"))
    # Only doubts are listed, so that they cannot be mistaken for their opposite.
    doubts = ((title, texts) for title, texts in remarks.items() if len(texts) == fit.k and any(texts))
    return columns + [ResultColumn(title, texts, alarms=range(fit.k), tip=_DOUBT) for title, texts in doubts]


def _band_columns(frame: Frame, bands: Bands) -> list[ResultColumn]:
    fit = frame.fit
    amounts = np.bincount(bands.codes[fit.rows], fit.prepared.row_weights, len(bands.titles))
    lines = len(amounts) - (not amounts[-1])
    colors = band_colors(len(amounts) - 1, bands.is_ordered)
    return [
        ResultColumn(bands.name, bands.titles[:lines], swatches=range(lines), colors=colors),
        replace(share_column(amounts[:lines], fit.recipe.row_weight), bars=None),
    ]
