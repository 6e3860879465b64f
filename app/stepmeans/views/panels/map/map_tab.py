"""The Map tab."""

from PySide6.QtCore import QMargins, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from stepmeans.analysis.fit.projection import Axis
from stepmeans.data.words import percent
from stepmeans.model.placement import Placement
from stepmeans.model.playback import Playback
from stepmeans.views.panels.map.live_map import LiveMap
from stepmeans.views.panels.map.pointer import Pointer
from stepmeans.views.panels.map.transport import Transport
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import (
    STRETCH,
    Banner,
    Choice,
    action_button,
    button,
    check_box,
    column,
    icon_button,
    row,
    rule,
)
from stepmeans.views.widgets.text import label

_MOST_COMPONENTS = 200


class MapTab(QWidget):
    def __init__(self, playback: Playback, placement: Placement, actions: Actions) -> None:
        super().__init__()
        self._placement, self._document = placement, playback.document
        view = self.view = LiveMap(playback)
        self.pointer = Pointer(view, placement)
        self.transport = Transport(playback, actions)
        self.across, self.up = Choice("Horizontal axis", letters=9), Choice("Vertical axis", letters=9)
        self.loadings, self.multiplied = QCheckBox("Loadings"), check_box("With multipliers", True)
        self.loadings.setToolTip("Draw each feature as an arrow")
        self.multiplied.setToolTip("Components of the multiplied features, which is the geometry that k-means sees")
        self.lesson = Banner(icon_button("close", "Close the lesson's text", lambda: self.lesson.hide()), role="hint")
        self.placing = Banner(button("Cancel", self._placement.cancel, "link"), role="hint")

        whole = actions.on("whole-map", view.show_everything)
        actions.on("zoom-in", lambda: view.zoom(1.5))
        actions.on("zoom-out", lambda: view.zoom(1 / 1.5))
        for name, box in ("loadings", self.loadings), ("multiplied", self.multiplied):
            action = actions.on(name, box.toggle)
            action.setChecked(box.isChecked())
            box.toggled.connect(action.setChecked)

        axes = row(label("x", "muted"), (self.across, 2), label("y", "muted"), (self.up, 2), spacing=6)
        options = row((axes, 8), self.loadings, self.multiplied, STRETCH, action_button(whole), spacing=12)
        top = column(self.lesson, self.placing, options, margin=QMargins(12, 8, 8, 0), spacing=6)
        self.setLayout(column(top, (view, 1), rule(), self.transport, spacing=0))
        self.setFocusProxy(view)

        self.across.chosen.connect(self._choose_axes)
        self.up.chosen.connect(self._choose_axes)
        self.loadings.toggled.connect(self._choose_options)
        self.multiplied.toggled.connect(playback.set_multiplied)
        playback.multiplied_changed.connect(self._choose_options)
        view.shown.connect(self._show_axes)
        self._placement.changed.connect(self._show_placing)
        self._document.table_changed.connect(self.lesson.hide)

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
            self._document.select(None)
        else:
            super().keyPressEvent(event)

    def _choose_axes(self) -> None:
        self.view.set_axes((self.across.value, self.up.value))

    def _choose_options(self) -> None:
        self.multiplied.setChecked(self.view.playback.multiplied)
        self.view.show_loadings = self.loadings.isChecked()
        self.view.redraw()

    def _show_axes(self) -> None:
        if self.view.picture is None:
            return
        projection = self.view.picture.projection
        shares = projection.components.shares[:_MOST_COMPONENTS].tolist()
        options = [
            (f"PC{place + 1}  {percent(share, 0)}", Axis("component", place)) for place, share in enumerate(shares)
        ]
        options += [(name, Axis("coordinate", place)) for place, name in enumerate(projection.names)]
        for choice, axis in zip((self.across, self.up), projection.axes, strict=True):
            choice.set_options([*options, ("Row number", Axis("row"))])
            choice.set_value(axis)
        self.loadings.setEnabled(projection.shows_components)
        self.multiplied.setEnabled(any(axis.kind == "component" for axis in projection.axes))

    def _show_placing(self) -> None:
        placement, fit = self._placement, self._document.fit
        how = "Click the map" if placement.mode == "click" else "Pick a row, on the map or in the Data tab,"
        self.placing.say(
            f"{how} for centroid {len(placement.placed) + 1} of {fit.k}." if placement.mode and fit else ""
        )
        if placement.mode and self.isVisible():
            self.view.setFocus()
