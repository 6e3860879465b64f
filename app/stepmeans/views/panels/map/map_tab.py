"""The Map tab."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QMargins, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QStackedWidget, QToolButton, QWidget

from stepmeans.analysis.fit.projection import Axis, Projection
from stepmeans.analysis.results.bands import Bands, band_names, bands_of
from stepmeans.data.words import percent
from stepmeans.model.jobs import Job
from stepmeans.model.placement import Placement
from stepmeans.model.playback import Playback
from stepmeans.model.selection import Selection
from stepmeans.plots.maps.raster_plot import RasterPlot
from stepmeans.plots.maps.territory_picture import has_places
from stepmeans.views.panels.map.legend import Legend
from stepmeans.views.panels.map.live_map import LiveMap
from stepmeans.views.panels.map.live_territories import LiveTerritories
from stepmeans.views.panels.map.pointer import Pointer
from stepmeans.views.panels.map.transport import Transport
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import (
    STRETCH,
    Banner,
    Choice,
    action_button,
    button,
    column,
    holding,
    icon_button,
    row,
    rule,
)
from stepmeans.views.widgets.text import label

_MOST_COMPONENTS = 200


class MapTab(QWidget):
    def __init__(self, playback: Playback, placement: Placement, selection: Selection, actions: Actions) -> None:
        super().__init__()
        self._placement, self._document, self._actions = placement, playback.document, actions
        view = self.view = LiveMap(playback, selection)
        self.pointer, self.legend = Pointer(view, placement, selection), Legend(playback, selection)
        self.places = LiveTerritories(playback, selection, lambda: view.look)
        self.views = QStackedWidget()
        for each in view, self.places:
            self.views.addWidget(each)
        self.shown_by = Choice("Show", [("Places", self.places), ("Features", view)], letters=7)
        self.transport = Transport(playback, actions)
        self.across, self.up = Choice("Horizontal axis", letters=9), Choice("Vertical axis", letters=9)
        self.color = Choice("Color", letters=9)
        self.color.setMaximumWidth(220)
        self.waiting = label("Drawing the map…", "muted")
        view.viewport().setLayout(column(STRETCH, row(STRETCH, self.waiting, STRETCH), STRETCH))
        self._banding = Job(self._document.jobs)
        options = icon_button("more", "Feature arrows, and components with or without the multipliers")
        options.setMenu(QMenu(options))
        options.menu().addActions([actions["loadings"], actions["multiplied"]])
        options.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.placing = Banner(button("Cancel", self._placement.cancel, "link"), role="hint")

        whole = actions.on("whole-map", lambda: self._in_sight.show_everything())
        actions.on("zoom-in", lambda: self._in_sight.zoom(1.5))
        actions.on("zoom-out", lambda: self._in_sight.zoom(1 / 1.5))
        actions["multiplied"].setChecked(True)
        actions.on("multiplied", lambda: playback.set_multiplied(actions["multiplied"].isChecked()))
        actions.on("loadings", self._choose_options)

        self.axes = holding(row(label("x", "muted"), (self.across, 1), label("y", "muted"), (self.up, 1), spacing=6))
        coloring = label("Color", "muted"), (self.color, 2)
        line = row(self.shown_by, (self.axes, 6), *coloring, STRETCH, options, action_button(whole), spacing=6)
        top = column(self.placing, line, margin=QMargins(12, 4, 8, 0), spacing=6)
        self._middle = row((self.views, 1), self.legend, spacing=0)
        self.legend.resized.connect(self._place_legend)
        self.setLayout(column(top, (self._middle, 1), rule(), self.transport, spacing=0))
        self.setFocusProxy(view)
        self.setTabOrder(view, self.places)
        self.setTabOrder(self.places, self.legend.table)

        self.across.chosen.connect(self._choose_axes)
        self.up.chosen.connect(self._choose_axes)
        self.shown_by.chosen.connect(self._choose_view)
        self._document.fit_changed.connect(self._choose_view)
        self.color.chosen.connect(self._choose_color)
        playback.multiplied_changed.connect(self._choose_options)
        self._document.table_changed.connect(lambda: self.color.set_options([]))
        for signal in self._document.table_changed, self._document.columns_changed:
            signal.connect(self._list_colors)
        view.shown.connect(self._show_axes)
        for signal in view.shown, self._document.state_changed:
            signal.connect(lambda: self.waiting.setVisible(view.picture is None and not self._document.problem))
        self._placement.changed.connect(self._show_placing)

    @property
    def _in_sight(self) -> RasterPlot:
        return self.places if self.views.currentWidget() is self.places else self.view

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Plain keys step while the map has the focus; elsewhere they belong to sliders and tables."""
        transport, keys = self.transport, Qt.Key
        actions = {
            keys.Key_Home: transport.first,
            keys.Key_Left: transport.back,
            keys.Key_Right: transport.next,
            keys.Key_End: transport.last,
            keys.Key_Space: transport.play,
        }
        if action := actions.get(keys(event.key())):
            action.trigger()
        elif event.key() == keys.Key_Escape:
            self._placement.cancel()
            self._actions["deselect"].trigger()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_legend()

    def _place_legend(self) -> None:
        """Beside open details, a legend with long names would leave the map a strip."""
        below, way = self.legend.wanted_width > self.width() * 0.4, QBoxLayout.Direction
        self.legend.stand(below)
        self.legend.trails.setVisible(self._in_sight is self.view and not below)
        self._middle.setDirection(way.TopToBottom if below else way.LeftToRight)

    def _choose_view(self) -> None:
        """Centroids can be placed by hand only among the features."""
        fit, had_focus = self._document.fit, self._in_sight.hasFocus()
        is_located = fit is not None and has_places(fit)
        self.shown_by.setVisible(is_located)
        self.views.setCurrentWidget(self.shown_by.value if is_located and not self._placement.mode else self.view)
        self.axes.setVisible(self._in_sight is self.view)
        self._place_legend()
        self.setFocusProxy(self._in_sight)
        if had_focus:
            self.setFocus()

    def _choose_axes(self) -> None:
        self.view.set_axes((self.across.value, self.up.value))

    def _choose_options(self) -> None:
        self._actions["multiplied"].setChecked(self.view.playback.multiplied)
        self.view.show_loadings = self._actions["loadings"].isChecked()
        self.view.redraw()

    def _list_colors(self) -> None:
        table = self._document.table
        names = band_names(table, self._document.recipe.roles) if table else []
        self.color.set_options([("Cluster", None), *((name, name) for name in names)])
        self._show_bands(None)
        self._choose_color()

    def _choose_color(self) -> None:
        table, name = self._document.table, self.color.value
        if table and name:
            roles = self._document.recipe.roles
            self._banding.start(lambda _: bands_of(table, roles, name), self._show_bands)
        else:
            self._banding.cancel()
            self._show_bands(None)

    def _show_bands(self, bands: Bands | None) -> None:
        self.view.set_look(replace(self.view.look, bands=bands))
        self.legend.show_bands(bands)
        self.places.redraw()

    def _show_axes(self) -> None:
        if self.view.picture is None:
            return
        projection = self.view.picture.projection
        shares = projection.components.shares[:_MOST_COMPONENTS].tolist()
        options = [
            (f"PC{place + 1} {percent(share, 0)}: {_leading(projection, place)}", Axis("component", place))
            for place, share in enumerate(shares)
        ]
        options += [(name, Axis("coordinate", place)) for place, name in enumerate(projection.names)]
        for choice, axis in zip((self.across, self.up), projection.axes, strict=True):
            choice.set_options([*options, ("Row number", Axis("row")), ("None", Axis("none"))])
            choice.set_value(axis)
        self._actions["loadings"].setEnabled(projection.shows_components)
        self._actions["multiplied"].setEnabled(any(axis.kind == "component" for axis in projection.axes))

    def _show_placing(self) -> None:
        self._choose_view()
        placement, fit = self._placement, self._document.fit
        how = "Click the map" if placement.mode == "click" else "Pick a row, on the map or in the Data tab,"
        self.placing.say(
            f"{how} for centroid {len(placement.placed) + 1} of {fit.k}." if placement.mode and fit else ""
        )
        if placement.mode and self.isVisible():
            self.view.setFocus()


def _leading(projection: Projection, component: int) -> str:
    """Return the features that a component mostly consists of."""
    squares = np.square(projection.components.loadings[component])
    largest = np.argsort(-squares.round(9), kind="stable")[:2]
    return ", ".join(projection.names[at] for at in largest if squares[at] > squares.max() / 3)
