"""A Report as a PDF. Qt's text engine sets each block from the same template as the web page, and breaks long ones."""

import html
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import zip_longest
from string import Template

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QImageReader, QPageSize, QPainter, QPdfWriter, QTextDocument, QTextOption

from stepmeans.analysis.results.result_table import ResultTable
from stepmeans.bundled import resource
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.plots.palette import LIGHT
from stepmeans.report.blocks import Bullets, Paragraph, Picture, Report, Section
from stepmeans.report.html import html_block
from stepmeans.version import RELEASE

_LETTER_COUNTRIES = (QLocale.Country.UnitedStates, QLocale.Country.Canada)
_FAMILIES = ["Segoe UI", "Helvetica Neue", "Liberation Sans", "Arial", "DejaVu Sans"]  # Their digits are of one width.
_MARGIN, _GAP = 70, 12
_HEADING_ROOM = 110
_STRIP_BYTES = 100_000


def pdf_report(report: Report, progress: Progress = QUIET) -> bytes:
    progress.report("Setting the pages")
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer, letter = QPdfWriter(buffer), QLocale.system().territory() in _LETTER_COUNTRIES
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96)
    writer.setTitle(f"{report.title}: {report.subtitle}")
    writer.setCreator(f"Stepmeans {RELEASE}")
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        pages = _Pages(writer, painter, f"{report.title} · {report.subtitle}")
        pages.place(
            pages.set(f"<h1>{html.escape(report.title)}</h1><p class='label'>{html.escape(report.subtitle)}</p>")
        )
        for number, section in enumerate(report.sections, 1):
            for markup, picture in _pieces(number, section, pages):
                progress.check()
                pages.place(pages.set(markup), picture)
    return bytes(buffer.data().data())


def _pieces(number: int, section: Section, pages: "_Pages") -> Iterator[tuple[str, Picture | None]]:
    """A heading stays with what follows it, and so does the sentence that leads to a list."""
    heading = f"<p>&nbsp;</p><h2><span class='accent'>{number}</span>&nbsp; {html.escape(section.title)}</h2>"
    for block, following in zip_longest(section.blocks, section.blocks[1:]):
        if heading and isinstance(block, Picture):
            pages.make_room(pages.height_of(block) + _HEADING_ROOM)
            yield heading, None
            heading = ""
        elif heading:
            pages.make_room(2 * _HEADING_ROOM)
        elif isinstance(following, Bullets) and isinstance(block, Paragraph):
            pages.make_room(pages.set(html_block(block, True) + html_block(following, True)).size().height() + _GAP)
        for part in pages.narrowed(block) if isinstance(block, ResultTable) else [block]:
            yield (
                (f"{heading}<p style='font-size: 5px'>&nbsp;</p>" if heading else "") + html_block(part, True),
                part if isinstance(part, Picture) else None,
            )
            heading = ""


class _Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter, footer: str) -> None:
        self._writer, self._painter, self._footer = writer, painter, footer
        self.width, self.height = writer.width() - 2 * _MARGIN, writer.height() - 2 * _MARGIN - 10
        self._style = Template(resource("report/paper.css").read_text("utf-8")).substitute(asdict(LIGHT))
        self._font = QFont(_FAMILIES)
        self._font.setPixelSize(12)
        self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._font.setFeature(QFont.Tag("liga"), 0)  # Otherwise "ff" in a hash is copied out as one letter.
        self._number, self._filled = 1, 0.0
        self._write_footer()

    def set(self, markup: str) -> QTextDocument:
        document, option = QTextDocument(), QTextOption()
        option.setUseDesignMetrics(True)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        document.setDefaultTextOption(option)
        document.setDefaultFont(self._font)
        document.setDefaultStyleSheet(self._style)
        document.setDocumentMargin(0)
        document.setIndentWidth(16)
        document.setHtml(f"<body>{markup}</body>")
        document.setTextWidth(self.width)
        return document

    def narrowed(self, table: ResultTable) -> Iterator[ResultTable]:
        """Yield a table that is too wide as several, each led by its first column."""
        first, *others = table.columns
        words = (
            max(
                [len(column.shown(line)[:18]) for line in range(table.line_count)]
                + [len(w) for w in column.title.split()]
                + [1]
            )
            for column in table.columns
        )
        letters, *widths = (16 + 6.2 * min(length, 24) for length in words)
        parts = -(-sum(widths) // (self.width - letters)) or 1
        size = -(-len(others) // int(parts)) or 1
        for start in range(0, len(others) or 1, size):
            part = replace(table, columns=[first, *others[start : start + size]])
            yield replace(part, title="Continued", headline="") if start else part

    def height_of(self, picture: Picture) -> float:
        buffer = QBuffer()
        buffer.setData(picture.png)
        size = QImageReader(buffer).size()
        return self.width * size.height() / size.width()

    def make_room(self, height: float) -> None:
        if self._filled and self._filled + height > self.height:
            self._writer.newPage()
            self._number, self._filled = self._number + 1, 0.0
            self._write_footer()

    def place(self, document: QTextDocument, picture: Picture | None = None) -> None:
        """A block that is longer than a page starts on a new one, and Qt repeats a table's header on each."""
        if picture:
            buffer = QBuffer()
            buffer.setData(picture.png)
            image = QImageReader(buffer).read()  # QImage.fromData would hold the GIL, and with it the window.
            height = self.height_of(picture)
            self.make_room(height + document.size().height())
            # Qt holds the GIL while it compresses an image, so a dense one goes in strips, which overlap.
            strip, scale = image.height() // (1 + len(picture.png) // _STRIP_BYTES) + 1, height / image.height()
            for top in range(0, image.height(), strip):
                part = QRectF(0, top, image.width(), min(strip + 2, image.height() - top))
                place = QRectF(_MARGIN, _MARGIN + self._filled + top * scale, self.width, part.height() * scale)
                self._painter.drawImage(place, image, part)
            self._filled += height
        self.make_room(document.size().height())
        if document.size().height() > self.height:
            document.setPageSize(QSizeF(self.width, self.height))
        for page in range(document.pageCount()):
            self.make_room(self.height if page else 0)
            self._painter.save()
            self._painter.translate(_MARGIN, _MARGIN + self._filled - page * self.height)
            document.drawContents(self._painter, QRectF(0, page * self.height, self.width + 20, self.height))
            self._painter.restore()
            end = (
                document.documentLayout().frameBoundingRect(document.rootFrame()).height()
                if document.pageCount() == 1
                else self.height
            )
            self._filled += min(end, document.size().height()) + _GAP

    def _write_footer(self) -> None:
        painter, font, area = (
            self._painter,
            QFont(self._font),
            QRectF(_MARGIN, _MARGIN + self.height + 24, self.width, 16),
        )
        font.setPixelSize(10)
        painter.setFont(font)
        painter.setPen(QColor(LIGHT.muted))
        painter.fillRect(QRectF(area.left(), area.top() - 5, area.width(), 0.5), QColor(LIGHT.line))
        painter.drawText(
            area, painter.fontMetrics().elidedText(self._footer, Qt.TextElideMode.ElideMiddle, self.width - 80)
        )
        painter.drawText(area, Qt.AlignmentFlag.AlignRight, f"Page {self._number}")
