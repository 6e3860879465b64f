"""Typed points against typed centroids, with no file."""

from collections.abc import Callable
from string import ascii_uppercase

import numpy as np
from PySide6.QtWidgets import QWidget

from stepmeans.analysis.results.workings import Workings
from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.data.settings.forms import exact
from stepmeans.model.examples.lessons import Lesson
from stepmeans.plots.maps.boundary_plot import BoundaryPlot
from stepmeans.views.dialogs.worksheets.worksheet import Worksheet, as_text
from stepmeans.views.tables.typed_grid import TypedGrid
from stepmeans.views.widgets.controls import (
    STRETCH,
    Count,
    button,
    read_number,
    row,
)
from stepmeans.views.widgets.text import label

_MOST_FEATURES = 8
_STEPPING = (
    "These are your points, unscaled, from your centroids. Step on to follow Lloyd's algorithm. To change them, go "
    "back to File > Type points and centroids."
)


class QuestionSheet(Worksheet):
    def __init__(self, parent: QWidget, open_table: Callable[[Lesson], object]) -> None:
        points = TypedGrid("Point", lambda line: f"{ascii_uppercase[line % 26]}{line // 26 or ''}")
        super().__init__(parent, "Points and centroids", points, ("With equal multipliers", "With your multipliers"))
        self._open_table, self.plot = open_table, BoundaryPlot()
        self._values: tuple[Floats, Floats] = np.empty((0, 2)), np.empty((0, 2))
        self.centroids = TypedGrid("Centroid", lambda line: str(line + 1), is_clusters=True)
        self.count = Count("Features", 1, _MOST_FEATURES)
        self.step_button = button("Step through it", self._step_through, "primary")
        self.too_few = label("To step through it, type as many points as centroids.", "muted")
        self.buttons.insertWidget(1, self.too_few)
        self.buttons.addWidget(self.step_button)
        self.outputs.insertWidget(0, self.plot, 3)
        self.inputs.addLayout(
            row(label("Type or paste. Nothing is scaled.", "muted"), STRETCH, label("Features"), self.count)
        )
        self.inputs.addWidget(points, 3)
        self.inputs.addWidget(self.centroids, 2)
        self.inputs.addWidget(label("Multipliers", "muted"))
        self.watch(self.centroids)
        points.lines, self.centroids.lines = [["1.5", "0.7"]], [["0", "0"], ["2", "2"]]
        self.count.chosen.connect(self._set_width)
        self.count.setValue(2)
        points.setFocus()

    def work(self) -> None:
        try:
            z, centroids = self._values = _numbers(self.points, "point"), _numbers(self.centroids, "centroid")
        except Refusal as refusal:
            return self.show_workings(None, str(refusal))
        names, titles = (grid.grid.columns[0].values[: len(grid.lines)] for grid in (self.points, self.centroids))
        self.show_workings(Workings(self.points.titles_typed, names, titles, np.square(z[:, None] - centroids)))

    def present(self) -> None:
        super().present()
        (z, centroids), workings = self._values, self.workings
        self.step_button.setEnabled(workings is not None and len(z) >= len(centroids))
        self.too_few.setVisible(workings is not None and len(z) < len(centroids))
        self.plot.setVisible(len(self.multipliers) <= 2)
        if workings and len(self.multipliers) <= 2:
            nearest = (workings.nearest(point, self.multipliers) for point in range(len(z)))
            labels = [clusters[0] if len(clusters) == 1 else None for clusters in nearest]
            self.plot.set_titles(*[*workings.features, ""][:2])
            self.plot.show_points(z, workings.points, labels, centroids, self.multipliers)

    def _set_width(self, width: int) -> None:
        names, self.workings = [f"z{place + 1}" for place in range(width)], None
        for grid in self.points, self.centroids:
            grid.set_cells(names, grid.lines)
        self.set_features(names, np.ones(width))

    def _step_through(self) -> None:
        if workings := self.workings:
            (z, centroids), names = self._values, list(workings.features)
            lines = [
                ["point", *names],
                *([name, *map(exact, row)] for name, row in zip(workings.points, z, strict=True)),
            ]
            start = dict(zip(names, map(tuple, centroids.T.tolist()), strict=True))
            multipliers = dict(zip(names, self.multipliers.tolist(), strict=True))
            self._open_table(Lesson("Typed points", _STEPPING, as_text(lines), start, multipliers))
            self.accept()


def _numbers(grid: TypedGrid, noun: str) -> Floats:
    if not grid.lines or not all(map(all, grid.lines)):
        raise Refusal(f"Give each {noun} a value for every feature." if grid.lines else f"Type a {noun}.")
    values = np.array([[read_number(cell) for cell in line] for line in grid.lines])
    if np.abs(values).max() > 1e100:
        raise Refusal(f"A {noun} has a value that is too large to compute with.")
    return values
