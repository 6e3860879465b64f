"""Reading one sheet of a workbook."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
import python_calamine as calamine
from msgspec.structs import replace

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files import limits
from stepmeans.files.read.cell_forms import form_of
from stepmeans.files.read.formats.sheet_survey import check_archive, lacks_results, survey_sheet
from stepmeans.files.read.formats.typed import cell_text, mixed_column
from stepmeans.files.read.grid import Grid, GridColumn
from stepmeans.files.read.layout import find_layout, head_length
from stepmeans.files.wording import listed, quoted

Value = TypeVar("Value")

_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, ParseError, ValueError, LookupError, RuntimeError, EOFError)
"""zipfile raises a RuntimeError for an unknown method, and XML in an unknown encoding is a LookupError."""


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    all_names: list[str]
    height: int
    width: int
    rows: Iterable[list[Any]]
    """From the sheet's row 1, and its first used column."""
    lacks_results: bool


def sheet_names(path: Path, progress: Progress) -> list[str]:
    with _opened(path, progress) as book:
        return [sheet.name for sheet in _worksheets(book)]


def load_sheet(path: Path, wanted: str | None, progress: Progress) -> Sheet:
    with _opened(path, progress) as book:
        sheet, padded = _choose_sheet(path, book, wanted, progress)
        names = [other.name for other in _worksheets(book)]
        uncalculated = lacks_results(path, sheet.name)
    return Sheet(sheet.name, names, sheet.end[0] + 1, sheet.width, _rows(sheet, padded), uncalculated)


def sheet_grid(sheet: Sheet, choices: ImportChoices, progress: Progress) -> Grid:
    rows = iter(sheet.rows)
    head = list(islice(rows, head_length(sheet.width, choices)))
    texts = [[cell_text(value) for value in row] for row in head]
    layout = find_layout(texts, range(1, len(head) + 1), replace(choices, sheet=sheet.name))
    if layout.start >= len(head):
        return Grid([], layout.choices)

    body, done = chain(head[layout.start :], rows), layout.start
    headings = layout.header or [""] * len(head[0])
    parts: list[list[GridColumn]] = [[] for _ in headings]
    while batch := list(islice(body, max(20, 30_000 // len(headings)))):
        progress.report("Reading", done / sheet.height)
        for at, column in enumerate(zip(*batch, strict=True)):
            progress.check()
            parts[at].append(mixed_column("", column))
        done += len(batch)
    columns = [
        GridColumn(name, pa.chunked_array([p.cells.chunk(0) for p in part]), np.concatenate([p.values for p in part]))
        for name, part in zip(headings, parts, strict=True)
    ]
    others = [quoted(name) for name in sheet.all_names if name != sheet.name]
    notes = [f"Read the sheet {quoted(sheet.name)}, and not {listed(others)}."] if others else []
    if sheet.lacks_results:
        notes.append("Some formulas have no saved result, and count as missing. Save the workbook from Excel.")
    return Grid(
        columns, layout.choices, notes + layout.notes, complete=done >= sheet.height, sheets=tuple(sheet.all_names)
    )


@contextmanager
def _opened(path: Path, progress: Progress) -> Iterator[calamine.CalamineWorkbook]:
    progress.report("Opening the workbook")
    try:
        check_archive(path, progress)
        # By its content, since exports often carry the wrong suffix.
        with path.open("rb") as file:
            yield _cancelable(lambda: calamine.CalamineWorkbook.from_filelike(file), progress)
    except Refusal:
        raise
    except calamine.PasswordError as error:
        raise Refusal("The workbook is protected by a password. Save a copy without one.") from error
    except (calamine.CalamineError, *_DAMAGED_ARCHIVE) as error:
        raise Refusal(
            f"The file is not a workbook that can be read ({error}). If it is a zip archive, unzip it. "
            "If it is damaged or has a password, open it in Excel and save a plain copy."
        ) from error


def _cancelable(call: Callable[[], Value], progress: Progress) -> Value:
    """calamine cannot be interrupted, so it works on a thread that a cancel leaves behind."""
    future: Future[Value] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:  # A panic in Rust is no Exception.
            future.set_exception(error if isinstance(error, Exception) else calamine.CalamineError(str(error)))

    Thread(target=run, daemon=True).start()
    while not wait([future], 0.05).done:
        progress.check()
    return future.result()


def _worksheets(book: calamine.CalamineWorkbook) -> list[calamine.SheetMetadata]:
    return [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]


def _choose_sheet(
    path: Path, book: calamine.CalamineWorkbook, wanted: str | None, progress: Progress
) -> tuple[Any, dict[int, dict[int, int]]]:
    """The sheet asked for, or else the first visible one that holds a table of numbers."""
    sheets = _worksheets(book)
    names = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    if wanted is not None:
        names = [sheet.name for sheet in sheets if sheet.name.strip().casefold() == wanted.strip().casefold()]
        names = names or [sheet.name for number, sheet in enumerate(sheets, 1) if str(number) == wanted]
        if not names:
            known = listed([quoted(sheet.name) for sheet in sheets], most=20)
            raise Refusal(f"There is no sheet {quoted(wanted)}. Choose from: {known}.")
    best, most = None, -1
    for name in names:
        padded = survey_sheet(path, name, progress)
        sheet = _cancelable(lambda name=name: book.get_sheet_by_name(name, load_merged_cells=False), progress)  # type: ignore[misc]
        if sheet.start is None:
            continue
        limits.check_shape(columns=sheet.width)
        head = islice(_rows(sheet, {}), sheet.start[0], sheet.start[0] + 50)
        numbers = sum(form_of(cell_text(value)) == "number" for row in head for value in row[:50])
        if numbers > most:
            best, most = (sheet, padded), numbers
        if numbers >= 20:
            break
    if best is None:
        raise Refusal(f"The {'workbook' if wanted is None else f'sheet {quoted(wanted)}'} is empty. Choose another.")
    return best


def _rows(sheet: Any, padded: dict[int, dict[int, int]]) -> Iterator[list[Any]]:
    for index, row in enumerate(_stored_rows(sheet)):
        for column, digits in padded.get(index, {}).items():
            at = column - sheet.start[1]
            if 0 <= at < len(row) and type(row[at]) in (float, int) and row[at] % 1 == 0:
                row[at] = f"{int(row[at]):0{digits}}"
        yield [cell.value if type(cell) is calamine.CellError else cell for cell in row]


def _stored_rows(sheet: Any) -> Iterator[list[Any]]:
    rows = sheet.iter_rows(preserve_errors=True)
    for number in count(1):
        try:
            row = next(rows, None)
        except BaseException as error:
            if not isinstance(error, OverflowError | ValueError) and type(error).__name__ != "PanicException":
                raise
            raise Refusal(
                f"Row {number:,} of the sheet {quoted(sheet.name)} holds a date or a time that is out of range. "
                "If the cell is an amount, give it a number format and save the workbook again."
            ) from error
        if row is None:
            return
        yield row
