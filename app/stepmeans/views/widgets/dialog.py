"""A dialog for one decision."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from stepmeans.core.errors import Refusal
from stepmeans.views.widgets.controls import Banner, column
from stepmeans.views.widgets.text import label


class FormDialog(QDialog):
    """Fill `form` and write `apply`. If that raises a Refusal, the dialog stays open and shows it."""

    def __init__(self, parent: QWidget, title: str, introduction: str = "", verb: str = "OK") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self.form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.problem = Banner()
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)
        self.ok = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        words = label(introduction, "muted", wrap=True)
        self.body = column(words, (self.form, 1), self.problem, self.buttons, margin=16, spacing=12)
        self.setLayout(self.body)
        words.setVisible(bool(introduction))
        self.ok.setDefault(True)

    def open(self) -> None:
        """Begin in the first field, unless another was given the focus."""
        fields = (self.form.itemAt(line, QFormLayout.ItemRole.FieldRole) for line in range(self.form.rowCount()))
        first = next((widget for item in fields if item and (widget := item.widget()) and widget.isEnabled()), None)
        if first and self.focusWidget() is None:
            first.setFocus()
        super().open()

    def apply(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.apply()
        except Refusal as refusal:
            self.problem.say(str(refusal))
        else:
            super().accept()
