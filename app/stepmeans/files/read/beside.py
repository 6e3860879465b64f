"""A second file, such as one that is joined or checked, read in the light of the main table."""

from dataclasses import replace
from pathlib import Path

from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.names import folded
from stepmeans.data.table import Table
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.tables import format_of, read_table
from stepmeans.files.wording import listed, quoted


def read_beside(path: Path, own: ImportChoices, main: Table, progress: Progress = QUIET) -> Table:
    """The file's `own` choices come first. What neither they nor the main table settle raises Ambiguous."""
    choices = own.but(missing=tuple(dict.fromkeys(own.missing + main.choices.missing)))
    if own.sheet is None and main.choices.sheet is not None and format_of(path) == "workbook":
        choices = choices.but(sheet=_matching_sheet(path, main, progress))
    try:
        return read_table(path, choices, progress)
    except Ambiguous as doubt:
        if doubt.choice != "decimal" or not main.choices.decimal:
            raise
        table = read_table(path, choices.but(decimal=main.choices.decimal), progress)
        # Semicolons hint that the file comes from somewhere with decimal commas.
        if main.choices.decimal == "." and table.choices.separator == ";" != main.choices.separator:
            raise
        return replace(table, notes=(*table.notes, f"Read with the decimal mark of {main.name}."))


def _matching_sheet(path: Path, main: Table, progress: Progress) -> str | None:
    from stepmeans.files.read.formats.workbooks import sheet_names

    names = sheet_names(path, progress)
    same = next((name for name in names if folded(name) == folded(main.choices.sheet or "")), None)
    if same is None and len(names) > 1 and len(main.sheets) > 1:
        question = f"{path.name} has no sheet {quoted(main.choices.sheet or '')}, as {main.name} has."
        raise Ambiguous(
            f"{question} Its sheets are {listed([quoted(name) for name in names])}.", "sheet", "--sheet", tuple(names)
        )
    return same
