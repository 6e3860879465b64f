"""Keeps the map of places in step with the playback, and lets places be pointed at and selected."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QCursor, QShowEvent
from PySide6.QtWidgets import QToolTip

from stepmeans.analysis.results.narration import describe_row
from stepmeans.core.arrays import Floats
from stepmeans.model.jobs import Chaser
from stepmeans.model.playback import Playback
from stepmeans.model.selection import Selection
from stepmeans.model.tooltips import tip
from stepmeans.plots.maps.lasso import Lasso, inside
from stepmeans.plots.maps.map_picture import Look
from stepmeans.plots.maps.territory_map import TerritoryMap
from stepmeans.plots.maps.territory_picture import TerritoryPicture, draw_territories, has_places, place_at


class LiveTerritories(TerritoryMap):
    def __init__(self, playback: Playback, selection: Selection, look: Callable[[], Look]) -> None:
        super().__init__()
        self._playback, self._document, self._selection, self._look = playback, playback.document, selection, look
        self._drawing, self.lasso = Chaser(self._document.jobs, queued=True), Lasso(self)
        self.make_zoomable()
        self.lasso.closed.connect(self._select_inside)
        self.scene().sigMouseMoved.connect(self._hover)
        self.scene().sigMouseClicked.connect(self._click)
        playback.frame_changed.connect(self.redraw)
        selection.changed.connect(self.redraw)
        self._document.selection_changed.connect(self._ring_selected)
        self._document.table_changed.connect(self._forget)

    def redraw(self) -> None:
        if self.isVisible() and (frame := self._playback.frame) and has_places(frame.fit):
            look = self._look() if frame.fit.table is self._document.table else Look()
            self._drawing.request(partial(draw_territories, frame, self.measure(), look), self._show)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.redraw()

    def _show(self, picture: TerritoryPicture) -> None:
        if not (self.is_zoomed and picture.viewport.box is None):
            self.plotItem.setOpacity(1)
            self.show_picture(picture)
            self._ring_selected()

    def _position_at(self, scene_point: QPointF) -> int:
        point = self.plotItem.vb.mapSceneToView(scene_point)
        return place_at(self.picture, point.x(), point.y()) if self.picture else -1

    def _hover(self, scene_point: QPointF) -> None:
        position = self._position_at(scene_point)
        text = describe_row(self.picture.frame, position) if self.picture and position >= 0 else ""
        QToolTip.showText(QCursor.pos(), tip(text), self)

    def _click(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self.picture is None:
            return
        if event.double():
            self.show_everything()
        elif (position := self._position_at(event.scenePos())) >= 0:
            self._document.select(int(self.picture.frame.fit.rows[position]))
        else:
            self._selection.clear()
            self._document.select(None)

    def _select_inside(self, corners: Floats) -> None:
        if self.picture and self.picture.frame.fit.table is self._document.table:
            self._selection.select(self.picture.frame.fit.rows[inside(self.picture.xy, corners)], "Inside the lasso")

    def _ring_selected(self) -> None:
        selected = self._document.selected
        self.ring_row(self.picture.frame.fit.position_of(selected) if self.picture and selected is not None else None)

    def _forget(self) -> None:
        self._drawing.cancel()
        self.picture, self.is_zoomed = None, False
        self.plotItem.setOpacity(0)
