"""The scrolling list of columns."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QMargins, QTimer
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton, QWidget

from stepmeans.analysis.results.explanation import explain
from stepmeans.analysis.results.overview import Overview, overview
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.jobs import Job
from stepmeans.model.playback import Playback
from stepmeans.views.dialogs.features import FeatureDialog, ManyDialog
from stepmeans.views.panels.features.feature_row import FeatureRow
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, column, icon_button, named, row, scrolling
from stepmeans.views.widgets.text import label

_BATCH = 8  # Rows are made as they scroll near, so that thousands of columns cost nothing.


class FeatureList(QWidget):
    def __init__(self, playback: Playback, actions: Actions) -> None:
        super().__init__()
        self._document, self._playback = playback.document, playback
        self.rows: dict[str, FeatureRow] = {}
        self._names: list[str] = []
        self._overviews: dict[tuple, Overview] = {}
        self._asked: set[tuple] = set()
        self._surveying = Job(self._document.jobs)

        self.filter = named(QLineEdit(placeholderText="Filter", clearButtonEnabled=True), "Filter the columns")
        more = icon_button("more", "Change many features, or add a ratio")
        more.setMenu(self._menu(actions))
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._list = column(spacing=0)
        self.area = scrolling(column(self._list, STRETCH))
        header = row(label("Features", "heading"), (self.filter, 1), more, margin=QMargins(12, 6, 6, 2), spacing=10)
        self.setLayout(column(header, (self.area, 1), spacing=2))

        self.setFocusProxy(self.filter)

        self._growing = QTimer(self, singleShot=True, interval=0)
        self._growing.timeout.connect(self._grow)
        self.area.verticalScrollBar().valueChanged.connect(lambda: self._growing.start())
        self.filter.textChanged.connect(self._refresh)
        self._document.table_changed.connect(self._forget)
        self._document.recipe_changed.connect(self._refresh)
        self._document.columns_changed.connect(self._refresh)
        self._document.fit_changed.connect(self._show_shares)
        self._document.selection_changed.connect(self._show_flips)
        self._playback.frame_changed.connect(self._show_flips)

    def _menu(self, actions: Actions) -> QMenu:
        document, menu = self._document, QMenu(self)
        for action, triggered in {
            "reset-multipliers": lambda: document.edit(document.recipe.with_equal_multipliers(), "the reset"),
            "set-features": lambda: ManyDialog(self, document, self._names).open(),
            "features-off": self._switch_all_off,
        }.items():
            menu.addAction(actions.on(action, triggered))
        menu.addAction(actions["add-formula"])
        return menu

    def _switch_all_off(self) -> None:
        recipe = self._document.recipe
        features = tuple(feature.but(enabled=False) for feature in recipe.features)
        self._document.edit(recipe.but(features=features), "switching all features off")

    def _forget(self) -> None:
        self._surveying.cancel()
        self._overviews, self._asked = {}, set()
        self._clear([])
        self.filter.blockSignals(True)
        self.filter.clear()
        self.filter.blockSignals(False)

    def _clear(self, names: list[str]) -> None:
        for old in self.rows.values():
            old.hide()
            old.deleteLater()
        self.rows, self._names = {}, names
        self._growing.start()

    def _refresh(self) -> None:
        table, recipe = self._document.table, self._document.recipe
        if table is None:
            return
        wanted = self.filter.text().strip().casefold()
        computed_first = sorted(table.columns, key=lambda column: column.origin is None)
        names = [column.name for column in computed_first if wanted in column.name.casefold()]
        if names != self._names:
            self._clear(names)
        features = {feature.name: feature for feature in recipe.features}
        for name, widget in self.rows.items():
            widget.show_feature(features.get(name) or recipe.feature(name))
        self._show_shares()
        self._survey()

    def _grow(self) -> None:
        room = self.area.verticalScrollBar().value() + 2 * max(self.area.height(), 400)
        if len(self.rows) == len(self._names) or (self._list.sizeHint().height() > room and self.rows):
            return
        for name in self._names[len(self.rows) :][:_BATCH]:
            before: QWidget = next(reversed(self.rows.values())).squared if self.rows else self.filter
            widget = self.rows[name] = FeatureRow(
                self._document, name, lambda n: FeatureDialog(self, self._document, n).open()
            )
            self._list.addWidget(widget)
            for control in widget.switch, widget.more, widget.slider, widget.multiplier, widget.squared:
                self.setTabOrder(before, control)
                before = control
        self._refresh()
        for widget in self.rows.values():
            widget.show()
        self._show_flips()
        self._growing.start()

    def _show_shares(self) -> None:
        fit, recipe, shares = self._document.fit, self._document.recipe, {}
        if fit and [feature.name for feature in recipe.enabled] == fit.space.names:
            values = fit.prepared.distance_shares([feature.multiplier for feature in recipe.enabled])
            shares = dict(zip(fit.space.names, values.round(12).tolist(), strict=True))  # Equal ones stay equal.
        for name, widget in self.rows.items():
            widget.share.set_value(shares.get(name, math.nan))

    def _show_flips(self) -> None:
        frame, selected, flips = self._playback.frame, self._document.selected, {}
        if frame and selected is not None and frame.fit.position_of(selected) is not None:
            why = explain(frame.fit, selected, frame.index, np.array(frame.multipliers))
            flips = dict(zip(frame.fit.space.names, why.flips, strict=True))
        for name, widget in self.rows.items():
            widget.slider.set_flips(flips.get(name, []))

    def _key(self, name: str) -> tuple:
        recipe, table = self._document.recipe, self._document.table
        steps = tuple(outcome.step for outcome in table.history) if table else ()
        return recipe.feature(name).but(enabled=True, multiplier=1.0, reason=""), steps, recipe.row_weight

    def _survey(self) -> None:
        table, recipe = self._document.table, self._document.recipe
        keys = {name: self._key(name) for name in self.rows}
        for name, key in keys.items():
            if key in self._overviews and self.rows[name].histogram.counts is not self._overviews[key].counts:
                self.rows[name].show_overview(self._overviews[key])
        missing = [key for key in keys.values() if key not in self._overviews]
        if table is None or set(missing) <= self._asked:
            return
        self._asked = set(missing)

        def work(progress: Progress) -> None:
            for key in missing:
                progress.check()
                self._surveying.publish(progress, partial(self._keep, key, overview(table, recipe, key[0])))

        self._surveying.start(work, lambda _: None)

    def _keep(self, key: tuple, found: Overview) -> None:
        self._overviews[key] = found
        self._survey()
