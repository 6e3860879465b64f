"""A dialog for any settings of the Recipe. Its fields follow from their declarations."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.errors import Refusal
from stepmeans.data.settings.forms import ColumnName, Switch
from stepmeans.data.settings.setting import Setting, settings_of
from stepmeans.data.table import Table
from stepmeans.data.tariff.grouping import source_of
from stepmeans.model.document import Document
from stepmeans.views.widgets.controls import Choice, check_box
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.text import label, tip


class SettingsDialog(FormDialog):
    def __init__(self, parent: QWidget, document: Document, title: str, about: str, panels: Sequence[str]) -> None:
        """`panels` are the headings that the settings have in the help."""
        super().__init__(parent, title, about)
        assert document.table
        self._document, self._readers = document, dict[str, Callable[[], Any]]()
        self.setMinimumWidth(600)
        for panel in panels:
            self.form.addRow(label(panel, "heading"))
            for setting in (setting for setting in settings_of(Recipe) if setting.panel == panel):
                value = getattr(document.recipe, setting.field)
                field, self._readers[setting.field] = _field(setting, value, source_of(document.table))
                field.setAccessibleName(setting.title)
                field.setToolTip(tip(setting.help))
                self.form.addRow(setting.title, field)

    def accept(self) -> None:
        """The dialog stays until the data steps have run, so that a refusal loses nothing that was typed."""
        try:
            changes = {field: read() for field, read in self._readers.items()}
        except Refusal as refusal:
            return self.problem.say(str(refusal))
        changes = {field: value for field, value in changes.items() if value != getattr(self._document.recipe, field)}
        self._document.change_steps(
            f"the {self.windowTitle().lower()}",
            lambda: self.done(self.DialogCode.Accepted) if isValid(self) else None,
            lambda refusal: self.problem.say(str(refusal)) if isValid(self) else None,
            **changes,
        )


def _field(setting: Setting, value: Any, table: Table) -> tuple[QWidget, Callable[[], Any]]:
    """Return the widget, and the function that reads the setting's value from it."""
    form = setting.form
    if isinstance(form, Switch):
        box = check_box(setting.help, value)
        return box, box.isChecked
    if isinstance(form, ColumnName):
        names = table.numeric_names if form.numeric else table.names
        choice = Choice(setting.title, [("None", None), *((name, name) for name in names)])
        choice.set_value(value)
        return choice, lambda: choice.value
    line = QLineEdit(" ".join(form.texts(value)) if value not in (None, setting.default) else "")
    line.setPlaceholderText(setting.help)

    def read() -> Any:
        given = form.read(line.text().strip(), table) if line.text().strip() else setting.default
        setting.check(given)
        return given

    return line, read
