"""What goes into the file of labels, and in which format."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.errors import Refusal
from stepmeans.data.keys import naming_column
from stepmeans.data.tariff.grouping import source_of
from stepmeans.data.words import count
from stepmeans.files.export.labels import MOST_SCORES
from stepmeans.files.write.tables import SHEET_ROWS, check_table_target, csv_marks, suggested_suffix
from stepmeans.model.tooltips import tip
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.widgets.controls import Banner, Choice
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.file_names import KINDS, WRITTEN_TABLES, filters, named_after
from stepmeans.views.widgets.text import Line

Write = Callable[[Path, str | None, bool, bool], object]
"""Takes the path, the key or None for all columns, and whether to add scores and to write verbatim."""

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs"}


class ExportDialog(FormDialog):
    def __init__(self, files: FileChooser, fit: Fit, inputs: list[Path], notice: str, write: Write) -> None:
        table = source_of(fit.table)
        unlabeled = table.row_count - len(fit.source_rows[0])
        left_out = f" The {unlabeled:,} left out will have a reason in place of a cluster." if unlabeled else ""
        introduction = f"{count(table.row_count, 'row')}, each in its place and as it was written.{left_out}"
        super().__init__(files.window, "Export labels", introduction, "Export…")
        self._files, self._inputs, self._table, self._write = files, inputs, table, write

        self.format = Choice("Format", [(f"{KINDS[suffix]} ({suffix})", suffix) for suffix in WRITTEN_TABLES])
        self.format.set_value(suggested_suffix(table))
        self.columns = Choice("Columns", [("All, with cluster and distance", False), ("A key and the cluster", True)])
        self.key = Choice("Key", [(name, name) for name in table.names])
        self.key.set_value((naming_column(table, fit.recipe.key) or table.columns[0]).name)
        components = min(MOST_SCORES, len(fit.components.loadings))
        self.scores = QCheckBox(
            f"Add principal component &scores (PC1{f' to PC{components}' if components > 1 else ''})"
        )
        self.verbatim = QCheckBox("&Verbatim: no apostrophe before text such as =A1")
        self.verbatim.setToolTip(tip("Without the apostrophe, a spreadsheet runs such text as a formula."))
        self._remark = Line(role="muted")
        self.notice = Banner(role="hint")

        self.form.addRow(self.notice)
        self.form.addRow("&Columns", self.columns)
        self.form.addRow("&Key", self.key)
        self.form.addRow("", self.scores)
        self.form.addRow("&Format", self.format)
        self.form.addRow("", self._remark)
        self.form.addRow("", self.verbatim)
        self.notice.say(notice)
        self.setMinimumWidth(520)
        for choice in self.format, self.columns:
            choice.chosen.connect(self._refresh)
        self._refresh()

    def accept(self) -> None:
        """The dialog stays until a usable file is named, so that a refusal loses none of the choices."""
        name = named_after(self._table.name, f" labels{self.format.value}")
        self._files.ask("Export labels", filters(self.format.value), self._export_to, name, self)

    def _export_to(self, path: Path) -> None:
        try:
            check_table_target(path, self._inputs, self._table.row_count)
        except Refusal as refusal:
            self.problem.say(str(refusal))
            return
        key = self.key.value if self.columns.value else None
        self._write(path, key, self.scores.isChecked(), self.verbatim.isChecked())
        self.done(self.DialogCode.Accepted)

    def _refresh(self) -> None:
        suffix = self.format.value
        separator, decimal = csv_marks(self._table)
        too_long = suffix == ".xlsx" and self._table.row_count > SHEET_ROWS
        remarks = {
            ".csv": f"UTF-8, with {_SEPARATORS.get(separator, separator)} between cells "
            f"and a decimal {'comma' if decimal == ',' else 'point'}.",
            ".xlsx": "Text stays text, so codes keep their leading zeros.",
            ".parquet": "Compact, for R, Python and databases.",
        }
        self._remark.setText(remarks[suffix])
        self.key.setEnabled(self.columns.value)
        self.verbatim.setEnabled(suffix == ".csv")
        self.problem.say(f"A sheet holds {SHEET_ROWS:,} rows. Choose CSV or Parquet." if too_long else "")
        self.ok.setEnabled(not too_long)
