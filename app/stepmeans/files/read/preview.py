"""The top of a file, both as it is written and as it would be read, for someone who is choosing how to read it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.table import Table
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.formats.records import lines_of
from stepmeans.files.read.formats.typed import cell_text
from stepmeans.files.read.grid import PREVIEW_ROWS
from stepmeans.files.read.tables import Format, format_of, read_pasted, read_table, table_of, unpacked

if TYPE_CHECKING:
    from stepmeans.files.read.formats.workbooks import Sheet

_LINES = 100


@dataclass(eq=False)
class Preview:
    format: Format = "text"
    sheets: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    table: Table | None = None
    problem: Refusal | None = None


class Previewer:
    """Keeps the top of each sheet that it has seen, since a sheet can only be loaded whole."""

    def __init__(self, source: Path | str) -> None:
        self._source = source
        self._sheets: dict[str | None, Sheet] = {}
        self._sheet_names: list[str] = []

    def preview(self, choices: ImportChoices, progress: Progress) -> Preview:
        preview, source, start = Preview(sheets=self._sheet_names), self._source, b""
        try:
            choices.check()
            if isinstance(source, str):
                preview.lines = _first_lines(source)
                preview.table = read_pasted(source, choices, progress, preview=True)
                return preview
            preview.format = format_of(source)
            if preview.format == "workbook":
                self._preview_sheet(source, choices, preview, progress)
                return preview
            if preview.format == "text":
                with unpacked(source) as (file, _):
                    start = file.read(2**20)
            preview.table = read_table(source, choices, progress, preview=True)
            preview.sheets = self._sheet_names = list(preview.table.sheets)
        except Refusal as refusal:
            preview.problem = refusal
            if isinstance(refusal, Ambiguous) and refusal.choice == "sheet":
                preview.sheets = self._sheet_names = list(refusal.answers)
        if start:  # Where the encoding is in doubt, the lines show the likeliest.
            doubt = preview.problem if isinstance(preview.problem, Ambiguous) else None
            found = (
                preview.table.choices.encoding if preview.table else next(iter(doubt.answers), None) if doubt else None
            )
            with suppress(UnicodeError):
                preview.lines = _first_lines(start.decode(choices.encoding or found or "utf-8", "replace"))
        return preview

    def _preview_sheet(self, path: Path, choices: ImportChoices, preview: Preview, progress: Progress) -> None:
        from stepmeans.files.read.formats.workbooks import load_sheet, sheet_grid

        if (sheet := self._sheets.get(choices.sheet)) is None:
            sheet = load_sheet(path, choices.sheet, progress)
            sheet = replace(sheet, rows=list(islice(sheet.rows, PREVIEW_ROWS)))
            self._sheets[choices.sheet] = self._sheets[sheet.name] = sheet
        preview.sheets = self._sheet_names = sheet.all_names
        preview.lines = ["\t".join(map(cell_text, row[:50])).rstrip() for row in islice(sheet.rows, _LINES)]
        preview.table = table_of(sheet_grid(sheet, choices, progress), path.name, progress)


def _first_lines(text: str) -> list[str]:
    return [line.rstrip("\r\n")[:500] for line in lines_of(text[: 2**20].removeprefix("\ufeff"))[:_LINES]]
