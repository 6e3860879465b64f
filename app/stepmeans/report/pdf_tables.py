"""A TableBlock on PDF pages. One that is too wide is cut into several, and a long one repeats its header."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

from stepmeans.plots.palette import LIGHT
from stepmeans.report.blocks import TableBlock
from stepmeans.report.pages import SMALL, Pages, Style

_CELL, _STRONG = Style(82), Style(82, bold=True)
_ACROSS, _DOWN, _SWATCH = 55.0, 22.0, 105.0
_LEAST_PROSE, _WIDEST_WORD = 1_150.0, 1_300.0
_KEPT_WHOLE = 0.4
"""A table up to this share of a page is not split."""


class PdfTable:
    def __init__(self, pages: Pages, table: TableBlock) -> None:
        self._pages, self._table = pages, table
        limits = [self._limits(column) for column in range(len(table.header))]
        parts = _split([least for least, _ in limits], pages.width, len(limits))
        even = _split([least for least, _ in limits], pages.width, math.ceil((len(limits) - 1) / len(parts)))
        parts = even if len(even) == len(parts) else parts  # Rather than one column left over on its own.
        self._parts = [dict(zip(part, self._widths([limits[c] for c in part]), strict=True)) for part in parts]

    @property
    def opening(self) -> float:
        """The height that must be free for the table to start on a page."""
        caption = len(self._pages.wrapped(self._table.caption, SMALL, self._pages.width)) * SMALL.leading
        return caption + 40 + self._opening(self._parts[0])

    def draw(self) -> None:
        pages, table = self._pages, self._table
        pages.need(self.opening)
        if table.caption:
            pages.flow(table.caption, SMALL)
            pages.skip(40)
        for widths in self._parts:
            pages.need(self._opening(widths))
            self._draw_header(widths)
            for line, cells in enumerate(table.rows):
                is_total = table.total and line == len(table.rows) - 1
                swatch = table.swatches[line] if line < len(table.swatches) else ""
                self._draw_row(cells, widths, _STRONG if is_total else _CELL, swatch)
                if not is_total:
                    before_total = table.total and line == len(table.rows) - 2
                    pages.fill(pages.y - 2, sum(widths.values()), 5, LIGHT.muted if before_total else LIGHT.grid)
            pages.skip(110)

    def _limits(self, column: int) -> tuple[float, float]:
        """The least width that the column can do with, and the one at which nothing wraps."""
        length, table = self._pages.length, self._table
        title = table.header[column]
        word = min(_WIDEST_WORD, max((length(word, _STRONG) for word in title.split()), default=0))
        cells = max((length(row[column], _STRONG) for row in table.rows), default=0)
        least = min(cells, _LEAST_PROSE) if column in table.text_columns else cells
        extra = 2 * _ACROSS + 2 + self._indent(column)
        return max(word, least) + extra, max(length(title, _STRONG), cells) + extra

    def _widths(self, limits: Sequence[tuple[float, float]]) -> list[float]:
        room, natural = self._pages.width, sum(most for _, most in limits)
        if natural <= room:
            spare = min(room - natural, max(0.6 * room - natural, 160.0 * len(limits)))
            return [most + spare / len(limits) for _, most in limits]
        # The columns that lack least are made whole first, so that it is the long prose that wraps.
        widths, order = (
            [least for least, _ in limits],
            sorted(range(len(limits)), key=lambda c: limits[c][1] - limits[c][0]),
        )
        for done, column in enumerate(order):
            widths[column] += min(
                limits[column][1] - widths[column], max(0.0, room - sum(widths)) / (len(order) - done)
            )
        return widths

    def _indent(self, column: int) -> float:
        """Room for a swatch, or between a column of numbers and the text after it."""
        if column == 0:
            return _SWATCH * bool(self._table.swatches)
        return 70.0 * (column in self._table.text_columns)

    def _wrapped(self, cells: Sequence[str], widths: dict[int, float], style: Style) -> dict[int, list[str]]:
        return {c: self._pages.wrapped(cells[c], style, w - 2 * _ACROSS - self._indent(c)) for c, w in widths.items()}

    def _height(self, cells: Sequence[str], widths: dict[int, float], style: Style) -> float:
        return max(map(len, self._wrapped(cells, widths, style).values())) * style.leading + 2 * _DOWN

    def _opening(self, widths: dict[int, float]) -> float:
        heights = [self._height(cells, widths, _STRONG) for cells in (self._table.header, *self._table.rows[:30])]
        most = _KEPT_WHOLE * self._pages.height
        return sum(heights) if sum(heights) <= most else min(most, sum(heights[:5]))

    def _draw_header(self, widths: dict[int, float]) -> None:
        pages, lines = self._pages, self._wrapped(self._table.header, widths, _STRONG)
        tallest = min(12, max(map(len, lines.values())))
        pages.fill(pages.y, sum(widths.values()), tallest * _STRONG.leading + 2 * _DOWN, LIGHT.tint)
        pages.y += _DOWN
        for place in range(-tallest, 0):
            self._draw_line({c: text[place] for c, text in lines.items() if -place <= len(text)}, widths, _STRONG)
        pages.y += _DOWN

    def _draw_row(self, cells: Sequence[str], widths: dict[int, float], style: Style, swatch: str) -> None:
        pages, lines = self._pages, self._wrapped(cells, widths, style)
        tallest = max(map(len, lines.values()))
        if pages.need(min(tallest, 8) * style.leading + 2 * _DOWN):
            self._draw_header(widths)
        pages.y += _DOWN
        if swatch:
            pages.painter.setPen(Qt.PenStyle.NoPen)
            pages.painter.setBrush(QColor(swatch))
            pages.painter.drawEllipse(QPointF(pages.left + _ACROSS + 32, pages.y + style.leading / 2), 32.0, 32.0)
        for place in range(tallest):
            if pages.need(style.leading):
                self._draw_header(widths)
            self._draw_line({c: text[place] for c, text in lines.items() if place < len(text)}, widths, style)
        pages.y += _DOWN

    def _draw_line(self, texts: dict[int, str], widths: dict[int, float], style: Style) -> None:
        pages, x = self._pages, self._pages.left
        for column, width in widths.items():
            if column in texts and column in self._table.text_columns:
                pages.write(texts[column], style, x + _ACROSS + self._indent(column), pages.y)
            elif column in texts:
                pages.write(texts[column], style, x + width - _ACROSS, pages.y, right=True)
            x += width
        pages.y += style.leading


def _split(widths: Sequence[float], room: float, most: int) -> list[list[int]]:
    """Groups of up to `most` columns that fit the room, each led by the first column."""
    parts = [[0]]
    for column in range(1, len(widths)):
        last = parts[-1]
        if len(last) > most or (len(last) > 1 and sum(widths[c] for c in (*last, column)) > room):
            parts.append([0])
        parts[-1].append(column)
    return parts
