"""Whose rows the exported model points are, and where their scale factors go."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialog

from stepmeans.core.errors import Refusal
from stepmeans.data.inputs import Input
from stepmeans.data.table import Table
from stepmeans.files.export.model_points import FACTOR
from stepmeans.files.write.tables import check_table_target, suggested_suffix
from stepmeans.library.outputs import PointOutput
from stepmeans.model.document import Document
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.widgets.controls import Choice, button, row
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.file_names import WRITTEN_TABLES, filters, named_after
from stepmeans.views.widgets.text import Line

_ABOUT = "To hand the points to a projection model, take their rows from its policy file and scale its count."
_COUNT = re.compile(r"(?i)(pol(icy|icies|s)?|lives)[\W_]*(count|cnt)|(no|num|number)[\W_]*(of[\W_]*)?pol|^count$")


class PointExportDialog(FormDialog):
    def __init__(
        self,
        files: FileChooser,
        document: Document,
        choose: Callable[[Callable[[Input, Table], object]], object],
        export: Callable[[PointOutput], object],
    ) -> None:
        super().__init__(files.window, "Export model points", _ABOUT, "Export…")
        assert document.table and document.sources
        self._files, self._export, self._inputs = files, export, document.sources.paths(document.recipe)
        self.source, self.factor, self._remark = Line(), Choice("Scale factor"), Line(role="muted")
        self.another = button("Another file…", lambda: choose(self._take_rows))
        self.form.addRow("Rows of", row((self.source, 1), self.another))
        self.form.addRow("&Scale factor", self.factor)
        self.form.addRow("", self._remark)
        self.setMinimumWidth(540)
        self.factor.chosen.connect(self._explain)
        self._take_rows(None, document.table.as_read)
        self.another.setFocus()

    def accept(self) -> None:
        """The dialog stays until a usable file is named, so that a refusal loses none of the choices."""
        suffixes = dict.fromkeys([suffix := suggested_suffix(self._table), *WRITTEN_TABLES])
        name = named_after(self._table.name, f" model points{suffix}")
        self._files.ask("Export model points", filters(*suffixes), self._export_to, name, self)

    def _take_rows(self, file: Input | None, table: Table) -> None:
        self._file, self._table = file, table
        amounts = [column.name for column in table.columns if column.numbers is not None]
        options = [(f"Multiply “{name}” by it", name) for name in amounts]
        self.source.setText(table.name)
        self.factor.set_options([(f"Add it as a column “{FACTOR}”", None), *options])
        self.factor.set_value(next(filter(_COUNT.search, amounts), None) if file else None)
        self._explain()

    def _explain(self) -> None:
        same = "The file keeps its header, encoding and line ends."
        self._remark.setText(same if self.factor.value else "The rows stay as they are, with one more column.")

    def _export_to(self, path: Path) -> None:
        try:
            check_table_target(path, [*self._inputs, *filter(None, [self._table.path])])
        except Refusal as refusal:
            return self.problem.say(str(refusal))
        self._export(PointOutput(path, self._file, self.factor.value))
        self.done(QDialog.DialogCode.Accepted)
        self._files.window.activateWindow()  # With two dialogs closing at once, nothing would have the keyboard.
