"""The base of items that paint themselves over the whole view."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF


class Overlay(pg.GraphicsObject):
    """Covers whatever is in view, and has no say in its range."""

    def dataBounds(self, *_: Any, **__: Any) -> None:
        return None

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()
        super().viewTransformChanged()
