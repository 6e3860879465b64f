"""The settings of the run, above the features."""

from functools import partial
from typing import Any

from PySide6.QtCore import QMargins, Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from stepmeans.analysis.recipe.parts import MAX_K, RANDOM_STARTS, Start
from stepmeans.analysis.recipe.recipe import GROUPS, ROLES, SCALE_NAMES
from stepmeans.core.errors import Refusal
from stepmeans.data.tariff.grouping import source_of
from stepmeans.model.placement import Placement
from stepmeans.model.playback import Playback
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.dialogs.settings import SettingsDialog
from stepmeans.views.dialogs.starts import CentroidsDialog, GroupingDialog
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, Banner, Choice, Count, Part, button, column, holding, row
from stepmeans.views.widgets.sections import fold
from stepmeans.views.widgets.text import label

_ROLES = "Outcomes judge the clusters, and are not features unless you switch them on. A location draws a map."
_BY_HAND = {
    "grouping": "From a &grouping column…",
    "centroids": "&Type or load centroids…",
    "click": "Click centroids onto the &map",
    "rows": "Pick &rows as centroids",
}


class Settings(QWidget):
    placing = Signal()
    """A start is about to be made by hand, for which the map must be in sight."""

    def __init__(self, placement: Placement, playback: Playback, files: FileChooser, actions: Actions) -> None:
        super().__init__()
        self._placement, self._playback, self._files = placement, playback, files
        document = self._document = playback.document
        self.k, self.restarts = Count("Number of clusters, k", 1, MAX_K), Count("Restarts", 1, 10_000)
        self.seed = Count("Seed", 0, 2**31 - 1)
        self.scale = Choice("Scale", [(text, name) for name, text in SCALE_NAMES.items()])
        self.row_weight, self.start = Choice("Row weight"), Choice("Start")
        self.thorough = QCheckBox("Find a better optimum")
        self.thorough.setToolTip("After the restarts, search further by moving centroids to where they help most")
        self.by, self.connected = Choice("What to cluster"), QCheckBox("Connected territories")
        self.by.setToolTip("Cluster the rows, or the values of a key such as the postcode")
        self.connected.setToolTip("Each cluster is one piece of the map")
        self.again = button("Try again", document.refit, "link")
        self.problem, self.gain = Banner(self.again), label(role="muted", wrap=True)
        for box in self.k, self.restarts, self.seed:
            box.setMinimumWidth(52)

        self.more = holding(
            self._lines(
                ("Row weight", (self.row_weight, 1)),
                ("Start", (self.start, 1)),
                ("Restarts", (self.restarts, 1), label("Seed", "muted"), (self.seed, 1)),
                ("", self.thorough, STRETCH),
            )
        )
        self.more.hide()
        self.advanced = fold("Advanced", self.more.setVisible)
        self.territories = holding(self._lines(("", self.connected, STRETCH)))
        first = self._lines(("Cluster", (self.by, 1), label("k", "muted"), self.k))
        second = self._lines(("Scale", (self.scale, 1), self.advanced))
        parts = first, self.territories, second, self.more, self.gain, self.problem
        self.setLayout(column(*parts, margin=QMargins(12, 8, 10, 7), spacing=5))

        self.by.chosen.connect(lambda key: self._change_steps("what is clustered", by=key))
        self.connected.clicked.connect(lambda on: self._change_steps("connected territories", connected=on))
        actions.on("roles", self._ask_roles)
        self.k.chosen.connect(lambda k: document.edit(document.recipe.with_k(k), f"k = {k}"))
        self.restarts.chosen.connect(lambda restarts: document.change("the restarts", restarts=restarts))
        self.seed.chosen.connect(lambda seed: document.change("the seed", seed=seed))
        self.scale.chosen.connect(lambda scale: document.change("the scale", scale=scale))
        self.thorough.clicked.connect(lambda on: document.change("the search for a better optimum", thorough=on))
        self.row_weight.chosen.connect(lambda name: document.change("the row weight", row_weight=name))
        self.start.chosen.connect(self._choose_start)
        for kind in _BY_HAND:
            actions.on(f"start-{kind}", partial(self._choose_start, kind))
        self.thorough.toggled.connect(actions.on("thorough", self.thorough.click).setChecked)
        self.setFocusProxy(self.by)
        document.recipe_changed.connect(self._refresh)
        document.state_changed.connect(self._refresh)

    def _lines(self, *lines: tuple[str, *tuple[Part, ...]]) -> QLayout:
        layout = column(spacing=5)
        for text, *parts in lines:
            name = label(text, "muted")
            name.setFixedWidth(self.fontMetrics().horizontalAdvance("Row weight") + 2)
            layout.addLayout(row(name, *parts))
        return layout

    def _change_steps(self, text: str, **changes: Any) -> None:
        def refused(refusal: Refusal) -> None:
            self._refresh()
            self.problem.say(str(refusal))

        self._document.change_steps(text, refused=refused, **changes)

    def _ask_roles(self) -> None:
        SettingsDialog(self.window(), self._document, "Roles and groups", _ROLES, (ROLES, GROUPS)).open()

    def _refresh(self) -> None:
        table, recipe, fit = self._document.table, self._document.recipe, self._document.fit
        if table is None:
            return
        self.problem.say(self._document.problem)
        searched = fit is not None and self._document.is_current and recipe.thorough and bool(fit.search_notes)
        self.gain.setText(fit.search_notes[-1] if fit and searched else "")
        self.gain.setVisible(searched)
        self.again.setVisible(self._document.was_canceled)
        self.k.set_value(fit.k if fit and self._document.is_current else recipe.k)
        likeliest_first = sorted(source_of(table).columns, key=lambda each: not (each.set_aside or each.kind == "text"))
        keys = [(f"By {each.name}", each.name) for each in likeliest_first]
        self.by.set_options([("Rows", None), *keys])
        self.by.set_value(recipe.by)
        self.connected.setChecked(recipe.connected)
        self.territories.setVisible(bool(recipe.location or recipe.connected))
        is_usual = recipe.start == Start() and not recipe.thorough and bool(recipe.by or not recipe.row_weight)
        self.advanced.setText("Advanced" if is_usual else "Advanced •")
        self.restarts.set_value(recipe.restarts)
        self.seed.set_value(recipe.seed)
        self.scale.set_value(recipe.scale)
        self.thorough.setChecked(recipe.thorough)
        self.restarts.setEnabled(not recipe.start.is_given)
        self.row_weight.set_options([("None", None), *((n, n) for n in table.numeric_names)])
        self.row_weight.set_value(recipe.row_weight)

        starts = dict(RANDOM_STARTS) | {kind: text.replace("&", "") for kind, text in _BY_HAND.items()}
        if recipe.start.is_given:
            starts[recipe.start.kind] = (
                f"Groups of {recipe.start.column}…" if recipe.start.column else "Given centroids…"
            )
        elif recipe.restart is not None:
            starts[recipe.start.kind] += f", restart {recipe.restart + 1}"
        self.start.set_options((text, kind) for kind, text in starts.items())
        self.start.set_value(recipe.start.kind)

    def _choose_start(self, kind: Any) -> None:
        if kind == "grouping":
            GroupingDialog(self.window(), self._placement).open()
        elif kind not in _BY_HAND:
            self._document.change("the start", start=Start(kind), restart=None, k=self.k.value())
        elif frame := self._playback.frame:
            self.placing.emit()
            if kind == "centroids":
                CentroidsDialog(self._files, self._placement, frame).open()
            else:
                self._placement.begin(kind)
        self._refresh()
