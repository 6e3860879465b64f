"""Where a report's pictures are drawn: on plots that are never shown."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QLoggingCategory, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.frame import make_frame
from stepmeans.analysis.fit.projection import make_projection
from stepmeans.analysis.results.bands import bands_of
from stepmeans.core.errors import Refusal
from stepmeans.display import has_display
from stepmeans.plots.maps.cluster_map import ClusterMap
from stepmeans.plots.maps.map_picture import Look, Viewport, make_picture
from stepmeans.plots.maps.territory_map import TerritoryMap
from stepmeans.plots.maps.territory_picture import draw_territories
from stepmeans.plots.palette import LIGHT
from stepmeans.plots.plot import Plot
from stepmeans.plots.saving import ZOOM, plot_image, png_bytes

Value = TypeVar("Value")

WIDTH = 820
_MAP_HEIGHT = 500


class Pictures:
    """Widgets live on the main thread alone. `on_main` makes a call there and returns its result.

    Only short calls go through it, so a report can be built on a worker while the window stays alive.
    """

    def __init__(self, on_main: Callable[[Callable[[], Any]], Any]) -> None:
        self._on_main = on_main

    @classmethod
    def without_window(cls) -> "Pictures":
        if QApplication.instance() is None:
            # Off Linux the usual platform needs no display, and is the only one that finds the fonts.
            platform = [] if has_display() else ["-platform", "offscreen"]
            QLoggingCategory.setFilterRules("qt.*.warning=false\ndefault.warning=false")
            QApplication(["stepmeans", *platform])
        if not QFontDatabase.families():
            raise Refusal("This machine has no font to set a report in. Install one, such as fonts-dejavu-core.")
        return cls(lambda call: call())

    def picture(self, build: Callable[[], Plot], height: int = 250) -> bytes:
        """A PNG of the plot that `build` makes."""
        return png_bytes(self._using(build, height, plot_image))

    def map(self, fit: Fit) -> bytes:
        frame, projection = make_frame(fit), make_projection(fit)

        def build() -> ClusterMap:
            plot = ClusterMap(LIGHT)
            plot.set_titles(*projection.titles)
            plot.axis("left").setWidth(76)  # Fixed, so that the room that is measured is the room there will be.
            return plot

        picture = make_picture(frame, projection, self._using(build, _MAP_HEIGHT, _measure))

        def draw(plot: ClusterMap) -> Any:
            plot.show_picture(picture)
            return plot_image(plot)

        return png_bytes(self._using(build, _MAP_HEIGHT, draw))

    def places(self, fit: Fit, coloring: str | None) -> bytes:
        """`coloring` is a column, or None for the clusters."""
        build, look = (
            partial(TerritoryMap, LIGHT),
            Look(bands_of(fit.table, fit.recipe.roles, coloring) if coloring else None),
        )
        picture = draw_territories(make_frame(fit), self._using(build, _MAP_HEIGHT, _measure), look)

        def draw(plot: TerritoryMap) -> Any:
            plot.show_picture(picture)
            return plot_image(plot)

        return png_bytes(self._using(build, _MAP_HEIGHT, draw))

    def _using(self, build: Callable[[], Any], height: int, use: Callable[[Any], Value]) -> Value:
        def call() -> Value:
            plot = build()
            try:
                plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
                plot.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
                plot.resize(WIDTH, height)
                plot.show()
                plot.plotItem.layout.activate()
                plot.grab()  # An axis learns the width of its numbers by painting them.
                plot.plotItem.layout.activate()
                return use(plot)
            finally:
                plot.hide()
                plot.deleteLater()
                QApplication.sendPostedEvents(plot, QEvent.Type.DeferredDelete)

        result: Value = self._on_main(call)
        return result


def _measure(plot: Plot) -> Viewport:
    area = plot.plotItem.vb.rect()
    return Viewport((round(area.width() * ZOOM), round(area.height() * ZOOM)), ZOOM)
