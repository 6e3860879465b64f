"""The controls that overrule how a file is read. Each "Automatic" says what the reader made of the file."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.read.preview import Preview
from stepmeans.views.widgets.controls import Choice, rule

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, unmarked",
    "cp1252": "Windows, Western",
    "cp1250": "Windows, Central European",
    "cp1251": "Windows, Cyrillic",
    "cp1253": "Windows, Greek",
    "cp1254": "Windows, Turkish",
    "mac-roman": "Mac, Western",
    "cp850": "DOS, Western",
    "cp932": "Japanese, Shift JIS",
    "gb18030": "Chinese, GB18030",
    "cp950": "Chinese, Big5",
    "cp949": "Korean",
}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces", "": "None: one column"}
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
_TITLES = {
    "sheet": "Sheet",
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "header_row": "Header row",
    "first_row": "First data row",
    "footer_rows": "Skip at the end",
}
_PER_SHEET = {"header_row": None, "first_row": None, "footer_rows": None, "as_numbers": (), "as_text": ()}


class ImportOptions(QWidget):
    changed = Signal()

    def __init__(self, choices: ImportChoices, pasted: bool) -> None:
        super().__init__()
        self.choices, self._pasted = choices, pasted
        self.boxes = {field: Choice(title, letters=20) for field, title in _TITLES.items()}
        self.missing = QLineEdit("; ".join(choices.missing), placeholderText="such as -999; refused")
        self.missing.setAccessibleName("Also missing")
        self.keep_totals = QCheckBox("Keep rows that look like totals")
        self.keep_totals.setChecked(choices.keep_totals)
        self.plain_quotes = QCheckBox("Quotation marks are ordinary text")
        self.plain_quotes.setChecked(choices.plain_quotes)
        self.column = Choice("Column")
        self.kind = Choice("Read it as", [("Automatic", None), ("Numbers", "as_numbers"), ("Text", "as_text")])

        self._form = form = QFormLayout(self, horizontalSpacing=12, verticalSpacing=8)
        form.setContentsMargins(0, 0, 0, 0)
        for field, box in self.boxes.items():
            form.addRow(_TITLES[field], box)
            box.chosen.connect(lambda value, field=field: self.choose(**{field: value}))
        form.addRow("Also missing", self.missing)
        for widget in self.keep_totals, self.plain_quotes, rule():
            form.addRow(widget)
        form.addRow("Column", self.column)
        form.addRow("Read it as", self.kind)

        self.missing.textEdited.connect(
            lambda text: self.choose(missing=tuple(filter(None, map(str.strip, text.split(";")))))
        )
        self.keep_totals.toggled.connect(lambda on: self.choose(keep_totals=on))
        self.plain_quotes.toggled.connect(lambda on: self.choose(plain_quotes=on))
        self.column.chosen.connect(self.select_column)
        self.kind.chosen.connect(self._choose_kind)
        self.show_preview(Preview())

    def choose(self, **changes: Any) -> None:
        """Choices that rest on the changed one go back to automatic."""
        changes = {field: value for field, value in changes.items() if value != getattr(self.choices, field)}
        if "sheet" in changes:
            changes = _PER_SHEET | changes
        elif changes.keys() & {"header_row", "separator", "encoding"}:
            changes = {"first_row": None, "as_numbers": (), "as_text": ()} | changes
        self.choices = replace(self.choices, **changes)
        self.changed.emit()

    def select_column(self, name: str | None) -> None:
        self.column.set_value(name)
        self.kind.set_value(next((f for f in ("as_numbers", "as_text") if name in getattr(self.choices, f)), None))

    def show_preview(self, preview: Preview) -> None:
        lines = {
            n: f"Line {n}: {' '.join(line.split())[:40]}" for n, line in enumerate(preview.lines, 1) if line.strip()
        }
        options: dict[str, Mapping[Any, str]] = {
            "sheet": {name: name for name in preview.sheets},
            "encoding": _ENCODINGS,
            "separator": _SEPARATORS,
            "decimal": DECIMALS,
            "header_row": {0: "None"} | lines,
            "first_row": lines,
            "footer_rows": {0: "Nothing", 1: "1 row"} | {number: f"{number} rows" for number in range(2, 21)},
        }
        for field, texts in options.items():
            chosen = getattr(self.choices, field)
            found = getattr(preview.table.choices, field) if preview.table and chosen is None else None
            hint = "" if found is None else f" ({texts.get(found, str(found)).partition(': ')[0]})"
            unlisted = [] if chosen is None or chosen in texts else [(str(chosen), chosen)]
            box = self.boxes[field]
            box.set_options([(f"Automatic{hint}", None), *((text, value) for value, text in texts.items()), *unlisted])
            box.set_value(chosen)
        if preview.table:
            self.column.set_options((name, name) for name in preview.table.names)
        self.select_column(self.column.value)
        for box in self.column, self.kind:
            box.setEnabled(preview.table is not None)

        is_text = preview.format in ("text", "gzip")
        shown = {"sheet": preview.format == "workbook", "encoding": is_text and not self._pasted, "separator": is_text}
        for field, box in self.boxes.items():
            self._form.setRowVisible(box, shown.get(field, field == "decimal" or preview.format != "parquet"))
        self._form.setRowVisible(self.plain_quotes, is_text)

    def _choose_kind(self, kind: str | None) -> None:
        name = self.column.value
        others = {f: tuple(n for n in getattr(self.choices, f) if n != name) for f in ("as_numbers", "as_text")}
        self.choose(**{field: (*names, name) if field == kind else names for field, names in others.items()})
