"""The scrolling list of columns: the features, then the outcomes, then the others."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QMargins, Qt, QTimer
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QMenu, QToolButton, QWidget

from stepmeans.analysis.recipe.defaults import feature_names
from stepmeans.analysis.results.explanation import explain
from stepmeans.analysis.results.overview import Overview, describe_rows_of, overview
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.jobs import Job
from stepmeans.model.playback import Playback
from stepmeans.model.selection import Selection
from stepmeans.views.dialogs.features import FeatureDialog, ManyDialog
from stepmeans.views.panels.features.feature_row import FeatureRow
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, button, column, icon_button, named, row, scrolling
from stepmeans.views.widgets.multiplier_controls import NumberBox
from stepmeans.views.widgets.sections import fold
from stepmeans.views.widgets.text import label

_FEW = 8
_BATCH = 4  # Rows are made as they scroll near, so that thousands of columns cost nothing.


class FeatureList(QWidget):
    def __init__(self, playback: Playback, selection: Selection, actions: Actions) -> None:
        super().__init__()
        self._document, self._playback, self._selection = playback.document, playback, selection
        self.rows: dict[str, FeatureRow] = {}
        self._names: list[str] = []
        self._used: set[str] = set()
        """A feature that is switched off keeps its place, or the next one would slide under the pointer."""
        self._overviews: dict[tuple, Overview] = {}
        self._by: str | None = None
        self._asked: set[tuple] = set()
        self._surveying = Job(self._document.jobs)

        self.filter = named(QLineEdit(placeholderText="Features", clearButtonEnabled=True), "Filter the columns")
        more = icon_button("more", "Change many features")
        more.setMenu(self._menu(actions))
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._list, self._others = column(spacing=0), column(spacing=0)
        self.outcomes = label(role="muted", wrap=True)
        roles = row(label("Outcomes", "heading"), STRETCH, button("Roles…", actions["roles"].trigger, "link"))
        self.unused = fold("", lambda _: self._refresh())
        below = column(roles, self.outcomes, margin=QMargins(12, 10, 6, 6), spacing=0)
        parts = self._list, below, row(self.unused, margin=QMargins(8, 0, 6, 0)), self._others, STRETCH
        self.area = scrolling(column(*parts, spacing=0))
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # The titles stay over the boxes.
        titles = [label(symbol, "muted") for symbol in ("w", "w²")]
        for title, about in zip(
            titles, ("The multiplier", "Its square, which weighs the squared distance"), strict=True
        ):
            title.setFixedWidth(NumberBox.width_for(self))
            title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            title.setToolTip(about)
        header = row((self.filter, 1), more, *titles, margin=QMargins(12, 6, 20, 2), spacing=0)
        self.setLayout(column(header, (self.area, 1), spacing=2))
        self.setFocusProxy(self.filter)

        self._growing = QTimer(self, singleShot=True, interval=2)
        self._growing.timeout.connect(self._grow)
        bar = self.area.verticalScrollBar()
        bar.valueChanged.connect(lambda: self._growing.start())
        bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))
        bar.setEnabled(False)
        self.filter.textChanged.connect(self._refresh)
        self._document.table_changed.connect(self._forget)
        self._document.recipe_changed.connect(self._refresh)
        self._document.columns_changed.connect(self._regroup)
        self._document.fit_changed.connect(self._show_shares)
        self._document.selection_changed.connect(self._show_flips)
        self._playback.frame_changed.connect(self._show_flips)
        selection.changed.connect(self._show_selection)

    def _menu(self, actions: Actions) -> QMenu:
        document, menu = self._document, QMenu(self)
        for action, triggered in {
            "reset-multipliers": lambda: document.edit(document.recipe.with_equal_multipliers(), "the reset"),
            "set-features": lambda: ManyDialog(self, document, self._matching()).open(),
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
        self._arrange([])
        self._used = set()
        self.unused.setChecked(len(self._document.recipe.features) <= _FEW)
        self.filter.blockSignals(True)
        self.filter.clear()
        self.filter.blockSignals(False)

    def _regroup(self) -> None:
        """The features of rows are not those of groups."""
        if self._by != self._document.recipe.by:
            self._by, self._used = self._document.recipe.by, set()
        self._refresh()

    def _refresh(self) -> None:
        table, recipe = self._document.table, self._document.recipe
        if table is None:
            return
        self._used |= {feature.name for feature in recipe.enabled}
        matching = self._matching()
        used, others = ([name for name in matching if (name in self._used) == is_used] for is_used in (True, False))
        self.unused.setText(f" {len(others):,} more to choose from")
        self.unused.setVisible(bool(others))
        roles = [f"{name} ({role})" if name != role else name for role, name in recipe.roles.outcomes.items()]
        self.outcomes.setText(", ".join(roles) or "None. With exposure and claims, the clusters get relativities.")
        names = used + others if self.unused.isChecked() or self.filter.text().strip() else used
        if names != self._names or any(self._is_misplaced(widget) for widget in self.rows.values()):
            self._arrange(names)
        features = {feature.name: feature for feature in recipe.features}
        for name, widget in self.rows.items():
            widget.show_feature(features.get(name) or recipe.feature(name))
        self._show_shares()
        self._survey()

    def _matching(self) -> list[str]:
        table, wanted = self._document.table, self.filter.text().strip().casefold()
        names = feature_names(table, self._document.recipe) if table else []
        return [name for name in names if wanted in name.casefold()]

    def _part_for(self, name: str) -> QBoxLayout:
        return self._list if name in self._used else self._others

    def _is_misplaced(self, widget: FeatureRow) -> bool:
        return self._part_for(widget.name).indexOf(widget) < 0

    def _arrange(self, names: list[str]) -> None:
        """The rows that are still wanted are kept, with their focus."""
        old, self.rows, self._names = self.rows, {}, names
        for widget in old.values():
            self._list.removeWidget(widget)
            self._others.removeWidget(widget)
        last = max((place for place, name in enumerate(names[: len(old) + _BATCH]) if name in old), default=-1)
        for name in names[: last + 1]:
            self._add(name, old.pop(name, None))
        for widget in old.values():
            widget.hide()
            widget.deleteLater()
        self._growing.start()

    def _add(self, name: str, kept: FeatureRow | None = None) -> None:
        before: QWidget = next(reversed(self.rows.values())).more if self.rows else self.filter
        widget = self.rows[name] = kept or FeatureRow(
            self._document, name, lambda n: FeatureDialog(self, self._document, n).open()
        )
        if kept is None:
            widget.show_feature(self._document.recipe.feature(name))
            widget.title.toggled.connect(partial(self._keep_one_open, widget))
            widget.histogram.chosen.connect(partial(self._select_bars, widget))
        self._part_for(name).addWidget(widget)
        widget.show()
        for control in widget.switch, widget.title, widget.slider, widget.multiplier, widget.squared, widget.more:
            self.setTabOrder(before, control)
            before = control

    def _grow(self) -> None:
        room = self.area.verticalScrollBar().value() + 2 * max(self.area.height(), 400)
        filled = self._list.sizeHint().height() + self._others.sizeHint().height()
        if len(self.rows) == len(self._names) or (filled > room and self.rows):
            return
        for name in self._names[len(self.rows) :][:_BATCH]:
            self._add(name)
        self._refresh()
        self._show_flips()
        self._growing.start()

    def _keep_one_open(self, opened: FeatureRow, is_open: bool) -> None:
        if is_open:
            for widget in self.rows.values():
                widget.title.setChecked(widget is opened)
            self._show_selection()

    def _select_bars(self, widget: FeatureRow, first: int, last: int) -> None:
        table, bars = self._document.table, widget.overview.bars if widget.overview else None
        if table and bars is not None and len(rows := np.flatnonzero((bars >= first) & (bars <= last))):
            self._selection.select(rows, describe_rows_of(table, self._document.recipe.feature(widget.name), rows))

    def _show_selection(self) -> None:
        chosen = self._selection.rows
        for widget in filter(lambda widget: widget.title.isChecked(), self.rows.values()):
            bars, histogram = widget.overview.bars if widget.overview else None, widget.histogram
            histogram.selected = None
            if chosen is not None and bars is not None and len(bars) == len(chosen):
                histogram.selected = np.bincount(bars[chosen] + 1, minlength=len(histogram.counts) + 1)[1:].astype(
                    float
                )
            histogram.update()

    def _show_shares(self) -> None:
        fit, recipe, shares = self._document.fit, self._document.recipe, {}
        if fit and [feature.name for feature in recipe.enabled] == fit.space.names:
            values = fit.prepared.distance_shares([feature.multiplier for feature in recipe.enabled])
            shares = dict(zip(fit.space.names, values.round(12).tolist(), strict=True))  # Equal ones stay equal.
        for name, widget in self.rows.items():
            widget.show_share(shares.get(name, math.nan))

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
            if key in self._overviews and self.rows[name].overview is not self._overviews[key]:
                self.rows[name].show_overview(self._overviews[key])
                self._show_selection()
        self._overviews = {key: found for key, found in self._overviews.items() if key in keys.values()}
        missing = [key for key in keys.values() if key not in self._overviews]
        if table is None or not missing or (set(missing) <= self._asked and self._surveying.is_running):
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
