"""Any plot as an image or an SVG drawing, on white and with its legend. Main thread only, but for `png_bytes`."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QIODevice, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPaintDevice, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView

from stepmeans.plots.palette import LIGHT
from stepmeans.plots.plot import Plot

ZOOM = 2
"""Image pixels to a screen point: sharp on a slide and on paper."""
_SWATCH, _MARGIN = 18, 16


def plot_image(plot: Plot) -> QImage:
    with plot.on_paper():
        image = QImage(_whole_size(plot) * ZOOM, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ZOOM)  # Unlike a scaled painter, this also enlarges the markers.
        image.fill(plot.backgroundBrush().color())
        _paint(plot, image)
    return image


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG", 60)  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_bytes(plot: Plot) -> bytes:
    """Lines, markers and text stay shapes. A density image of many rows stays an image, inside the file."""
    with plot.on_paper():
        return _svg(plot)


def _svg(plot: Plot) -> bytes:
    # Qt's drawings do not clip, or in SVG 1.1 clip wrongly. So what lies between the axes is drawn apart.
    box = plot.plotItem.vb
    inside = _drawing(plot, without=[item for item in plot.plotItem.childItems() if item is not box])
    around, area = _drawing(plot, without=[box]), box.sceneBoundingRect()
    clip = f'<rect x="{area.x():g}" y="{area.y():g}" width="{area.width():g}" height="{area.height():g}"/>'
    layers = (
        f'<rect width="100%" height="100%" fill="{plot.backgroundBrush().color().name()}"/>'
        f'<clipPath id="axes">{clip}</clipPath>'
        f'<g clip-path="url(#axes)">{inside[inside.index("<g ") : inside.rindex("</svg>")]}</g>'
    )
    whole = around.replace("<g ", f"{layers}<g ", 1).replace('version="1.2" baseProfile="tiny"', 'version="1.1"', 1)
    whole = whole.replace("<image ", '<image style="image-rendering:pixelated" ')  # Or a heat map's cells would blur.
    # Where the font is unknown, a viewer would fall back on one with serifs.
    return re.sub(r'( font-family="[^"<>]*)"(?=[^<>]*>)', r'\1, sans-serif"', whole).encode()


def _drawing(plot: Plot, without: Sequence[QGraphicsItem]) -> str:
    """On no background."""
    from PySide6.QtSvg import QSvgGenerator

    buffer, drawing, background = QBuffer(), QSvgGenerator(), plot.backgroundBrush()
    drawing.setOutputDevice(buffer)
    drawing.setSize(_whole_size(plot))
    drawing.setViewBox(QRect(QPoint(), _whole_size(plot)))
    drawing.setResolution(plot.logicalDpiX())
    items = [item for item in plot.scene().items() if hasattr(item, "setExportMode")]

    def set_exporting(on: bool) -> None:
        plot.setBackgroundBrush(QBrush() if on else background)
        for item in items:
            item.setExportMode(on, {"antialias": True})
        for hidden in without:
            hidden.setOpacity(0.0 if on else 1.0)  # Hiding an axis would move the others.

    set_exporting(True)
    try:
        _paint(plot, drawing)
    finally:
        set_exporting(False)
    return bytes(buffer.data().data()).decode()


def _paint(plot: Plot, device: QPaintDevice) -> None:
    area = plot.viewport().rect()
    plot.scene().prepareForPaint()
    with QPainter(device) as painter:
        painter.setFont(plot.font())
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        QGraphicsView.render(plot, painter, QRectF(area), area, Qt.AspectRatioMode.IgnoreAspectRatio)
        for (color, text), place in zip(plot.key, _key_places(plot), strict=True):
            painter.setPen(QColor(LIGHT.text))
            painter.drawText(
                place.adjusted(_SWATCH if color else 0, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, _plain(text)
            )
            if color:
                painter.fillRect(QRect(place.left(), place.center().y() - 5, 12, 12), QColor(color))


def _key_places(plot: Plot) -> list[QRect]:
    """Return where each entry of the legend goes: in lines under the plot, so that long names stay whole."""
    metrics, size, places = plot.fontMetrics(), plot.viewport().size(), []
    widths = [metrics.horizontalAdvance(_plain(text)) + _SWATCH + _MARGIN for _, text in plot.key]
    across = max(1, (size.width() - _MARGIN) // max(widths, default=1))
    for entry in range(len(widths)):
        line, place = divmod(entry, across)
        height = metrics.height() + 4
        places.append(QRect(_MARGIN + place * max(widths), size.height() + 4 + line * height, max(widths), height))
    return places


def _whole_size(plot: Plot) -> QSize:
    places, size = _key_places(plot), plot.viewport().size()
    return QSize(size.width(), places[-1].bottom() + 8) if places else size


def _plain(text: str) -> str:
    return " ".join(text.split())
