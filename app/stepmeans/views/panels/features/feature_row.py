"""One column in the features panel."""

import math
from collections.abc import Callable

from PySide6.QtCore import QMargins, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from stepmeans.analysis.recipe.defaults import reasons_off
from stepmeans.analysis.recipe.describing import transforms
from stepmeans.analysis.recipe.recipe import Feature
from stepmeans.analysis.results.overview import Overview
from stepmeans.core.errors import Refusal
from stepmeans.data.settings.setting import check_settings
from stepmeans.model.document import Document
from stepmeans.model.tooltips import tip
from stepmeans.views.panels.features.multiplier_controls import Histogram, MultiplierSlider, NumberBox, Share
from stepmeans.views.widgets.controls import column, holding, icon_button, named, read_number, row
from stepmeans.views.widgets.text import Line, label

_INDENT = QMargins(21, 0, 0, 0)
_KINDS = {"text": "text", "date": "dates", "empty": "empty"}


class FeatureRow(QWidget):
    def __init__(self, document: Document, name: str, edit_details: Callable[[str], object]) -> None:
        super().__init__()
        self.name, self._document = name, document
        self._gesture = object()
        self._shown: object = None
        self._caution = ""

        self.switch = named(QCheckBox(), f"Use {name} as a feature")
        self.title, self.histogram, self.share = Line(name), Histogram(), Share()
        self.more = icon_button("more", f"Transforms and reason for {name}", lambda: edit_details(name))
        self.more.setToolTip("Log, cap, floor, gaps, and the reason for the multiplier")
        self.slider = MultiplierSlider(name)
        self.multiplier = NumberBox(f"Multiplier of {name}, as a number", "w")
        self.squared = NumberBox(f"Squared coefficient of {name}", "w²")
        self.controls = holding(row((self.slider, 1), self.multiplier, self.squared, margin=_INDENT, spacing=5))
        self.detail, self.warning = Line(role="muted"), label(role="warning", wrap=True)
        for note in self.detail, self.warning:
            font = note.font()
            font.setPointSizeF(font.pointSizeF() * 0.9)
            note.setFont(font)
            note.setContentsMargins(_INDENT)
        top = row(self.switch, (self.title, 1), self.histogram, self.share, self.more, spacing=6)
        self.switch.setFixedWidth(15)
        self.setLayout(column(top, self.controls, self.detail, self.warning, margin=QMargins(12, 3, 6, 4), spacing=1))
        self.warning.hide()

        self.switch.clicked.connect(self._switch)
        self.slider.sliderPressed.connect(self._new_gesture)
        self.slider.sliderReleased.connect(self._new_gesture)
        self.slider.slid.connect(lambda value: self._set(value, self._gesture))
        self.multiplier.typed.connect(lambda text: self._typed(text, squared=False))
        self.squared.typed.connect(lambda text: self._typed(text, squared=True))
        self.multiplier.stepped.connect(lambda value: self._set(value, self._gesture))
        self.squared.stepped.connect(lambda value: self._set(math.sqrt(value), self._gesture))

    def show_feature(self, feature: Feature) -> None:
        detail = self._detail(feature)
        shown = feature, detail, self._document.recipe.model_points
        if shown == self._shown:
            return
        self._shown = shown
        self.switch.setChecked(feature.enabled)
        self.controls.setVisible(feature.enabled)
        self.slider.set_multiplier(feature.multiplier)
        self.multiplier.set_value(feature.multiplier)
        self.squared.set_value(feature.multiplier**2)
        self.detail.setText(detail)
        self.detail.setVisible(bool(detail))
        if self.histogram.active != feature.enabled:
            self.histogram.active = feature.enabled
            self.histogram.update()
        self._warn("")

    def show_overview(self, overview: Overview) -> None:
        self.histogram.counts, self._caution = overview.counts, overview.caution
        self.histogram.setToolTip(tip(overview.summary))
        self.histogram.update()
        self._warn("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.title.geometry().contains(event.position().toPoint()):
            self.switch.click()

    def _detail(self, feature: Feature) -> str:
        table, recipe = self._document.table, self._document.recipe
        parts = [formula.text for formula in recipe.formulas if formula.name == self.name]
        if self.name == recipe.row_weight:
            parts.append("the row weight")
        if table and table.has(self.name):
            reason = None if feature.enabled else reasons_off(table, recipe).get(self.name)
            parts.append(reason or _KINDS.get(table.column(self.name).kind, ""))
        if feature.enabled:
            parts += [*transforms(feature), feature.reason and f"“{feature.reason}”"]
        return ", ".join(filter(None, parts))

    def _warn(self, problem: str) -> None:
        # Among model points, the largest policies ought to stand apart.
        cautious = self.switch.isChecked() and self._document.recipe.model_points is None
        text = problem or (self._caution if cautious else "")
        self.warning.setText(text)
        self.warning.setVisible(bool(text))

    def _switch(self, on: bool) -> None:
        recipe = self._document.recipe.with_feature(self.name, enabled=on)
        self._document.edit(recipe, f"switching {'on' if on else 'off'} {self.name}")

    def _new_gesture(self) -> None:
        self._gesture = object()

    def _typed(self, text: str, squared: bool) -> None:
        try:
            value = read_number(text)
            if squared and value < 0:
                raise Refusal("A squared coefficient cannot be negative. Use zero or more.")
            value = math.sqrt(value) if squared else value
            check_settings(Feature(self.name, multiplier=value), self.name)
        except Refusal as refusal:
            self._warn(str(refusal))
        else:
            self._warn("")
            self._set(value, None)

    def _set(self, multiplier: float, gesture: object) -> None:
        recipe = self._document.recipe.with_feature(self.name, multiplier=multiplier)
        self._document.edit(recipe, f"the multiplier of {self.name}", gesture)
