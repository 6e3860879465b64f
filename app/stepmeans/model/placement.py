"""Starts made by hand: centroids dragged, clicked onto the map, or picked from the rows."""

from typing import Any, Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import start_at
from stepmeans.core.arrays import Floats
from stepmeans.model.document import Document
from stepmeans.model.playback import Playback

Mode = Literal["", "click", "rows"]


class Placement(QObject):
    changed = Signal()

    def __init__(self, document: Document, playback: Playback) -> None:
        super().__init__(document)
        self.document, self._playback = document, playback
        self.mode: Mode = ""
        self.placed: list[Floats] = []
        """z of the centroids so far."""
        document.fit_changed.connect(self.cancel)
        document.selection_changed.connect(self._pick_selected)

    def begin(self, mode: Mode) -> None:
        self.document.select(None)
        self.mode, self.placed = mode, []
        self.changed.emit()

    def cancel(self) -> None:
        if self.mode:
            self.mode, self.placed = "", []
            self.changed.emit()

    def add(self, z: Floats) -> None:
        self.placed.append(z)
        fit = self.document.fit
        if fit and len(self.placed) == fit.k:
            centroids = np.array(self.placed)
            self.cancel()
            self.start_at(fit, centroids, "placing the centroids")
        else:
            self.changed.emit()

    def start_at(self, fit: Fit, centroids: Floats, text: str) -> None:
        """`centroids` are z in that Fit's space. Edits made since the Fit are kept."""
        self.start_with(text, start=start_at(fit.space, centroids))

    def start_with(self, text: str, **changes: Any) -> None:
        self.document.change(text, **changes)
        self._playback.begin_at_first_step()

    def _pick_selected(self) -> None:
        fit, row = self.document.fit, self.document.selected
        if self.mode == "rows" and fit and row is not None and (position := fit.position_of(row)) is not None:
            self.add(fit.points.values[position])
