"""The base of every plot: quiet axes in the current colors."""

import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, TypeVar, cast

import pyqtgraph as pg
from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QFontMetrics, QPen
from PySide6.QtWidgets import QGraphicsItem, QWidget

from stepmeans.data.words import number
from stepmeans.plots.palette import LIGHT, Ink
from stepmeans.plots.theme import current_ink

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")
Show = TypeVar("Show", bound=Callable[..., None])


class NumberAxis(pg.AxisItem):
    """Plain numbers with thousands marks, never a hidden factor. Set `whole` or `percent` to suit."""

    whole = False
    percent = False

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, float]]:
        for share in 1, 0.5, 0.25, 0.1:
            levels = super().tickSpacing(minVal, maxVal, size * share)[:1]
            if self.orientation == "left" or all(self._fits(minVal, maxVal, size, spacing) for spacing, _ in levels):
                break
        return [(max(1, round(spacing)), offset) for spacing, offset in levels] if self.whole else levels

    def _fits(self, low: float, high: float, size: float, spacing: float) -> bool:
        """pyqtgraph spaces ticks with no regard to their texts, and amounts are long."""
        metrics = QFontMetrics(self.style["tickFont"] or self.font())
        widest = max(map(metrics.horizontalAdvance, self.tickStrings([low, low + spacing, high], 1, spacing)))
        return widest + metrics.height() <= size * spacing / abs(high - low)

    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # Zooming one axis alone would make distances on the map lie.

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        rounded = [round(value / spacing) * spacing for value in values]
        return [f"{number(100 * value, 10)}%" if self.percent else number(value, 10) for value in rounded]


class Plot(pg.PlotWidget):
    """Follows the window's light or dark, unless given an `ink` of its own, as in a report.

    A subclass marks the method that fills it as its `drawing`, or else overrides `restyle`.
    """

    def __init__(self, name: str, ink: Ink | None = None, parent: QWidget | None = None, **options: Any) -> None:
        self._fixed_ink = ink
        self._styled: Ink | None = None
        self.draw_again: Callable[[], object] = lambda: None
        self.key: Sequence[tuple[str, str]] = ()
        """Colors and what they stand for. The window lists them itself, so only a saved picture has this legend."""
        self.passing: list[QGraphicsItem] = []
        """Items that belong to the moment, such as trails, and so to no saved picture."""
        axes = {side: NumberAxis(side) for side in ("left", "bottom")}
        super().__init__(parent, axisItems=axes, enableMenu=False, **options)
        self.setAccessibleName(name)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(6, 10, 14, 6)
        self.plotItem.setMouseEnabled(False, False)
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.9)
        for axis in axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=font, tickLength=4, maxTickLevel=0)
            axis.setTickDensity(1.6)
        self._style_frame()

    @property
    def ink(self) -> Ink:
        return self._fixed_ink or current_ink()

    def axis(self, side: str) -> NumberAxis:
        return self.plotItem.getAxis(side)

    def set_titles(self, bottom: str, left: str) -> None:
        """As plain text."""
        for side, title in ("bottom", bottom), ("left", left):
            text = html.escape(title if len(title) <= 70 else title[:69] + "…")
            if self.axis(side).labelText != text:
                self.axis(side).setLabel(text, color=self.ink.muted)
                self.axis(side).resizeEvent()  # Only this centers a title.

    def restyle(self) -> None:
        """The colors changed."""
        self.draw_again()

    @contextmanager
    def on_paper(self) -> Iterator[None]:
        """Meanwhile, the plot is as it should be saved."""
        own, is_dark = self._fixed_ink, self.ink is not LIGHT

        def switch(ink: Ink | None, opacity: float) -> None:
            self._fixed_ink = ink
            if is_dark:
                self._style_frame()
                self.restyle()
            for item in self.passing:
                item.setOpacity(opacity)

        switch(LIGHT, 0.0)
        try:
            yield
        finally:
            switch(own, 1.0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and self._styled not in (
            None,
            self.ink,
        ):
            self._style_frame()
            self.restyle()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        event.ignore()  # The window offers to save or copy the plot.

    def _style_frame(self) -> None:
        ink = self._styled = self.ink
        self.setBackground(ink.paper)
        for side in "left", "bottom":
            self.axis(side).setPen(QPen(QColor(ink.line)))
            self.axis(side).setTextPen(ink.muted)
            if self.axis(side).labelText:
                self.axis(side).setLabel(self.axis(side).labelText, color=ink.muted)


def drawing(show: Show) -> Show:
    """Marks the method that fills a plot. It is called again with the same arguments when the colors change."""

    @wraps(show)
    def remembering(plot: Plot, *arguments: Any, **options: Any) -> None:
        plot.draw_again = partial(show, plot, *arguments, **options)
        show(plot, *arguments, **options)

    return cast(Show, remembering)
