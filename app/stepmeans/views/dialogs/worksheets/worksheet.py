"""What both sheets have: typed points, multipliers, and two workings side by side."""

import csv
import io
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from stepmeans.analysis.recipe.recipe import Feature
from stepmeans.analysis.results.workings import Workings
from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.data.settings.setting import check_settings
from stepmeans.views.tables.answer import Answer
from stepmeans.views.tables.typed_grid import TypedGrid
from stepmeans.views.widgets.controls import (
    STRETCH,
    Banner,
    button,
    column,
    holding,
    read_number,
    row,
    scrolling,
)
from stepmeans.views.widgets.multiplier_controls import MultiplierSlider, NumberBox
from stepmeans.views.widgets.text import label


class Worksheet(QDialog):
    """Write `work`. It is called after each edit, and gives its outcome to `show_workings`."""

    def __init__(self, parent: QWidget, title: str, points: TypedGrid, sides: tuple[str, str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.points, self.problem = points, Banner()
        self.workings: Workings | None = None
        self.plain, self.multipliers = np.ones(0), np.ones(0)
        self.sliders: list[tuple[MultiplierSlider, NumberBox]] = []
        self._slider_area = scrolling(column())
        self.answers = Answer(sides[0]), Answer(sides[1])
        both = (
            column(label(side, "muted"), answer, STRETCH, spacing=2)
            for side, answer in zip(sides, self.answers, strict=True)
        )
        self.inputs, self.outputs = column(), column((scrolling(row(*((side, 1) for side in both), spacing=16)), 2))
        self.buttons = row(STRETCH, button("Close", self.reject))
        self.body = row((self.inputs, 2), (self.outputs, 3), spacing=20)
        self.setLayout(column((self.body, 1), self.problem, self.buttons, margin=16))
        self.resize(parent.size().boundedTo(QSize(1280, 720)) * 0.88)
        self.watch(points)
        points.selectionModel().currentRowChanged.connect(lambda: self.present())

    def watch(self, grid: TypedGrid) -> None:
        grid.edited.connect(self.work)
        grid.too_large.connect(self.problem.say)

    def work(self) -> None:
        raise NotImplementedError

    def set_features(self, names: Sequence[str], plain: Floats) -> None:
        """`plain` are the multipliers of the working on the left."""
        self.plain, self.multipliers, self.sliders, grid = plain, plain.copy(), [], QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        for place, name in enumerate(names):
            slider, box = MultiplierSlider(name), NumberBox(f"Multiplier of {name}, as a number", "w")
            for signal in slider.slid, box.stepped:
                signal.connect(partial(self._set_multiplier, place))
            box.typed.connect(partial(self._type_multiplier, place))
            for at, widget in enumerate((label(name[:30]), slider, box)):
                grid.addWidget(widget, place, at)
            self.sliders.append((slider, box))
        self._slider_area.setWidget(content := holding(column(grid, STRETCH)))
        content.setAutoFillBackground(False)
        self._slider_area.setMaximumHeight(content.sizeHint().height())
        self.inputs.addWidget(self._slider_area, 1)
        self.work()

    def show_workings(self, workings: Workings | None, problem: str = "") -> None:
        self.workings = workings
        self.problem.say(problem)
        self.present()

    def present(self) -> None:
        for (slider, box), value in zip(self.sliders, self.multipliers.tolist(), strict=True):
            slider.set_multiplier(value)
            box.set_value(value)
        for answer, multipliers in zip(self.answers, (self.plain, self.multipliers), strict=True):
            point = min(max(self.points.currentIndex().row(), 0), len(self.workings.points) - 1) if self.workings else 0
            answer.show_result(self.workings.table(point, multipliers) if self.workings else None)

    def _type_multiplier(self, place: int, text: str) -> None:
        try:
            check_settings(Feature("", multiplier=(value := read_number(text))))
        except Refusal as refusal:
            self.problem.say(str(refusal))
        else:
            self._set_multiplier(place, value)
            self.work()

    def _set_multiplier(self, place: int, value: float) -> None:
        self.multipliers[place] = value
        self.present()


def as_text(lines: Sequence[Sequence[str]]) -> str:
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(lines)
    return text.getvalue()
