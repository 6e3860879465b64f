"""The rows that stand out in every view. Selecting is not an edit."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from stepmeans.core.arrays import Indices, Mask
from stepmeans.model.playback import Playback


class Selection(QObject):
    changed = Signal()

    def __init__(self, playback: Playback) -> None:
        super().__init__(playback)
        self._playback, self._document = playback, playback.document
        self.rows: Mask | None = None
        """Over the rows of the Document's Table."""
        self.title = ""
        self.cluster: int | None = None
        """The rows of a cluster follow the step on screen."""
        self._labels: object = None
        self._document.table_changed.connect(self.clear)
        self._document.columns_changed.connect(self.clear)
        playback.frame_changed.connect(self._follow_cluster)

    def select(self, rows: Mask | Indices, title: str, cluster: int | None = None) -> None:
        if (table := self._document.table) is None:
            return
        chosen = np.zeros(table.row_count, np.bool_)
        chosen[rows] = True
        if cluster is None and not chosen.any():
            return self.clear()
        self.rows, self.title, self.cluster = chosen, title, cluster
        self.changed.emit()

    def select_cluster(self, cluster: int) -> None:
        frame = self._playback.frame
        if frame and frame.fit.table is self._document.table and cluster < frame.fit.k:
            self._labels = frame.labels
            self.select(frame.fit.rows[frame.labels == cluster], f"Cluster {cluster + 1}", cluster)
        else:
            self.clear()

    def clear(self) -> None:
        if self.rows is not None:
            self.rows, self.title, self.cluster = None, "", None
            self.changed.emit()

    def _follow_cluster(self) -> None:
        frame = self._playback.frame
        if self.cluster is not None and not (frame and frame.labels is self._labels):
            self.select_cluster(self.cluster)
