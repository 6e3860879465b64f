"""Setting text on the pages of a PDF. Lengths are in tenths of a point, which keeps the letters evenly spaced."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPdfWriter, QTextLayout, QTextOption

from stepmeans.core.runtime.progress import Progress
from stepmeans.plots.palette import LIGHT

RESOLUTION = 720
_SIDE, _TOP, _BOTTOM = 560, 560, 680
_FAMILIES = ["Segoe UI", "Helvetica Neue", "Liberation Sans", "Arial", "DejaVu Sans"]  # Their digits are of one width.


@dataclass(frozen=True)
class Style:
    size: int
    color: str = LIGHT.text
    bold: bool = False

    @property
    def leading(self) -> float:
        return 1.42 * self.size

    @property
    def font(self) -> QFont:
        font = QFont(_FAMILIES)
        font.setPixelSize(self.size)
        font.setWeight(QFont.Weight.DemiBold if self.bold else QFont.Weight.Normal)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setFeature(QFont.Tag("liga"), 0)  # Or "ff" in a hash is copied out as one letter.
        return font


SMALL = Style(80, LIGHT.muted)


class Pages:
    """`y` is how far down the current page is filled."""

    def __init__(self, writer: QPdfWriter, painter: QPainter, footer: str, progress: Progress) -> None:
        self.painter = painter
        self.left, self.width = float(_SIDE), writer.width() - 2.0 * _SIDE
        self.y, self.bottom = float(_TOP), float(writer.height() - _BOTTOM)
        self._writer, self._footer, self._progress = writer, footer, progress
        self._number = 1
        self._fonts: dict[Style, tuple[QFont, QFontMetricsF]] = {}
        self._write_footer()

    @property
    def height(self) -> float:
        return self.bottom - _TOP

    def need(self, height: float) -> bool:
        """Turn the page unless this much room is left, and say whether it was turned."""
        self._progress.check()
        if self.y + height <= self.bottom or self.y == _TOP:
            return False
        self._writer.newPage()
        self._number += 1
        self.y = _TOP
        self._write_footer()
        return True

    def skip(self, height: float) -> None:
        self.y += height * (self.y > _TOP)

    def length(self, text: str, style: Style) -> float:
        return self._font(style)[1].horizontalAdvance(text)

    def wrapped(self, text: str, style: Style, width: float) -> list[str]:
        lines = []
        for paragraph in text.replace("\t", " ").splitlines() or [""]:
            if self.length(paragraph, style) <= width:
                lines.append(paragraph)
                continue
            layout, units = QTextLayout(paragraph, self._font(style)[0]), paragraph.encode("utf-16-le", "replace")
            option = QTextOption()
            option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
            layout.setTextOption(option)
            layout.beginLayout()
            while (line := layout.createLine()).isValid():
                line.setLineWidth(width)
                start = 2 * line.textStart()  # Qt counts in UTF-16.
                lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le", "replace").rstrip())
            layout.endLayout()
        return lines

    def write(self, text: str, style: Style, x: float, y: float, right: bool = False) -> None:
        """One line, whose top is at y, and which starts or with `right` ends at x."""
        self.painter.setFont(self._font(style)[0])
        self.painter.setPen(QColor(style.color))
        self.painter.drawText(QPointF(x - self.length(text, style) * right, y + 1.06 * style.size), text)

    def flow(self, text: str, style: Style, indent: float = 0, label: tuple[str, Style] | None = None) -> None:
        """Running text, which may cross pages. The label stands in the indent."""
        lines = self.wrapped(text, style, self.width - indent)
        labels = self.wrapped(label[0], label[1], indent - 40) if label else []
        self.need(min(max(len(lines), len(labels)), 3) * style.leading)
        for place in range(max(len(lines), len(labels))):
            self.need(style.leading)
            if label and place < len(labels):
                self.write(labels[place], label[1], self.left, self.y)
            if place < len(lines):
                self.write(lines[place], style, self.left + indent, self.y)
            self.y += style.leading

    def fill(self, y: float, width: float, height: float, color: str) -> None:
        self.painter.fillRect(QRectF(self.left, y, width, height), QColor(color))

    def _font(self, style: Style) -> tuple[QFont, QFontMetricsF]:
        if style not in self._fonts:
            self._fonts[style] = style.font, QFontMetricsF(style.font)
        return self._fonts[style]

    def _write_footer(self) -> None:
        y = self.bottom + 220
        self.fill(y - 50, self.width, 4, LIGHT.line)
        footer = self._font(SMALL)[1].elidedText(self._footer, Qt.TextElideMode.ElideMiddle, self.width - 600)
        self.write(footer, SMALL, self.left, y)
        self.write(f"Page {self._number}", SMALL, self.left + self.width, y, right=True)
