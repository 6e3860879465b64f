"""The slider and the number boxes of a multiplier."""

import math

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from stepmeans.analysis.results.explanation import Flip
from stepmeans.plots.palette import cluster_color
from stepmeans.plots.theme import current_ink

_NOTCHES = 400
_HANDLE = 14


class MultiplierSlider(QSlider):
    """From 0 to 4, or further for a larger multiplier. Marks show where the selected row would change cluster."""

    slid = Signal(float)

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(_NOTCHES)
        self.setSingleStep(5)
        self.setPageStep(50)
        self.setAccessibleName(f"Multiplier of {name}")
        self.top = 4.0
        self.flips: list[Flip] = []
        self.valueChanged.connect(lambda notch: self.slid.emit(round(notch * self.top / _NOTCHES, 10)))

    def set_multiplier(self, multiplier: float) -> None:
        if not self.isSliderDown():
            self.top = 4.0 if multiplier <= 4 else 10.0 ** math.ceil(math.log10(multiplier))
        self.blockSignals(True)
        self.setValue(round(multiplier / self.top * _NOTCHES))
        self.blockSignals(False)

    def set_flips(self, flips: list[Flip]) -> None:
        if flips != self.flips:
            self.flips = flips
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(current_ink().text))
            for flip in self.flips:
                if flip.multiplier <= self.top:
                    x = _HANDLE / 2 + (self.width() - _HANDLE) * flip.multiplier / self.top
                    painter.setBrush(QColor(cluster_color(flip.cluster)))
                    painter.drawPolygon([QPointF(x, self.height() / 2), QPointF(x - 4.5, 1), QPointF(x + 4.5, 1)])

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the list must not change a multiplier.


class NumberBox(QLineEdit):
    """Takes any precision, which a spin box would round away."""

    typed = Signal(str)
    stepped = Signal(float)

    def __init__(self, name: str, symbol: str) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self.setAccessibleName(name)
        self._symbol, self._value = symbol, math.nan
        self.setFixedWidth(self.width_for(self))
        self.editingFinished.connect(self._finish)

    @staticmethod
    def width_for(widget: QWidget) -> int:
        return widget.fontMetrics().horizontalAdvance("0.000") + 12

    def set_value(self, value: float) -> None:
        if value != self._value:
            self._value = value
            self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.stepped.emit(max(0.0, round(self._value + (0.1 if event.key() == Qt.Key.Key_Up else -0.1), 10)))
        elif event.key() == Qt.Key.Key_Escape:
            self._show()
        else:
            super().keyPressEvent(event)

    def _finish(self) -> None:
        if self.isModified():
            text = self.text()
            self._show()  # If the number is refused, the box goes on showing the one in force.
            self.typed.emit(text)

    def _show(self) -> None:
        value = self._value
        self.setText(f"{value:.2f}" if value < 1000 and math.isclose(value, round(value, 2)) else f"{value:.4g}")
        self.setCursorPosition(0)
        self.setToolTip(f"{self._symbol} = {value:.15g}")
