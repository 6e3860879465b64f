"""The features' less frequent settings: transforms and reasons, and many features at once."""

import numpy as np
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from stepmeans.analysis.fit.standardizing import learn_number
from stepmeans.analysis.recipe.defaults import is_category
from stepmeans.analysis.recipe.parts import Limit
from stepmeans.analysis.recipe.recipe import Feature
from stepmeans.core.errors import Refusal
from stepmeans.data.settings.setting import check_settings
from stepmeans.data.status import RowCode
from stepmeans.data.words import count
from stepmeans.model.document import Document
from stepmeans.views.widgets.controls import Choice, button, check_box, read_number
from stepmeans.views.widgets.dialog import FormDialog

_NUMBER_FILLS = ("Leave the row out", "none"), ("Fill with the mean", "mean"), ("Fill with the median", "median")
_LEVEL_FILLS = ("Leave the row out", "none"), ("Make blanks a level", "own-level")


class FeatureDialog(FormDialog):
    def __init__(self, parent: QWidget, document: Document, name: str) -> None:
        order = "Gaps are filled first, then the floor and cap apply, then the log. Scaling comes last."
        super().__init__(parent, f"Feature: {name}", order)
        self._document, self._name = document, name
        table, recipe = document.table, document.recipe
        feature, derived = recipe.feature(name), any(formula.name == name for formula in recipe.formulas)
        self._numeric = table is not None and name in table.numeric_names

        self.reason = QLineEdit(feature.reason, placeholderText="Why this multiplier? The report quotes it.")
        self.category = check_box("Its values are codes, not amounts", feature.category or not self._numeric)
        self.category.setEnabled(self._numeric)
        self.fill = Choice("Gaps")
        self.floor = QLineEdit(_text(feature.floor), placeholderText="A value, or a percentile such as 1%")
        self.cap = QLineEdit(_text(feature.cap), placeholderText="A value, or a percentile such as 99%")
        self.log = check_box("Take the natural log", feature.log)
        fields = {"&Reason": self.reason, "Ca&tegory": self.category, "&Gaps": self.fill}
        for text, field in (fields | {"&Floor": self.floor, "Ca&p": self.cap, "&Log": self.log}).items():
            self.form.addRow(text, field)
        if derived:
            self.remove = button("Remove this column", self._remove)
            self.buttons.addButton(self.remove, QDialogButtonBox.ButtonRole.ResetRole)
        self.category.toggled.connect(self._follow_category)
        self._follow_category()
        self.fill.set_value(feature.fill)

    def apply(self) -> None:
        recipe, amounts = self._document.recipe, not self.category.isChecked()
        changed = recipe.with_feature(
            self._name,
            reason=self.reason.text().strip(),
            category=self._numeric and not amounts,
            fill=self.fill.value or "none",
            floor=_limit(self.floor.text()) if amounts else None,
            cap=_limit(self.cap.text()) if amounts else None,
            log=amounts and self.log.isChecked(),
        )
        table, feature = self._document.table, changed.feature(self._name)
        if table and amounts and (feature.log or (feature.floor and feature.cap)):
            # What the fit would refuse is refused here, where it can be mended.
            numbers = table.numbers(self._name)[table.status.has([RowCode.IN_USE])]
            learn_number(
                feature.but(multiplier=1.0),
                numbers if feature.fill != "none" else numbers[~np.isnan(numbers)],
                None,
                "none",
            )
        self._document.edit(changed, f"the settings of {self._name}")

    def _follow_category(self) -> None:
        amounts = not self.category.isChecked()
        self.fill.set_options(_NUMBER_FILLS if amounts else _LEVEL_FILLS)
        for field in self.floor, self.cap, self.log:
            field.setEnabled(amounts)

    def _remove(self) -> None:
        kept = tuple(formula for formula in self._document.recipe.formulas if formula.name != self._name)
        self._document.change_steps(f"removing {self._name}", formulas=kept)
        self.reject()


class ManyDialog(FormDialog):
    def __init__(self, parent: QWidget, document: Document, names: list[str]) -> None:
        scope = f"This applies to the {count(len(names), 'column')} listed. Filter the list first to choose fewer."
        super().__init__(parent, "Set the listed features", scope, "Set")
        self._document, self._names = document, names
        self.switch = Choice("Use", [("Leave as they are", None), ("Switch on", True), ("Switch off", False)])
        self.multiplier, self.reason = (QLineEdit(placeholderText="Leave as they are") for _ in range(2))
        self.log = Choice(
            "Log", [("Leave as they are", None), ("Take the log of those in use", True), ("No log", False)]
        )
        for text, field in {
            "&Multiplier": self.multiplier,
            "&Reason": self.reason,
            "&Use": self.switch,
            "&Log": self.log,
        }.items():
            self.form.addRow(text, field)

    def apply(self) -> None:
        changes: dict[str, object] = {} if self.switch.value is None else {"enabled": self.switch.value}
        if self.multiplier.text().strip():
            changes["multiplier"] = multiplier = read_number(self.multiplier.text())
            check_settings(Feature("", multiplier=multiplier))
        if reason := self.reason.text().strip():
            changes["reason"] = reason
        table, recipe = self._document.table, self._document.recipe
        features = {feature.name: feature for feature in recipe.features}
        features |= {name: features.get(name, Feature(name, enabled=False)).but(**changes) for name in self._names}
        if table and self.log.value is not None:
            chosen = [features[name] for name in self._names if features[name].enabled]
            features |= {f.name: f.but(log=self.log.value) for f in chosen if not is_category(table, f)}
        self._document.edit(
            recipe.but(features=tuple(features.values())), f"setting {count(len(self._names), 'feature')}"
        )


def _text(limit: Limit | None) -> str:
    return "" if limit is None else f"{limit.value:.15g}{'%' if limit.percentile else ''}"


def _limit(text: str) -> Limit | None:
    if not (text := text.strip()):
        return None
    limit = Limit(read_number(text.removesuffix("%")), percentile=text.endswith("%"))
    if limit.percentile and not 0 <= limit.value <= 100:
        raise Refusal(f"A percentile is from 0% to 100%, not {text}.")
    return limit
