"""What the mouse does on the map: tooltips, selecting rows, and placing or dragging centroids."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QToolTip

from stepmeans.analysis.results.narration import describe_row
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.raster import nearest_dot
from stepmeans.model.jobs import Chaser
from stepmeans.model.placement import Placement
from stepmeans.model.selection import Selection
from stepmeans.model.tooltips import tip
from stepmeans.plots.maps.lasso import Lasso, inside
from stepmeans.plots.maps.map_picture import Picture
from stepmeans.views.panels.map.live_map import LiveMap

_REACH = 9  # Pixels.


class Pointer(QObject):
    def __init__(self, view: LiveMap, placement: Placement, selection: Selection) -> None:
        super().__init__(view)
        self._view, self._placement, self._document = view, placement, view.playback.document
        self._selection, self.lasso = selection, Lasso(view)
        self.lasso.closed.connect(self._select_inside)
        self._hovering, self._clicking = Chaser(self._document.jobs), Chaser(self._document.jobs)
        view.scene().sigMouseMoved.connect(self._hover)
        view.scene().sigMouseClicked.connect(self._click)
        view.centroids.dropped.connect(self._drop)
        view.shown.connect(self._show_placed)
        placement.changed.connect(self._placement_changed)
        self._document.table_changed.connect(self._hovering.cancel)
        self._document.table_changed.connect(self._clicking.cancel)

    def _find(self, chaser: Chaser, point: QPointF, found: Callable[[Picture, int], object]) -> None:
        if picture := self._view.picture:
            place = point.x(), point.y(), *(_REACH * size for size in self._view.plotItem.vb.viewPixelSize())
            chaser.request(lambda: nearest_dot(picture.xy, *place), lambda position: found(picture, position))

    def _hover(self, scene_point: QPointF) -> None:
        view = self._view
        point = view.plotItem.vb.mapSceneToView(scene_point)
        on_centroid = not self._placement.mode and view.centroids.at(point) is not None
        shape = Qt.CursorShape.OpenHandCursor if on_centroid else Qt.CursorShape.ArrowCursor
        view.viewport().setCursor(Qt.CursorShape.CrossCursor if self._placement.mode else shape)
        if view.centroids.held is None and view.plotItem.vb.sceneBoundingRect().contains(scene_point):
            self._find(self._hovering, point, self._tell)

    def _tell(self, picture: Picture, position: int) -> None:
        text = describe_row(picture.frame, position) if position >= 0 else ""
        QToolTip.showText(QCursor.pos(), tip(text), self._view)

    def _click(self, event: Any) -> None:
        view = self._view
        if event.button() != Qt.MouseButton.LeftButton or view.picture is None:
            return
        point = view.plotItem.vb.mapSceneToView(event.scenePos())
        if self._placement.mode == "click":
            means = view.picture.frame.fit.prepared.moments.means
            self._placement.add(view.picture.projection.moved_to(means, point.x(), point.y()))
        elif event.double():
            view.show_everything()
        else:
            self._find(self._clicking, point, self._select)

    def _select(self, picture: Picture, position: int) -> None:
        self._document.select(int(picture.frame.fit.rows[position]) if position >= 0 else None)
        if position < 0:
            self._selection.clear()

    def _select_inside(self, corners: Floats) -> None:
        def select(rows: Indices) -> None:
            if picture and picture.frame.fit.table is self._document.table:
                self._selection.select(rows, "Inside the lasso")

        if (picture := self._view.picture) and not self._placement.mode:
            self._clicking.request(lambda: picture.frame.fit.rows[inside(picture.xy, corners)], select)

    def _drop(self, cluster: int, x: float, y: float) -> None:
        picture = self._view.picture
        if picture and cluster < len(picture.frame.centroids):
            centroids = picture.frame.centroids.copy()
            centroids[cluster] = picture.projection.moved_to(centroids[cluster], x, y)
            self._placement.start_at(picture.frame.fit, centroids, f"moving centroid {cluster + 1}")

    def _placement_changed(self) -> None:
        self._view.redraw()
        self._show_placed()

    def _show_placed(self) -> None:
        """While centroids are being placed, only those so far are on the map."""
        view, placing = self._view, bool(self._placement.mode)
        for item in view.trails, view.spokes, view.boundaries:
            item.setVisible(not placing)
        view.centroids.movable = not placing
        if placing and view.picture:
            placed = np.reshape(self._placement.placed, (-1, len(view.picture.projection.names)))
            view.centroids.set_positions(view.picture.projection.place(placed))
