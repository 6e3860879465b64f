"""One column in the features panel, on one line. A click on its name opens the rest."""

import math
from collections.abc import Callable

from PySide6.QtCore import QMargins
from PySide6.QtWidgets import QCheckBox, QWidget

from stepmeans.analysis.recipe.defaults import reasons_off
from stepmeans.analysis.recipe.describing import transforms
from stepmeans.analysis.recipe.recipe import Feature
from stepmeans.analysis.results.overview import Overview
from stepmeans.core.errors import Refusal
from stepmeans.data.settings.setting import check_settings
from stepmeans.data.tariff.roles import CREDIBLE
from stepmeans.data.words import percent
from stepmeans.model.document import Document
from stepmeans.model.tooltips import tip
from stepmeans.views.panels.features.feature_pictures import FeatureName, Histogram
from stepmeans.views.widgets.controls import STRETCH, button, column, holding, named, read_number, row
from stepmeans.views.widgets.multiplier_controls import MultiplierSlider, NumberBox
from stepmeans.views.widgets.text import label

MARGINS = QMargins(12, 1, 6, 1)
SPACING = 4
_INDENT = QMargins(19, 2, 4, 6)
_KINDS = {"text": "text", "date": "dates", "empty": "empty"}


class FeatureRow(QWidget):
    def __init__(self, document: Document, name: str, edit_details: Callable[[str], object]) -> None:
        super().__init__()
        self.name, self._document = name, document
        self._gesture = object()
        self._shown: object = None
        self.overview: Overview | None = None
        self._problem = self._about = ""

        self.switch, self.title = named(QCheckBox(), f"Use {name} as a feature"), FeatureName(name)
        self.switch.setFixedWidth(15)
        self.slider = MultiplierSlider(name)
        self.slider.setFixedWidth(70)
        self.multiplier = NumberBox(f"Multiplier of {name}, as a number", "w")
        self.squared = NumberBox(f"Squared coefficient of {name}", "w²")
        self.controls = holding(row(self.slider, self.multiplier, self.squared, spacing=0))
        self.histogram, self.detail = Histogram(), label(role="muted", wrap=True)
        self.warning = label(role="warning", wrap=True)
        self.more = button("Log, cap, gaps and reason…", lambda: edit_details(name), "link")
        parts = self.histogram, self.detail, self.warning, row(self.more, STRETCH)
        self.opened = holding(column(*parts, margin=_INDENT, spacing=3))
        top = row(self.switch, (self.title, 1), self.controls, spacing=SPACING)
        self.setLayout(column(top, self.opened, margin=MARGINS, spacing=0))
        self.opened.hide()

        self.title.toggled.connect(self.opened.setVisible)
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
        self._about, self._problem = detail, ""
        self.title.remark = ", ".join(transforms(feature)) if feature.enabled else detail
        self._explain()

    def show_overview(self, overview: Overview) -> None:
        self.overview, self.histogram.counts = overview, overview.counts
        self.histogram.setVisible(bool(overview.counts.any()))
        self.histogram.update()
        self._explain()

    def show_share(self, share: float) -> None:
        self.title.share = share
        self._explain()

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
        self._problem = problem
        self._explain()
        if problem:
            self.title.setChecked(True)

    def _explain(self) -> None:
        # Among model points the largest policies ought to stand apart, and so ought the riskiest places.
        cautious = self.switch.isChecked() and not self._document.recipe.model_points and self.name not in CREDIBLE
        warning = self._problem or (self.overview.caution if cautious and self.overview else "")
        share = "" if math.isnan(self.title.share) else f"{percent(self.title.share, 0)} of the distance"
        detail = " · ".join(filter(None, [self.overview.summary if self.overview else "", share, self._about]))
        self.detail.setText(detail)
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))
        self.title.is_alarmed = bool(warning)
        self.title.setToolTip(tip("\n".join(filter(None, [self.name, detail, warning]))))
        self.title.update()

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
