"""A Report as a PDF. It is set line by line, so on a worker it never holds the window up for long."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF, QRectF
from PySide6.QtGui import QImageReader, QPageSize, QPainter, QPdfWriter

from stepmeans import __version__
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.plots.palette import LIGHT
from stepmeans.report.blocks import Block, Bullets, Facts, Paragraph, Picture, Report, TableBlock
from stepmeans.report.pages import RESOLUTION, SMALL, Pages, Style
from stepmeans.report.pdf_tables import PdfTable

_TITLE, _HEADING, _NUMBER = Style(240, bold=True), Style(135, bold=True), Style(135, LIGHT.accent, bold=True)
_BODY, _LABEL = Style(92), Style(92, LIGHT.muted)
_LETTER_COUNTRIES = (QLocale.Country.UnitedStates, QLocale.Country.Canada)


def pdf_report(report: Report, progress: Progress = QUIET) -> bytes:
    progress.report("Setting the pages")
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer, letter = QPdfWriter(buffer), QLocale.system().territory() in _LETTER_COUNTRIES
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(RESOLUTION)
    writer.setTitle(f"{report.title}: {report.subtitle}")
    writer.setCreator(f"Stepmeans {__version__}")
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        pages = Pages(writer, painter, f"{report.title} · {report.subtitle}", progress)
        pages.flow(report.title, _TITLE)
        pages.flow(report.subtitle, _LABEL)
        pages.fill(pages.y + 80, pages.width, 18, LIGHT.accent)
        pages.skip(120)
        for number, section in enumerate(report.sections, 1):
            pages.skip(150)
            pages.need(_HEADING.leading + 60 + _opening(pages, section.blocks))
            pages.flow(section.title, _HEADING, pages.length(str(number), _NUMBER) + 80, (str(number), _NUMBER))
            pages.skip(60)
            for place, block in enumerate(section.blocks):
                if place:
                    pages.need(_opening(pages, section.blocks[place:]))
                _draw(pages, block)
    return bytes(buffer.data().data())


def _opening(pages: Pages, blocks: Sequence[Block]) -> float:
    """The room that keeps these blocks' start on one page. A paragraph stays with what it introduces."""
    match blocks:
        case [Paragraph(text), *rest]:
            lines = len(pages.wrapped(text, _BODY, pages.width))
            return lines * _BODY.leading + 80 + _opening(pages, rest[:1]) if lines < 8 else 3 * _BODY.leading
        case [Picture() as picture, *_]:
            return _picture_height(pages, picture)
        case [TableBlock() as table, *_]:
            return PdfTable(pages, table).opening
        case [Facts(items) | Bullets(items), *_]:
            return min(len(items), 8) * (_BODY.leading + 25)
    return 0.0


def _draw(pages: Pages, block: Block) -> None:
    match block:
        case Paragraph():
            pages.flow(block.text, _BODY)
        case Bullets():
            for item in block.items:
                pages.flow(item, _BODY, 130, ("•", _LABEL))
                pages.skip(25)
        case Facts():
            indent = min(1_500, max([700, *(pages.length(label, _LABEL) + 180 for label, _ in block.pairs)]))
            for label, value in block.pairs:
                pages.flow(value, _BODY, indent, (label, _LABEL))
                pages.skip(25)
        case TableBlock():
            PdfTable(pages, block).draw()
        case Picture():
            with _reader(block) as reader:
                image = reader.read()  # QImage.fromData would hold the GIL, and with it the window.
            height = pages.width * image.height() / image.width()
            pages.need(_picture_height(pages, block))
            pages.painter.drawImage(QRectF(pages.left, pages.y, pages.width, height), image)
            pages.y += height + 20
            pages.flow(block.caption, SMALL)
            pages.skip(60)
    pages.skip(80 * (not isinstance(block, TableBlock)))


def _picture_height(pages: Pages, picture: Picture) -> float:
    with _reader(picture) as reader:
        size = reader.size()
    caption = len(pages.wrapped(picture.caption, SMALL, pages.width)) * SMALL.leading
    return pages.width * size.height() / size.width() + 20 + caption


@contextmanager
def _reader(picture: Picture) -> Iterator[QImageReader]:
    """A reader does not keep its buffer alive."""
    buffer = QBuffer()
    buffer.setData(picture.png)
    yield QImageReader(buffer)
