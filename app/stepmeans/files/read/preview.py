"""The top of a file, both as it is written and as it would be read, for someone who is choosing how to read it."""

import io
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.table import Table
from stepmeans.files.read.formats.records import LINE
from stepmeans.files.read.formats.text_blocks import TextBlocks
from stepmeans.files.read.formats.typed import cell_text
from stepmeans.files.read.grid import PREVIEW_ROWS
from stepmeans.files.read.tables import Format, format_of, opened_text, read_pasted, read_table, table_of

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
        preview, source = Preview(sheets=self._sheet_names), self._source
        try:
            choices.check()
            if isinstance(source, str):
                preview.lines = _first_lines(io.BytesIO(source[: 2**20].encode(errors="replace")), "utf-8")
                preview.table = read_pasted(source, choices, progress, preview=True)
                return preview
            preview.format = format_of(source)
            if preview.format == "workbook":
                self._preview_sheet(source, choices, preview, progress)
                return preview
            if preview.format != "parquet":
                with opened_text(source) as (file, _):
                    preview.lines = _first_lines(file, choices.encoding)
            preview.table = read_table(source, choices, progress, preview=True)
        except Refusal as refusal:
            preview.problem = refusal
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


def _first_lines(file: io.BytesIO, encoding: str | None) -> list[str]:
    text = b"".join(islice(TextBlocks(file, encoding), 2)).decode()
    return [found[1][:500] for found in islice(LINE.finditer(text), _LINES)]
