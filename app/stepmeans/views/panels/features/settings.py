"""The settings of the run, below the features."""

from functools import partial

from PySide6.QtCore import QMargins
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from stepmeans.analysis.recipe.columns import numeric_names
from stepmeans.analysis.recipe.recipe import MAX_K, MAX_RESTARTS, Start
from stepmeans.data.words import SCALE_NAMES, START_NAMES
from stepmeans.views.dialogs.starts import CentroidsDialog, GroupingDialog
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import Banner, Choice, Count, button, column, row
from stepmeans.views.widgets.text import label

_BY_HAND = {
    "grouping": "From a &grouping column…",
    "centroids": "&Type or load centroids…",
    "click": "Click centroids onto the &map",
    "rows": "Pick &rows as centroids",
}


class Settings(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        document = self._document = workbench.document
        self.k, self.restarts = Count("Number of clusters, k", 1, MAX_K), Count("Restarts", 1, MAX_RESTARTS)
        self.seed = Count("Seed", 0, 2**31 - 1)
        self.scale = Choice("Scale", [(text, name) for name, text in SCALE_NAMES.items()])
        self.row_weight, self.start = Choice("Row weight"), Choice("Start")
        self.thorough = QCheckBox("Find a better optimum")
        self.thorough.setToolTip("After the restarts, search further by moving centroids to where they help most")
        self.again = button("Try again", document.refit, "link")
        self.problem = Banner(self.again)
        for box in self.k, self.restarts, self.seed:
            box.setMinimumWidth(52)

        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(5)
        fields = {
            "Clusters, k": row((self.k, 1), self.thorough, spacing=10),
            "Scale": row(self.scale),
            "Row weight": row(self.row_weight),
            "Start": row(self.start),
            "Restarts": row((self.restarts, 1), label("Seed", "muted"), (self.seed, 1), spacing=10),
        }
        for line, (text, field) in enumerate(fields.items()):
            grid.addWidget(label(text, "muted"), line, 0)
            grid.addLayout(field, line, 1)
        grid.setColumnStretch(1, 1)
        self.gain = label(role="muted", wrap=True)
        self.setLayout(column(self.problem, self.gain, grid, margin=QMargins(12, 8, 10, 10)))

        def edit(text: str, gesture: object = None, **changes: object) -> None:
            document.edit(document.recipe.but(**changes), text, gesture)

        self.k.chosen.connect(lambda k: document.edit(document.recipe.with_k(k), f"k = {k}"))
        self.restarts.chosen.connect(lambda restarts: edit("the restarts", restarts=restarts, restart=None))
        self.seed.chosen.connect(lambda seed: edit("the seed", seed=seed))
        self.scale.chosen.connect(lambda scale: edit("the scale", scale=scale))
        self.thorough.clicked.connect(lambda on: edit("the search for a better optimum", thorough=on))
        self.row_weight.chosen.connect(self._weigh)
        self.start.chosen.connect(self._choose_start)
        for kind, text in _BY_HAND.items():
            workbench.add_action("Run/start", text.replace("From", "Start from"), partial(self._choose_start, kind))
        search = workbench.add_action("Run/start", "Find a &better optimum", self.thorough.click, needs="table")
        search.setCheckable(True)
        self.thorough.toggled.connect(search.setChecked)
        self.setFocusProxy(self.k)
        document.recipe_changed.connect(self._refresh)
        document.state_changed.connect(self._refresh)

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
        self.restarts.set_value(recipe.restarts)
        self.seed.set_value(recipe.seed)
        self.scale.set_value(recipe.scale)
        self.thorough.setChecked(recipe.thorough)
        self.restarts.setEnabled(not recipe.start.is_given)
        self.row_weight.set_options([("None", None), *((n, n) for n in numeric_names(table, recipe.ratios))])
        self.row_weight.set_value(recipe.row_weight)

        starts = dict(START_NAMES) | {kind: text.replace("&", "") for kind, text in _BY_HAND.items()}
        if recipe.start.is_given:
            starts[recipe.start.kind] = (
                f"Groups of {recipe.start.column}…" if recipe.start.column else "Given centroids…"
            )
        elif recipe.restart is not None:
            starts[recipe.start.kind] += f", restart {recipe.restart + 1}"
        self.start.set_options((text, kind) for kind, text in starts.items())
        self.start.set_value(recipe.start.kind)

    def _weigh(self, name: str | None) -> None:
        """A row weight has its own role, so it stops being a feature; it can be switched on again."""
        recipe = self._document.recipe.but(row_weight=name)
        if name and name != self._document.recipe.row_weight and len(recipe.enabled) > 1:
            recipe = recipe.with_feature(name, enabled=False)
        self._document.edit(recipe, "the row weight")

    def _choose_start(self, kind: str) -> None:
        workbench, recipe = self._workbench, self._document.recipe
        if kind == "grouping":
            GroupingDialog(workbench).open()
        elif kind not in _BY_HAND:
            start = Start().but(kind=kind)
            self._document.edit(recipe.but(start=start, restart=None, k=self.k.value()), "the start")
        elif frame := workbench.playback.frame:
            workbench.show_tab("Map")
            if kind == "centroids":
                CentroidsDialog(workbench, frame).open()
            else:
                workbench.placement.begin("click" if kind == "click" else "rows")
        self._refresh()
