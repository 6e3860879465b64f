"""A table's cells as written, with columns added, out to the format that the file's name asks for."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data import words
from stepmeans.data.arrow import from_numpy, strings
from stepmeans.data.names import unique_names
from stepmeans.data.steps.join import Join
from stepmeans.data.table import Table
from stepmeans.files.wording import quoted
from stepmeans.files.write.atomic import check_target, replacing
from stepmeans.files.write.batches import Outgoing
from stepmeans.files.write.csv_writer import CsvWriter

OUTPUT_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
SHEET_ROWS = 1_048_575
"""Below the header."""
SHEET_COLUMNS = 16_384

Values: TypeAlias = np.ndarray | pa.Array | pa.ChunkedArray


def check_table_target(path: Path, protected: Iterable[Path | None] = (), rows: int = 0, columns: int = 0) -> None:
    """Refuse, before any long work, a file that `write_table` would refuse."""
    check_target(path, protected)
    suffix = path.suffix.lower()
    if suffix not in OUTPUT_SUFFIXES:
        raise Refusal(f"The name {path.name} asks for no known format. End it with .csv, .tsv, .xlsx or .parquet.")
    if suffix == ".xlsx" and (rows > SHEET_ROWS or columns > SHEET_COLUMNS):
        size = f"{rows:,} rows" if rows > SHEET_ROWS else f"{columns:,} columns"
        raise Refusal(
            f"A sheet holds {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns, and this table has {size}. "
            "Export to CSV or Parquet."
        )


def write_table(
    path: Path,
    table: Table,
    added: Mapping[str, Values],
    *,
    rows: Indices | None = None,
    columns: Sequence[str] | None = None,
    verbatim: bool = False,
    like_input: bool = False,
    progress: Progress = QUIET,
) -> list[str]:
    """Return notes. `added` has one value for each row that is written; NaN and null are written blank.

    With `like_input`, a text file keeps the header line, separator, encoding and line ends of the one that was read.
    """
    originals = list(table.columns) if columns is None else [table.column(name) for name in columns]
    names = unique_names(added, [column.name for column in originals])
    notes = [
        f"The table already has a column {quoted(wanted)}, so the new one is {quoted(name)}."
        for wanted, name in zip(added, names, strict=True)
        if name != wanted
    ]
    arrays = {name: _arrow(values) for name, values in zip(names, added.values(), strict=True)}
    count = table.row_count if rows is None else len(rows)
    if any(len(values) != count for values in arrays.values()):
        raise ValueError(f"Each added column needs {count} values.")
    outgoing = Outgoing(
        originals, arrays, None if rows is None else np.asarray(rows, np.int64), count, csv_marks(table)[1]
    )
    return notes + write_outgoing(path, outgoing, table, verbatim, progress, like_input)


def write_figures(path: Path, table: Table, columns: Mapping[str, Values]) -> list[str]:
    """A small table of results, with none of the input's rows. Return notes."""
    arrays = {name: _arrow(values) for name, values in columns.items()}
    return write_outgoing(path, Outgoing([], arrays, None, len(next(iter(arrays.values())))), table, False, QUIET)


def write_outgoing(
    path: Path, outgoing: Outgoing, table: Table, verbatim: bool, progress: Progress, like_input: bool = False
) -> list[str]:
    """`table` is the input: neither it nor a file joined to it is ever overwritten, and a CSV follows its marks."""
    joined = (done.step.file.path for done in table.history if isinstance(done.step, Join))
    check_table_target(path, [table.path, *map(Path, filter(None, joined))], outgoing.row_count, len(outgoing.names))
    guarded = 0
    with replacing(path, [table.path]) as temporary:
        match path.suffix.lower():
            case ".xlsx":
                from stepmeans.files.write.xlsx_writer import write_xlsx

                write_xlsx(temporary, outgoing, progress)
            case ".parquet":
                from stepmeans.files.write.parquet_writer import write_parquet

                write_parquet(temporary, outgoing, progress)
            case _:
                separator, decimal = csv_marks(table, path.suffix)
                writer = CsvWriter(separator, decimal, verbatim)
                if like_input and table.style and table.pasted is None:
                    separator, encoding = table.choices.separator or separator, table.choices.encoding or "utf-8"
                    writer = CsvWriter(separator, decimal, verbatim, table.style, encoding)
                guarded = writer.write(temporary, outgoing, progress)
        progress.check()
    if not guarded:
        return []
    return [
        f"{words.count(guarded, 'cell')} that a spreadsheet would run as a formula got a leading apostrophe. "
        "A verbatim export (--verbatim) leaves such text as it is."
    ]


def csv_marks(table: Table, suffix: str = ".csv") -> tuple[str, str]:
    """The separator and the decimal mark: the input's own, or else the pair that Excel expects."""
    separator, decimal = table.choices.separator, table.choices.decimal or "."
    if separator is None:
        decimal = "."  # Numbers from a workbook or Parquet were given their text with a point.
    if suffix.lower() == ".tsv":
        return "\t", decimal
    if not separator or separator == " " or table.pasted is not None:
        return ";" if decimal == "," else ",", decimal
    return separator, decimal


def suggested_suffix(table: Table) -> str:
    """The input's own kind of file."""
    if table.choices.sheet is not None:
        return ".xlsx"
    return ".csv" if table.columns[0].stored is None else ".parquet"


def _arrow(values: Values) -> pa.ChunkedArray:
    if isinstance(values, np.ndarray) and values.dtype.kind in "UO":
        values = strings(values.tolist())
    elif isinstance(values, np.ndarray):
        values = from_numpy(values, ~np.isfinite(values) if values.dtype.kind == "f" else None)
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
