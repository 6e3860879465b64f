"""A table: every cell's text, and the numbers behind the cells that hold one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa

from stepmeans.core.arrays import Floats, Indices, Mask
from stepmeans.core.errors import Refusal, UnknownColumn
from stepmeans.data.arrow import blank, from_numpy, number_text
from stepmeans.data.column_reasons import ColumnReason
from stepmeans.data.expression import Expression, quotient_of
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.names import folded, match_name, similar_name
from stepmeans.data.status import NOT_DATA, RowCode, RowStatus
from stepmeans.data.text_style import TextStyle
from stepmeans.data.words import count, quoted

ColumnKind = Literal["number", "text", "date", "place", "empty"]
Details = TypeVar("Details")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: ColumnKind
    text: pa.ChunkedArray | None
    """Strings as written, never null. None for numbers that never had a text, such as those of a formula."""
    numbers: Floats | None = None
    """For a column of numbers: finite, or NaN where the cell is missing or the row is not data."""
    set_aside: ColumnReason | None = None
    stored: pa.ChunkedArray | None = None
    """The column in its own type, where the file has types."""
    unreadable: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    """The rows where an error such as #VALUE!, or a stray word, stands in place of a number. NA is neither."""
    reinterpreted: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    """The rows that were not taken as written, such as 110+, or -999 for a gap. The choice `as_written` undoes it."""
    percent_format: str = ""
    """The format in which its sheet showed it, if that was as a percentage."""
    origin: Expression | None = None
    """For a computed column, how it follows from others."""
    before: "Column | None" = None
    """Where a data step has replaced the values, the column as it was, which is what an export writes."""

    @property
    def ratio(self) -> tuple[str, str] | None:
        return quotient_of(self.origin)

    @cached_property
    def cells(self) -> pa.ChunkedArray:
        """The text. Where there is none, it is made from the numbers, which takes time on a large table."""
        if self.text is not None:
            return self.text
        assert self.numbers is not None
        return pa.chunked_array([number_text(from_numpy(self.numbers, np.isnan(self.numbers)))])

    def cell(self, row: int) -> str:
        if self.text is None and self.numbers is not None:
            return "" if np.isnan(value := self.numbers[row]) else repr(float(value)).removesuffix(".0")
        return str(self.cells[row].as_py())

    def missing(self) -> Mask:
        """Return the rows without a value. In text only a blank is missing, since "NA" may well be a region."""
        return blank(self.cells) if self.numbers is None else np.isnan(self.numbers)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    """Their names are unique."""
    status: RowStatus
    path: Path | None = None
    sha256: str = ""
    pasted: str | None = None
    """The text itself, where it came from no file."""
    choices: ImportChoices = field(default_factory=ImportChoices)
    notes: tuple[str, ...] = ()
    """Sentences on whatever was assumed or set aside."""
    sheets: tuple[str, ...] = ()
    """All the sheets of the workbook that it came from."""
    style: TextStyle | None = None
    """How the text file that it came from was written."""
    history: tuple["StepOutcome", ...] = ()
    """What each data step did, in order."""
    before_steps: "Table | None" = None

    @property
    def as_read(self) -> "Table":
        return self.before_steps or self

    @property
    def for_export(self) -> "Table":
        """With the cells as they were written, wherever a data step has replaced a column."""
        return replace(self, columns=tuple(column.before or column for column in self.columns))

    @property
    def row_count(self) -> int:
        return len(self.status.places)

    @cached_property
    def not_data(self) -> dict[int, RowCode]:
        """The rows that the reader set aside, such as totals. They keep their place but are never analyzed."""
        return {row: self.status.reason(row).code for row in np.flatnonzero(self.status.has(NOT_DATA)).tolist()}

    @property
    def data_row_count(self) -> int:
        return self.row_count - len(self.not_data)

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    @property
    def numeric_names(self) -> list[str]:
        return [column.name for column in self.columns if column.numbers is not None]

    def has(self, name: str) -> bool:
        return name in self._by_name or folded(name) in self._folded_names

    def column(self, name: str) -> Column:
        return self._by_name[self.name_of(name)]

    def name_of(self, typed: str) -> str:
        return match_name(typed, self._by_name, self.name)

    def needed_for(self, names: Iterable[str]) -> tuple[list["StepOutcome"], list[str]]:
        """Return the data steps that these columns and the rows in use rest on, and the columns as read that do."""
        steps, needed = [], dict.fromkeys(names)
        for outcome in reversed(self.history):
            if not needed.keys().isdisjoint(outcome.added) or not (outcome.added or outcome.step.only_for_fitting):
                steps += [] if outcome.step.only_for_fitting else [outcome]
                needed = dict.fromkeys([*(name for name in needed if name not in outcome.added), *outcome.read])
        return steps[::-1], list(needed)

    def details(self, kind: type[Details]) -> Details | None:
        """Return what a data step found, if one of this kind has run."""
        return next((done.details for done in self.history if isinstance(done.details, kind)), None)

    def numbers(self, name: str) -> Floats:
        """Return one number for each row, NaN where there is none. Never write to it."""
        column = self.column(name)
        if column.numbers is not None:
            return column.numbers
        if column.kind == "empty":
            return np.full(self.row_count, np.nan)
        raise Refusal(f"“{column.name}” does not hold numbers. Choose a column that does.")

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _folded_names(self) -> set[str]:
        return set(map(folded, self._by_name))


@dataclass(frozen=True, eq=False)
class StepOutcome:
    step: Any
    title: str
    summary: str
    """Such as "4,988 matched, 12 did not"."""
    rows: Indices
    """The rows worth a look: those that found no match, got a gap or were set aside."""
    read: tuple[str, ...] = ()
    """The columns that the step rests on."""
    added: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    details: object = None
    """What the step found besides its columns."""


def absent_columns(names: Sequence[str], table: Table) -> list[str]:
    return [name for name in names if not table.has(name)]


def require_columns(names: Sequence[str], table: Table) -> None:
    if absent := absent_columns(names, table):
        taken = set(map(folded, names))
        spare = [name for name in table.names if folded(name) not in taken]
        close = [match for name in absent[:6] if (match := similar_name(name, spare))]
        raise UnknownColumn(
            f"{table.name} lacks {count(len(absent), 'column')} that the clusters rest on: {quoted(absent, 20)}. "
            f"Columns match by name, so add or rename {'it' if len(absent) == 1 else 'them'}."
            + (f" The file does have {quoted(close)}." if close else "")
        )


def table_notes(table: Table) -> list[str]:
    """Return the reader's notes, then what each data step did."""
    steps = (note for done in table.history for note in (f"{done.title}: {done.summary}.", *done.notes))
    return [*table.notes, *steps]
